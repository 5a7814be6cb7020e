import { shared } from "../../model/lists.ts";
import { isIra } from "../../model/preferences.ts";
import type { BookAccount, Books } from "../books.ts";
import type { WashScope } from "./schema.ts";

/** An account, as the wash-sale rule sees it. */
export interface Party extends Pick<BookAccount, "account_id" | "alias" | "owner" | "ended_on"> {
  kind: "taxable" | "ira" | "unknown";
}

const kindOf = ({ tax_type, customer_type }: BookAccount): Party["kind"] =>
  isIra(tax_type, customer_type) ? "ira" : tax_type === "taxable" ? "taxable" : "unknown";

export const isPermanentIn = ({ kind }: Party): boolean | null => (kind === "unknown" ? null : kind === "ira");

/** The accounts to which US rules can apply. Only a US taxpayer has an IRA, and the rules follow them to any country. */
export const partiesOf = shared((books: Books): { parties: Map<string, Party>; leftOut: WashScope["left_out"] } => {
  const hasIra = books.accounts.some((account) => kindOf(account) === "ira");
  const entities = new Map(books.statements.filter((s) => s.broker_entity).map((s) => [s.account_id, s.broker_entity]));
  const adjusted = new Set(books.fills.filter(({ washes }) => washes.length > 0).map((fill) => fill.account_id));
  const parties = new Map<string, Party>();
  const leftOut: WashScope["left_out"] = [];
  for (const account of books.accounts) {
    const { account_id, alias, owner, ended_on, base_currency } = account;
    const entity = entities.get(account_id);
    const isAbroad = entity ? !/LLC|\bUS\b/i.test(entity) : (base_currency ?? "USD") !== "USD";
    const sign = entity ? `It is carried by ${entity}` : `Its base currency is ${base_currency}`;
    if (isAbroad && !hasIra && !adjusted.has(account_id))
      leftOut.push({ account_id, reason: `${sign} and the household has no IRA, so US rules do not seem to apply.` });
    else parties.set(account_id, { account_id, alias, owner, ended_on, kind: kindOf(account) });
  }
  return { parties, leftOut };
});

const ALIKE = [
  ["SPY", "VOO", "IVV", "SPLG", "SPYM"],
  ["QQQ", "QQQM"],
  ["IWM", "VTWO"],
  ["AGG", "BND", "SCHZ"],
  ["GLD", "GLDM", "IAU", "IAUM"],
  ["GOOG", "GOOGL"],
  ["FOX", "FOXA"],
  ["NWS", "NWSA"],
  ["Z", "ZG"],
  ["UA", "UAA"],
];
const FAMILIES = new Map(ALIKE.flatMap((family) => family.map((symbol) => [symbol, family.join()])));

/** The same for share classes, such as `BRK A` and `BRK B`, and for well-known funds that hold the same thing. */
export const familyOf = (symbol: string): string => FAMILIES.get(symbol) ?? symbol.replace(/[ .][A-C]$/, "");
