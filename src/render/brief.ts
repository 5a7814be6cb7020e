import { isStale } from "../model/dates.ts";
import { money, quantity } from "../model/labels.ts";
import type { Snapshot } from "../portfolio/schema/snapshot.ts";
import { accountName, candidateNote, percent, printable, signedMoney, since } from "./text.ts";

const MOST_BYTES = 4000;

/** Outside text can make no link, image, tag, heading or table cell. */
function literal(text: string, longest = 40): string {
  const characters = [...printable(text).replace(/ +/g, " ")];
  const clipped = characters.length > longest ? `${characters.slice(0, longest - 1).join("")}…` : characters.join("");
  return clipped.replace(/[\\`*[\]<>|#~&@$]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|:(?=\/\/)|(?<=www)\./gi, "\\$&");
}

interface List {
  title: string;
  /** Where latest.json has all of it. */
  field: string;
  head: string[];
  count: number;
  line(index: number): string;
  shown: number;
}

function list<Row>(
  title: string,
  field: string,
  head: string[],
  rows: Row[],
  most: number,
  line: (row: Row) => string,
): List {
  return {
    title,
    field,
    head,
    count: rows.length,
    line: (index) => line(rows[index] as Row),
    shown: Math.min(rows.length, most),
  };
}

const tableRow = (...cells: string[]): string => `|${cells.join("|")}|`;
const tableHead = (...cells: string[]): string[] => [tableRow(...cells), tableRow(...cells.map(() => "-"))];

function changesList({ changes, totals }: Snapshot): List {
  if (!changes) return list("Changes", "changes", ["No earlier snapshot to compare with."], [], 0, String);
  const apart = (["added", "removed", "unrefreshed"] as const).flatMap((kind) =>
    changes[`${kind}_accounts`].map(
      ({ account_id }) =>
        () =>
          `- ${literal(account_id)}: account ${kind}, not counted above`,
    ),
  );
  const moves = changes.accounts.flatMap((account) =>
    account.positions.map((move) => () => {
      const size =
        move.change === "lots_freed"
          ? ""
          : ` ${move.change}, ${quantity(move.quantity_before)} to ${quantity(move.quantity)}`;
      return `- ${literal(accountName(account))} ${literal(move.symbol)}:${size}${move.lots_freed ? ` ${move.lots_freed} lots freed` : ""}`;
    }),
  );
  const sums = `value ${signedMoney(changes.net_liquidation_change)}, cash ${signedMoney(changes.cash_change)} ${literal(totals.currency)}`;
  const head = changes.previous_as_of
    ? `${since(changes.accounts)}: ${sums}. Includes deposits, withdrawals and exchange rates; not a return.`
    : "No account could be compared.";
  return list("Changes", "changes", [head], [...apart, ...moves], 8, (line) => line());
}

function lists(snapshot: Snapshot): List[] {
  const { totals } = snapshot;
  const lots = `Covered-call lots available: ${totals.covered_call_lots_available}.`;
  const unknown =
    totals.holdings_with_unknown_lots > 0 ? ` Holdings with unknown lots: ${totals.holdings_with_unknown_lots}.` : "";
  const overall = `Value ${money(totals.net_liquidation)} ${literal(totals.currency)}, cash ${money(totals.cash)}. ${lots}${unknown}`;
  return [
    list(
      "Attention",
      "attention",
      [],
      snapshot.attention,
      8,
      ({ severity, account_id, symbol, message }) =>
        `- ${[severity, account_id, symbol].flatMap((part) => (part ? literal(part) : [])).join(" ")}: ${literal(message, 200)}`,
    ),
    list(
      "Totals",
      "totals",
      [overall],
      Object.entries(totals.by_tax_type),
      5,
      ([type, group]) =>
        `- ${type}: ${money(group.net_liquidation)} (${percent(group.weight)}), cash ${money(group.cash)}`,
    ),
    list(
      "Accounts",
      "accounts",
      tableHead("Account", "Tax type", "As of", "Value", "Cash"),
      snapshot.accounts,
      10,
      (account) =>
        tableRow(
          literal(account.account_id) + (account.alias ? ` ${literal(account.alias)}` : ""),
          account.tax_type,
          account.as_of + (account.carried_over ? " (carried over)" : ""),
          `${money(account.net_liquidation)} ${literal(account.base_currency ?? "")}`,
          money(account.cash),
        ),
    ),
    list(
      "Covered-call candidates",
      "covered_call_candidates",
      tableHead("Account", "Symbol", "Lots", "Price", "Cost", "Note"),
      snapshot.covered_call_candidates,
      15,
      (row) =>
        tableRow(
          literal(accountName(row)),
          literal(row.symbol),
          String(row.covered_call_lots_available),
          `${money(row.price)} ${literal(row.currency ?? "")}`,
          money(row.cost_per_share),
          candidateNote(row),
        ),
    ),
    changesList(snapshot),
    list(
      "Largest holdings",
      "holdings",
      tableHead("Symbol", "Quantity", "Value", "Weight"),
      snapshot.holdings,
      10,
      (row) => tableRow(literal(row.symbol), quantity(row.quantity), money(row.value), percent(row.weight)),
    ),
  ];
}

function section({ title, field, head, count, line, shown }: List): string {
  const rows = Array.from({ length: shown }, (_, index) => line(index));
  const body = shown === 0 && head[0]?.startsWith("|") ? [] : [...head, ...rows];
  if (shown < count) body.push("", `${count - shown} more in latest.json, under \`${field}\`.`);
  return [`## ${title}`, ...(body.length > 0 ? body : ["None."])].join("\n");
}

/** Lists are shortened, the longest first, until the whole fits. Each says what it left out. */
export function renderBrief(snapshot: Snapshot, now: number): string {
  const { as_of, source, origin, stale_after, complete } = snapshot;
  const top = [
    `# Portfolio as of ${as_of}${origin === "demo" ? " (invented demo data)" : ""}`,
    `${source === "flex_backup" ? "End-of-day statement" : "Live data"} (\`${source}\`). ${isStale(stale_after, now) ? "**STALE** since" : "Stale after"} ${stale_after}: compare that with now before acting. ${complete ? "Complete." : "**INCOMPLETE**: see Attention."}`,
  ].join("\n");
  const bottom = `## Not known here\n${snapshot.cannot_know.map((item) => item.replace(/[:,.].*/, "")).join("; ")}.\n\nAll positions and fields: latest.json, described in snapshot.schema.json.\n`;
  const parts = lists(snapshot);
  for (;;) {
    const sections = parts.map(section);
    const text = [top, ...sections, bottom].join("\n\n");
    // Attention gets twice the room of any other list.
    const room = (part: List) => (sections[parts.indexOf(part)]?.length ?? 0) / (part.field === "attention" ? 2 : 1);
    const longest = parts.filter((part) => part.shown > 0).sort((a, b) => room(b) - room(a))[0];
    if (Buffer.byteLength(text) <= MOST_BYTES || !longest) return text;
    longest.shown--;
  }
}
