import { activityXml } from "../../src/demo/activity-statement.ts";
import { addDays, weekdayAfter, weekdayOnOrBefore } from "../../src/model/dates.ts";
import { randomOf } from "./random-household.js";

/* What goes wrong between a household's true books and the statements that reach the ledger. */

const withoutLines = (xml, isLeftOut) =>
  xml
    .split("\n")
    .filter((line) => !isLeftOut(line))
    .join("\n");
const withoutSection = (xml, name) => xml.replaceAll(new RegExp(`<${name}>.*?</${name}>\n`, "gs"), "");
const attribute = (line, name) => new RegExp(` ${name}="([^"]*)"`).exec(line)[1];
const madeEarlier = (xml) => xml.replaceAll(/(whenGenerated="\d+);\d+/g, "$1;000001");
const isDividend = (line) => line.startsWith("<CashTransaction ") && line.includes('type="Dividends"');
export const withNewId = (line) => line.replace(/ (transactionID|tradeID|actionID)="(\d+)"/g, ' $1="9$2"');

/** A payment that IBKR later takes back without a trace, in a statement whose closing cash has it. */
function withPhantom(xml, row) {
  const [id, currency, amount] = ["accountId", "currency", "amount"].map((name) => attribute(row, name));
  const closing = new RegExp(`(<CashReportCurrency accountId="${id}".* currency="${currency}".* endingCash=")([^"]+)`);
  return xml
    .replace(row, `${row}\n${withNewId(row)}`)
    .replace(closing, (_, start, cash) => start + (Number(cash) + Number(amount)).toFixed(2));
}

/**
 * Each flaw is given the three statements of a household's life, and returns the files to import. It spoils only the
 * `middle` one unless it says otherwise. After a flaw that `heals`, the files still tell the whole truth.
 */
const spoiling = (spoil) => (parts) => [parts.early, spoil(parts.middle, parts.random), parts.late];
const preceding = (spoil) =>
  Object.assign(
    ({ early, middle, late, random }) => [
      early,
      madeEarlier(spoil(middle, random.pick(middle.split("\n").filter(isDividend)))),
      middle,
      late,
    ],
    { heals: true },
  );

export const FLAWS = {
  "a short first statement": ({ late }) => [late],
  "a hole": ({ early, late }) => [early, late],
  "an account that vanishes": ({ early, days, books }) => [
    early,
    ...[days.middle, days.late].map((period) => activityXml(books.slice(1), period)),
  ],
  "an account that arrives late": ({ middle, late, days, books }) => [
    activityXml(books.slice(1), days.early),
    middle,
    late,
  ],
  "an unticked type of cash": spoiling((xml) => withoutLines(xml, isDividend)),
  "a query for some symbols": spoiling((xml) => withoutLines(xml, (line) => /ymbol="(AAA|BBB)"/.test(line))),
  "no Trades": spoiling((xml) => withoutSection(xml, "Trades")),
  "no Cash Transactions": spoiling((xml) => withoutSection(xml, "CashTransactions")),
  "no Transfers": spoiling((xml) => withoutSection(xml, "Transfers")),
  "no daily values": spoiling((xml) => withoutSection(xml, "EquitySummaryInBase")),
  "a malformed row": spoiling((xml, random) => {
    const row = random.pick(xml.split("\n").filter(isDividend));
    return xml.replace(row, row.replace(/ amount="[^"]*"/, ' amount=""'));
  }),
  "a row that is restated under a new id": preceding((xml, row) => xml.replace(row, withNewId(row))),
  "a row that is dropped": preceding(withPhantom),
  "a narrower query of stored days": Object.assign(
    ({ early, middle, late }) => [early, madeEarlier(middle), withoutLines(middle, isDividend), late],
    { heals: true },
  ),
};

/** A household's files with one flaw, in any order, and the days of its three parts. The last part is 30 days. */
export function flawedFiles({ seed, from, to, books }, flaw) {
  const random = randomOf(seed);
  const cuts = [addDays(from, random.integer(90, 200)), addDays(to, -30)].map(weekdayOnOrBefore);
  const days = {
    early: { from, to: cuts[0] },
    middle: { from: weekdayAfter(cuts[0]), to: cuts[1] },
    late: { from: weekdayAfter(cuts[1]), to },
  };
  const parts = Object.entries(days).map(([name, period]) => [name, activityXml(books, period)]);
  const files = flaw({ ...Object.fromEntries(parts), days, books, random });
  return { days, files: random.chance(0.5) ? files : files.reverse() };
}
