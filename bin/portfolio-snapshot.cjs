#!/usr/bin/env node
const { readFileSync } = require("node:fs");
const { Script } = require("node:vm");

// The build's compiled form saves a third of start-up. Another version of Node ignores it and compiles the source.
const filename = `${__dirname}/../dist/main.js`;
const script = new Script(readFileSync(filename, "utf8"), { filename, cachedData: readFileSync(`${filename}.v8`) });
script.runInThisContext()(require);
