import type { Job, Outcome } from "../job/workspace.ts";
import { isStale } from "../model/dates.ts";
import { describeProblem, EXIT } from "../model/errors.ts";
import { accountsTable } from "../views/accounts.ts";
import { attentionLines, freshnessLine } from "../views/envelope.ts";
import { totalsLine } from "../views/summary.ts";
import { type Common, print } from "./context.ts";

const MOST_ACCOUNTS = 20;

/** Tells how a run or an import went, and gives its exit code. */
export function report(outcome: Outcome | undefined, { config, clock, log }: Job, options: Common): number {
  if (!outcome) return EXIT.ok;
  const { status, published } = outcome;
  const { sources, error, exit_code } = status;
  for (const source of sources) {
    if (source.error)
      log.error(`${source.name}: ${describeProblem(source.error)}`, { code: source.error.code, source: source.source });
  }
  if (error && !sources.some((source) => source.error === error))
    log.error(describeProblem(error), { code: error.code });
  const result = { outcome: status.outcome, exit_code, data_dir: config.dataDir, sources, error };
  if (!published) {
    if (options.json) print(options, result, () => []);
    return exit_code ?? EXIT.bug;
  }

  const { latest, historyOnly, notReplaced } = published;
  const { source, origin, as_of, stale_after, complete, attention, totals } = latest;
  const freshness = { source, origin, as_of, stale: isStale(stale_after, clock.now()), stale_after, complete };
  const accounts = latest.accounts.map(({ positions, broker, balances, ...account }) => ({
    ...account,
    position_count: positions.length,
  }));
  if (freshness.stale || !complete) log.warn(freshnessLine(freshness));
  log.debug("Stored.", { outcome: status.outcome, as_of, accounts: accounts.length });
  if (options.quiet && !options.json) return exit_code ?? EXIT.bug;
  print(
    options,
    { ...result, ...freshness, attention, totals, accounts, history_only: historyOnly, not_replaced: notReplaced },
    () => [
      [
        ...sources
          .filter(({ outcome }) => outcome === "up_to_date")
          .map(
            ({ name, as_of }) =>
              `Login "${name}" is up to date (${as_of}), so IBKR was not asked again; --force asks anyway.`,
          ),
        freshnessLine(freshness),
      ],
      accountsTable(accounts.slice(0, MOST_ACCOUNTS)),
      accounts.length > MOST_ACCOUNTS ? [`${accounts.length - MOST_ACCOUNTS} more accounts.`] : [],
      [`${totalsLine(totals)} Covered-call lots available: ${totals.covered_call_lots_available}.`],
      attentionLines(attention, accounts, as_of),
      [
        ...historyOnly.map(
          (id) =>
            `${id} is not in the household, so it went into history only. To count it, set accounts.${id}.include to true.`,
        ),
        ...(notReplaced.length > 0
          ? [`Kept ${notReplaced.length} fetched observations in place of imported ones; --force replaces them.`]
          : []),
        `Written to ${config.dataDir}`,
      ],
    ],
  );
  return exit_code ?? EXIT.bug;
}
