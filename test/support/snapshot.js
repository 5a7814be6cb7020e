import { optionDirectory } from "../../src/model/option-symbol.ts";
import { candidatesOf } from "../../src/positions/options/candidates.ts";
import { buildSnapshot } from "../../src/query/snapshot.ts";
import { read, statement } from "./xml.js";

export const directoryOf = (...tickers) =>
  optionDirectory(
    "2027-01-01",
    new Map(tickers.map((ticker) => (Array.isArray(ticker) ? [ticker[0], ticker.slice(1)] : [ticker, [ticker]]))),
  );

export function snapshotOfXml(
  xml,
  { today = "2027-01-01", directory = directoryOf("XYZ"), sizes = {}, keep = {}, settings = {}, currency } = {},
) {
  const observations = read(xml).map((reading) => ({
    ...reading,
    origin: "file",
    fetched_at: "2027-01-01T14:00:00.000Z",
    raw_files: [],
  }));
  const snapshot = buildSnapshot(observations, {
    now: Date.parse("2027-01-01T14:00:00Z"),
    today,
    preferences: { currency, accounts: settings, option_directory: true },
    customerTypeOf: () => undefined,
    rules: { directory, sharesPerContract: new Map(Object.entries(sizes)), keepShares: new Map(Object.entries(keep)) },
  });
  return { ...snapshot, covered_call_candidates: candidatesOf(snapshot.accounts, today) };
}

export const snapshotOf = (accounts, options) => snapshotOfXml(statement(...[accounts].flat()), options);
export const accountOf = (account, options) => snapshotOf(account, options).accounts[0];
export const find = (account, symbol) => account.positions.find((position) => position.symbol === symbol);
export const codes = (snapshot) => snapshot.attention.map(({ code }) => code);
