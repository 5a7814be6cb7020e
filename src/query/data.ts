import { statSync } from "node:fs";
import { join } from "node:path";
import { type Day, newYorkDay } from "../model/dates.ts";
import { EXIT, Failure } from "../model/errors.ts";
import { OPTION_CODES, optionAttention, worstFirst } from "../portfolio/attention.ts";
import { recounted } from "../portfolio/day-counts.ts";
import { type Converter, converter } from "../portfolio/rates.ts";
import type { Account } from "../portfolio/schema/account.ts";
import type { Attention, Snapshot } from "../portfolio/schema/snapshot.ts";
import { type HistoryRow, readHistory, readSnapshot } from "../store/history.ts";
import { FILES } from "../store/paths.ts";

/** A snapshot with its days counted from the day of the call. */
export interface Portfolio {
  snapshot: Snapshot;
  today: Day;
  accounts: Account[];
  attention: Attention[];
  rateOf: Converter;
}

export interface Data {
  folder: string;
  now(): number;
  latest(): Portfolio;
  history(): HistoryRow[];
}

export function portfolioOf(snapshot: Snapshot, today: Day): Portfolio {
  const accounts = snapshot.accounts.map((account) => recounted(account, today));
  const rateOf = converter(snapshot.totals.currency, accounts);
  const attention = worstFirst([
    ...optionAttention(accounts, rateOf),
    ...snapshot.attention.filter(({ code }) => !OPTION_CODES.has(code)),
  ]);
  return { snapshot, today, accounts, attention, rateOf };
}

/** Keeps latest.json in memory for as long as the file and the day stay the same. */
export function openData(folder: string, now: () => number): Data {
  let cached: { stamp: string; portfolio: Portfolio } | undefined;
  return {
    folder,
    now,
    latest() {
      const today = newYorkDay(now());
      let stamp = "";
      try {
        const { ino, size, mtimeMs } = statSync(join(folder, FILES.latest));
        stamp = `${ino} ${size} ${mtimeMs} ${today}`;
      } catch {
        // Reading it, below, names the cause.
      }
      if (cached?.stamp === stamp) return cached.portfolio;
      const snapshot = readSnapshot(folder, FILES.latest);
      if (!snapshot) {
        throw new Failure(
          EXIT.noInput,
          "no_snapshot",
          `There is no snapshot in ${folder}.`,
          "Use `run` or `import` first, or point --data-dir at your data.",
        );
      }
      cached = { stamp, portfolio: portfolioOf(snapshot, today) };
      return cached.portfolio;
    },
    history: () => readHistory(folder),
  };
}
