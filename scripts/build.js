import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
import { build } from "esbuild";

const outfile = "dist/main.js";
rmSync("dist", { recursive: true, force: true });

// One file spares start-up hundreds of look-ups. A module behind import() still runs only when it is asked for.
await build({
  entryPoints: ["src/cli/main.ts"],
  outfile,
  bundle: true,
  format: "cjs",
  platform: "node",
  target: "node20",
  minifyWhitespace: true,
  minifySyntax: true,
  // Large, and needed by one kind of command each.
  external: ["undici", "node-cron", "@modelcontextprotocol/server"],
  supported: { "dynamic-import": false },
  banner: { js: '(function (require) {"use strict";' },
  footer: { js: "})" },
  logLevel: "warning",
});

// V8 compiles a function at its first call unless told otherwise, and takes a cache only under the flags that saved it.
setFlagsFromString("--no-lazy");
const script = new Script(readFileSync(outfile, "utf8"), { filename: outfile });
setFlagsFromString("--lazy");
writeFileSync(`${outfile}.v8`, script.createCachedData());
