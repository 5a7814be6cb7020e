import type { Section } from "../../model/activity.ts";
import { addDays, type Day, weekdayBefore } from "../../model/dates.ts";
import { boxesOf, fixFor } from "../coverage.ts";
import { BEGINNING, overlap, type Period } from "../periods.ts";
import type { Sight } from "../tracks/sight.ts";
import type { Campaign } from "./schema.ts";
import type { Stretch } from "./stretches.ts";

export interface Doubt {
  code: NonNullable<Campaign["reason_code"]>;
  text: string;
}

export const unticked = (...sections: Section[]): Doubt => ({
  code: "section_missing",
  text: `Tick ${boxesOf(sections)} in the Flex query, then fetch its days again with \`run --from\`, or \`import\` them.`,
});

export function beforeLedger(since: Day, { from, to, snapshot }: Sight): Doubt {
  const orSince = snapshot && snapshot.as_of > to ? `, or has changed since the statement of ${to}` : "";
  const isDated = since !== BEGINNING && since < from;
  const fix = fixFor({ from: isDated ? since : addDays(from, -365), to: weekdayBefore(from) });
  return {
    code: "history_incomplete",
    text: `It began before the ledger, which starts on ${from}${isDated ? "" : orSince}. ${fix}${isDated ? "" : " Go further back if it is older."}`,
  };
}

/** Why a stretch's cash is not the whole cost of what it held, if it is not. */
export function doubtAbout(stretch: Stretch, period: Period, sight: Sight): Doubt | undefined {
  if (!sight.hasTrades) return unticked("trades");
  const find = (...kinds: string[]) => stretch.moves.find(({ kind }) => kinds.includes(kind));
  const transfer = find("arrival", "departure");
  if (transfer) {
    const text = `A transfer on ${transfer.date} moved part of it ${transfer.kind === "arrival" ? "in" : "out"}, so not all of its cash is in this account.`;
    return { code: "transferred", text };
  }
  const exchange = find("exchange");
  if (exchange) {
    const text = `A corporate action on ${exchange.date} involved another company's shares, so cash alone does not tell the result.`;
    return { code: "corporate_action", text };
  }
  const lacking = (["corporate_actions", "transfers"] as const).filter((section) => sight.lacks(section, period));
  const paysForOlderShares = !sight.snapshot && !stretch.hadShares && find("dividend");
  if (stretch.moves.some(({ kind, date }) => kind === "unseen" && date < sight.from) || paysForOlderShares) {
    const doubt = beforeLedger(stretch.from, sight);
    const hint = ` A split or a transfer would look the same, without ${boxesOf(lacking)} in the Flex query.`;
    return lacking.length > 0 && stretch.from === BEGINNING ? { ...doubt, text: doubt.text + hint } : doubt;
  }
  const hole = sight.holes.find((days) => overlap(days, period));
  if (hole) return { code: "history_incomplete", text: `The ledger lacks ${hole.from} to ${hole.to}. ${fixFor(hole)}` };

  // Without these sections the count of shares must prove itself, by reaching nothing or by matching the snapshot.
  const stray = find("unseen", "vanished");
  const isProven = !stray && (stretch.closedOn !== null || !stretch.hadShares || sight.snapshot);
  if (stray && stray.date > sight.to)
    return {
      code: "positions_differ",
      text: `It has changed since the statement of ${sight.to}. The next one will say how.`,
    };
  if (!isProven && lacking.length > 0) return unticked(...lacking);
  return (
    stray && {
      code: "positions_differ",
      text: `The ledger's rows do not add up to what was held of ${stray.instrument.symbol}.`,
    }
  );
}
