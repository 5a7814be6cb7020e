import { fileURLToPath } from "node:url";
import { build } from "esbuild";

// The demo's broker is TypeScript, which Node 20 cannot run as it is.
const MODULES = ["demo/activity-statement", "demo/broker", "demo/market", "model/dates"];
const { outputFiles } = await build({
  stdin: {
    contents: MODULES.map((name) => `export * from "./${name}.ts";`).join("\n"),
    resolveDir: fileURLToPath(new URL("../src", import.meta.url)),
  },
  bundle: true,
  format: "esm",
  platform: "node",
  write: false,
});

export const { activityXml, addDays, expectedDate, listedOption, listedStock, play, weekdayBefore } = await import(
  `data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString("base64")}`
);
