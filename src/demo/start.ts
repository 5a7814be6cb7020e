import type { Config } from "../config/load.ts";
import type { Clock } from "../model/clock.ts";
import { expectedDate } from "../model/dates.ts";
import { demoConfig } from "./config.ts";
import { startFlexService } from "./flex-service.ts";
import { startGateway } from "./gateway.ts";
import { demoHousehold, directoryText } from "./household.ts";
import { statementXml } from "./statement.ts";

/** Does `work` with a config that points the real clients at a simulated IBKR and OCC. */
export async function withDemo<Result>(
  config: Config,
  { now }: Clock,
  work: (config: Config) => Promise<Result>,
): Promise<Result> {
  const asOf = expectedDate(now());
  const accounts = demoHousehold(asOf);
  const flex = await startFlexService({
    now,
    statement: () => statementXml(accounts, asOf),
    notReady: 1,
    directory: directoryText(accounts),
  });
  const gateway = await startGateway({ now, accounts });
  try {
    return await work(demoConfig(config, flex.url, gateway.url));
  } finally {
    await Promise.all([flex.close(), gateway.close()]);
  }
}
