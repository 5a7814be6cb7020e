import { type Config, parseSettings } from "../config/load.ts";

/** The demo's own settings, in place of the user's. Until the simulators have started, they have no address. */
export function demoConfig(config: Config, flexUrl = "http://127.0.0.1", gatewayUrl = "https://127.0.0.1"): Config {
  const settings = {
    flex: {
      logins: [{ name: "demo", query_id: "123456", token: "demo-token" }],
      base_url: flexUrl,
      poll_interval_seconds: 1,
    },
    gateway: { url: gatewayUrl },
    accounts: { U1000001: { alias: "taxable" }, U1000002: { alias: "roth" }, U1000003: { alias: "traditional" } },
    option_directory: { url: `${flexUrl}/directory` },
  };
  return { ...config, ...parseSettings(settings, "the demo") };
}
