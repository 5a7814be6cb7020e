import {
  carriedOver,
  concentration,
  missingSection,
  optionsUnchecked,
  profitPending,
  severalModels,
  unknownAssetClass,
  unknownTotal,
  valueMismatch,
} from "./accounts.ts";
import { marginLoan, putsExceedCash, putsNeedMargin } from "./cash.ts";
import type { Contexts, Finder } from "./context.ts";
import { datedInFuture, expiringToken, missingAccount, unknownAccount, unobservedAccount } from "./household.ts";
import { assignments, earlyAssignments, openGaps, unexplainedChanges, unreadableActivity } from "./journal.ts";
import {
  callsRunningOut,
  expiredButListed,
  losingShort,
  shortExpiring,
  shortInTheMoney,
  uncoveredCall,
  unknownCover,
  unknownMoneyness,
} from "./options.ts";
import { newWashSales, washSaleRisks } from "./wash-sales.ts";

export const SEVERITIES = ["critical", "warning", "info"] as const;

/** What a question can be about. A view names its topic, and gets the alerts of that topic. */
export type Topic = "options" | "cover" | "cash" | "wheel" | "wash_sales";

/** A rule names what it reads by the key of its finder. One without a finder is raised by a run or a reader itself. */
export type Rule = { [Kind in keyof Contexts]?: Finder<Kind> } & {
  severity: (typeof SEVERITIES)[number];
  meaning: string;
  /** An alert with no topic and no symbol is about the data itself, and so is in every answer. */
  topics?: Topic[];
  /** It means that the totals lack an account, or have old data for one. */
  incomplete?: true;
  /** A person's one line for a position leaves it out beside these, whose messages say as much. */
  impliedBy?: string[];
};

const rule = (severity: Rule["severity"], meaning: string, more?: Partial<Rule>): Rule => ({
  severity,
  meaning,
  ...more,
});

/** Every alert, worst first. The order only decides between alerts of one severity and amount. */
export const RULES = {
  uncovered_short_call: rule("critical", "A short call has neither shares nor a long call behind it in its account.", {
    positions: uncoveredCall,
    topics: ["options"],
  }),
  coverage_unknown: rule(
    "warning",
    "A short option is adjusted, cannot be identified or may have its strike in pence, so what covers it is not known.",
    { positions: unknownCover, topics: ["options", "cover"] },
  ),
  short_option_losing: rule("warning", "A short option has lost at least twice its premium.", {
    positions: losingShort,
    topics: ["options"],
  }),
  early_assignment_risk: rule(
    "warning",
    "A short call in the money has less time value than a dividend expected before expiry.",
    { journal: earlyAssignments, topics: ["options"] },
  ),
  short_option_in_the_money: rule("warning", "A short option is in the money and may be assigned.", {
    positions: shortInTheMoney,
    topics: ["options", "wheel"],
  }),
  short_option_expiring: rule(
    "warning",
    "A short put, or a short call that may be assigned, expires within seven days and is not nearly worthless.",
    {
      positions: shortExpiring,
      topics: ["options", "wheel"],
      impliedBy: ["short_option_in_the_money", "moneyness_unknown"],
    },
  ),
  moneyness_unknown: rule(
    "warning",
    "An option expires within seven days and whether it is in the money is not known.",
    { positions: unknownMoneyness, topics: ["options"] },
  ),
  expired_unsettled: rule(
    "warning",
    "An option has expired but is still listed, and did not close at least 1% out of the money.",
    { positions: expiredButListed, topics: ["options", "wheel", "cover"] },
  ),
  puts_exceed_cash: rule("warning", "An IRA's short puts and spreads could take more cash than it has.", {
    positions: putsExceedCash,
    topics: ["options", "cash"],
  }),
  puts_need_margin: rule("warning", "Another account's short puts and spreads could take more cash than it has.", {
    positions: putsNeedMargin,
    topics: ["options", "cash"],
  }),
  margin_loan: rule("warning", "An account has borrowed cash in some currency.", {
    positions: marginLoan,
    topics: ["cash"],
  }),
  assigned: rule("warning", "A short option was assigned since the statement before.", {
    journal: assignments,
    topics: ["options", "wheel"],
  }),
  wash_sale: rule("warning", "A loss was washed since the statement before, by US rules.", {
    journal: newWashSales,
    topics: ["wash_sales"],
  }),
  wash_sale_risk: rule("warning", "Assignment of a short option would wash a loss, by US rules.", {
    journal: washSaleRisks,
    topics: ["options", "wash_sales"],
  }),
  profit_pending: rule("warning", "IBKR's profit figures were not ready, so an account's costs and gains are null.", {
    positions: profitPending,
  }),
  stale_data: rule(
    "warning",
    "The data is past `stale_after`. Added at the time of reading, so never in a stored file.",
  ),
  account_missing: rule(
    "warning",
    "An account that held money is no longer delivered and has not ended. It is not in the totals.",
    { household: missingAccount, incomplete: true },
  ),
  account_carried_over: rule(
    "warning",
    "An account's data is older than the rest. Its figures are still in the totals.",
    { positions: carriedOver, incomplete: true },
  ),
  account_unobserved: rule("warning", "An account or a whole login belongs to the household but has no data yet.", {
    household: unobservedAccount,
    incomplete: true,
  }),
  account_unknown: rule("warning", "The config has settings for an account id that no source has delivered.", {
    household: unknownAccount,
  }),
  source_failed: rule("warning", "A source failed in the run that wrote the snapshot."),
  token_expiring: rule("warning", "A Flex token expires within 30 days, or has expired.", { household: expiringToken }),
  store_repaired: rule("warning", "A damaged file in the data folder was set aside."),
  dated_in_future: rule("warning", "Stored data is dated after tomorrow, and is ignored.", {
    household: datedInFuture,
  }),
  archive_unreadable: rule("warning", "A statement in `raw/` could not be read again, so the ledger may lack it."),
  config_ignored: rule(
    "warning",
    "The config is not valid, so an answer went by the settings that the folder remembers.",
  ),
  ledger_behind: rule("warning", "`raw/` has statements that the ledger lacks. Added at the time of reading."),
  ledger_gap: rule("warning", "The ledger lacks weekdays between two statements. It stays until they are filled.", {
    journal: openGaps,
  }),
  activity_unreadable: rule(
    "warning",
    "A statement had a malformed row of activity, so the ledger lacks that part of it.",
    { journal: unreadableActivity },
  ),
  unexplained_change: rule(
    "warning",
    "Cash or a quantity changed by more than the ledger's events explain. It stays until rows explain it.",
    {
      journal: unexplainedChanges,
    },
  ),
  reconciliation_mismatch: rule("warning", "Positions, cash and accruals do not add up to IBKR's own total.", {
    positions: valueMismatch,
  }),
  total_unknown: rule("warning", "A total is null for want of a figure, a base currency or an exchange rate.", {
    positions: unknownTotal,
  }),
  unknown_asset_class: rule("warning", "Positions have no known asset class, so they get no decision fields.", {
    positions: unknownAssetClass,
  }),
  several_models: rule("warning", "Positions in several model portfolios were added up.", { positions: severalModels }),
  section_missing: rule("warning", "The Flex query lacks a section.", { positions: missingSection }),
  other_days: rule("warning", "IBKR delivered other days than were asked for."),
  concentration: rule("info", "One stock that is no fund is over 40% of the household's value.", {
    positions: concentration,
  }),
  calls_running_out: rule("info", "Counts the short calls that expire within seven days and are out of the money.", {
    positions: callsRunningOut,
    topics: ["options"],
  }),
  statement_behind: rule("info", "IBKR delivered a statement older than the expected date."),
  options_unchecked: rule(
    "info",
    "Whether US stocks have listed options was not checked, or only against an old list.",
    { positions: optionsUnchecked, topics: ["cover"] },
  ),
};

export type AttentionCode = keyof typeof RULES;
