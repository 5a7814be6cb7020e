import * as z from "zod";
import { isNotice, ranked } from "../alerts/attention.ts";
import { RULES } from "../alerts/rules.ts";
import type { Attention } from "../alerts/schema.ts";
import { attentionSchema } from "../alerts/schema.ts";
import type { Day } from "../model/dates.ts";
import { symbolMatcher } from "../model/instrument.ts";
import { once } from "../model/lists.ts";
import type { Amount } from "../model/money.ts";
import { EXIT, Failure } from "../platform/errors.ts";
import { recounted } from "../positions/day-counts.ts";
import { holdingsInDetail } from "../positions/holdings.ts";
import type { Converter } from "../positions/rates.ts";
import { converter } from "../positions/rates.ts";
import type { AccountSnapshot } from "../positions/schema/account.ts";
import { KINDS } from "../store/files.ts";
import { dataStamp } from "../store/ledger.ts";
import { hasFile, readStored, unlessDamaged } from "../store/read.ts";
import type { Dataset } from "./dataset.ts";
import { composeLatest, fingerprintOf, ledgerAlerts } from "./latest.ts";
import type { Latest } from "./latest-schema.ts";
import { positionAlerts } from "./snapshot.ts";
import type { Snapshot } from "./snapshot-schema.ts";

/** A snapshot with its days counted from `today`, which is the day of the call or the past date that was asked for. */
export interface Portfolio<Content extends Snapshot = Snapshot> {
  snapshot: Content;
  today: Day;
  accounts: AccountSnapshot[];
  attention: Attention[];
  rateOf: Converter;
  /** Each instrument across all the accounts. It is worked out when first asked for. */
  holdings(): ReturnType<typeof holdingsInDetail>;
}

export const noSnapshot = (
  folder: string,
  fix = "Use `run` or `import` first, or point --data-dir at your data.",
): Failure => new Failure(EXIT.noInput, "no_snapshot", `There is no snapshot in ${folder}.`, fix);

/** The stored alerts are never reused, so none outlives its day. `others` gives those that need more than the positions. */
export function portfolioOf<Content extends Snapshot>(
  snapshot: Content,
  today: Day,
  others = (_: AccountSnapshot[]): Attention[] => [],
): Portfolio<Content> {
  const accounts = snapshot.accounts.map((account) => recounted(account, today));
  const attention = ranked([...positionAlerts({ ...snapshot, accounts }, today), ...others(accounts)], accounts);
  const rateOf = converter(snapshot.totals.currency, accounts);
  const holdings = once(() => holdingsInDetail(accounts, snapshot.totals.net_liquidation, rateOf));
  return { snapshot, today, accounts, attention, rateOf, holdings };
}

/** The holdings of some accounts in a stock and its options, or in everything. Their weights are fractions of `whole`. */
export function holdingsAmong(portfolio: Portfolio, accounts: AccountSnapshot[], whole: Amount, symbol?: string) {
  const isAll = accounts.length === portfolio.accounts.length && whole === portfolio.snapshot.totals.net_liquidation;
  if (isAll && !symbol) return portfolio.holdings();
  const hasSymbol = symbolMatcher(symbol);
  const narrowed = accounts.map((account) => ({ ...account, positions: account.positions.filter(hasSymbol) }));
  return holdingsInDetail(narrowed, whole, portfolio.rateOf);
}

/** A job saves the ledger's alerts, so that a reader of the same day, data and settings need not open the ledger. */
export const SAVED_ALERTS = {
  ...KINDS.alerts,
  schema: z.object({ valid_for: z.string(), attention: z.array(attentionSchema) }),
};
export const alertsKey = (data: Dataset): string =>
  [data.today, fingerprintOf(data.preferences), dataStamp(data.folder)].join();
export const needsLedger = (alert: Attention): boolean => !isNotice(alert) && !RULES[alert.code].positions;

function openPortfolio(data: Dataset): Portfolio<Latest> | undefined {
  const { folder, today } = data;
  const stored = data.storedLatest();
  // With latest.json gone too, nothing would show that a whole account is only in the archive.
  if (!stored && data.sources.storedLatest && !hasFile(folder, KINDS.latest.path) && data.isBehindArchive())
    throw noSnapshot(folder, "Use `rebuild`.");
  const latest = stored ?? composeLatest(data);
  if (!latest) return undefined;
  if (!stored && latest.reference_date === today)
    return portfolioOf(latest, today, () => latest.attention.filter(({ code }) => !RULES[code].positions));
  const saved = stored && unlessDamaged(() => readStored(folder, SAVED_ALERTS));
  return portfolioOf(latest, today, (accounts) => [
    ...(saved?.valid_for === alertsKey(data) ? saved.attention : ledgerAlerts(data, accounts, latest.changes, today)),
    ...latest.attention.filter(isNotice),
    ...(stored ? data.sources.notices : []),
  ]);
}

/** The household as it stands today. It is undefined when no member has a snapshot, though there may be a ledger. */
export const portfolioIn = (data: Dataset): Portfolio<Latest> | undefined => data.cached(openPortfolio);

/** The same, for a question that cannot do without. */
export function latestIn(data: Dataset): Portfolio<Latest> {
  const portfolio = portfolioIn(data);
  if (!portfolio) throw noSnapshot(data.folder);
  return portfolio;
}
