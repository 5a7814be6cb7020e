import { existsSync, readFileSync } from "node:fs";
import { SourceMap } from "node:module";
import { dirname, resolve } from "node:path";

const PLACE_IN_BUNDLE = /(?<=^ +at (?:async )?|^ +at [^(\n]* \()((?:\/|\w:\\).+\.cjs):(\d+):(\d+)/gm;

/** Reads the maps that one stack needs. Node's --enable-source-maps would read them all at every start. */
export const stackInSource = (stack: string): string =>
  stack.replace(PLACE_IN_BUNDLE, (place, file: string, line: string, column: string) => {
    if (!existsSync(`${file}.map`)) return place;
    const map = new SourceMap(JSON.parse(readFileSync(`${file}.map`, "utf8")));
    const origin = map.findOrigin(Number(line), Number(column));
    if (!("fileName" in origin)) return place;
    return `${resolve(dirname(file), origin.fileName)}:${origin.lineNumber}:${origin.columnNumber}`;
  });
