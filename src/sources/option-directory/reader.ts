import { EXIT, Failure } from "../../model/errors.ts";
import { plainTicker } from "../../model/option-symbol.ts";

/** The real list has over 6,000 rows. A much shorter one would make most stocks look as if they had no options. */
export const FEWEST_ROWS = 3000;
const SYMBOL = /^[A-Z0-9]{1,10}$/;

/** The underlying of each option root, from OCC's tab-separated Directory of Listed Products. */
export function readDirectory(text: string): Map<string, string> {
  const underlyings = new Map<string, string>();
  for (const line of text.split("\n")) {
    const [root = "", underlying = ""] = line.split("\t", 2).map(plainTicker);
    // A root that is listed under its own ticker stays a standard series, whatever else it is listed under.
    if (SYMBOL.test(root) && SYMBOL.test(underlying) && underlyings.get(root) !== root)
      underlyings.set(root, underlying);
  }
  if (underlyings.size < FEWEST_ROWS) {
    const message = `OCC's list of options has only ${underlyings.size} usable rows, so it is an error page or cut off.`;
    throw new Failure(EXIT.unusable, "directory_too_short", message, "Tomorrow's run tries again.");
  }
  return underlyings;
}
