/** The first that applies is the position's `covered_call_reason`. */
export const REASONS = {
  asset_class_unknown: "The query does not have Asset Class ticked, so this may or may not be a stock.",
  not_stock: "Only stocks and ETFs can back a covered call.",
  not_shares: "A right, or a placeholder of a corporate action, which IBKR lists as stock.",
  short_position: "The stock is sold short.",
  contract_size_unknown: "A foreign listing whose contract size is not known. Set it in `shares_per_contract`.",
  under_one_lot: "Fewer shares than one contract takes.",
  adjusted_contract:
    "A call written on it was adjusted, so its deliverable is not known. Set it in `shares_per_contract`.",
  unidentified_option: "A short option in the account may be a call on this stock, but its terms are not known.",
  already_written: "Calls already written leave less than one lot free.",
  unvested_shares: "Less than one lot is free until granted shares vest.",
  kept_shares: "`keep_shares` leaves less than one lot free.",
  no_listed_options: "The stock has no standard listed options, trades over the counter or is delisted.",
  carried_over: "Lots were free, but the account's data is out of date.",
  available_unverified: "Lots are free. Whether the stock has options could not be checked.",
  available: "Lots are free and the stock has listed options.",
} as const;

export type Reason = keyof typeof REASONS;

export const SEVERITIES = ["critical", "warning", "info"] as const;

/** Worst first. In `attention` this order only decides between entries of one severity and amount. */
export const ATTENTION = {
  uncovered_short_call: ["critical", "A short call has neither shares nor a long call behind it in its account."],
  coverage_unknown: ["warning", "A short option is adjusted or cannot be identified, so what covers it is not known."],
  short_option_losing: ["warning", "A short option has lost at least twice its premium."],
  early_assignment_risk: [
    "warning",
    "A short call in the money has less time value than a dividend expected before expiry.",
  ],
  short_option_in_the_money: ["warning", "A short option is in the money and may be assigned."],
  short_option_expiring: ["warning", "A short option expires within seven days, and is not nearly worthless."],
  moneyness_unknown: ["warning", "An option expires within seven days and whether it is in the money is not known."],
  expired_unsettled: ["warning", "An option has expired but is still listed; an assignment or exercise may follow."],
  puts_exceed_cash: ["warning", "Assignment of an IRA's short puts would take more cash than it has."],
  puts_need_margin: ["warning", "Assignment of another account's short puts would take more cash than it has."],
  margin_loan: ["warning", "An account has borrowed cash in some currency."],
  assigned: ["warning", "A short option was assigned since the statement before."],
  wash_sale: ["warning", "A loss was washed since the statement before, by US rules."],
  wash_sale_risk: ["warning", "Assignment of a short option would wash a loss, by US rules."],
  profit_pending: ["warning", "IBKR's profit figures were not ready, so an account's costs and gains are null."],
  stale_data: ["warning", "The data is past `stale_after`. Added at the time of reading, so never in a stored file."],
  account_missing: [
    "warning",
    "An account that held money is no longer delivered and has not ended. It is not in the totals.",
  ],
  account_carried_over: ["warning", "An account's data is older than the rest. Its figures are still in the totals."],
  account_unobserved: ["warning", "An account or a whole login belongs to the household but has no data yet."],
  account_unknown: ["warning", "The config has settings for an account id that no source has delivered."],
  source_failed: ["warning", "A source failed in the run that wrote the snapshot."],
  token_expiring: ["warning", "A Flex token expires within 30 days, or has expired."],
  store_repaired: ["warning", "A damaged file in the data folder was set aside."],
  dated_in_future: ["warning", "Stored data is dated after tomorrow, and is ignored."],
  archive_unreadable: ["warning", "A statement in `raw/` could not be read again, so the ledger may lack it."],
  config_ignored: ["warning", "The config is not valid, so an answer went by the settings that the folder remembers."],
  ledger_behind: ["warning", "`raw/` has statements that the ledger lacks. Added at the time of reading."],
  ledger_gap: ["warning", "The ledger lacks weekdays of the last 60 days."],
  activity_unreadable: ["warning", "A statement had a malformed row of activity, so the ledger lacks that part of it."],
  unexplained_change: ["warning", "Cash or a quantity changed by more than the ledger's events explain."],
  reconciliation_mismatch: ["warning", "Positions, cash and accruals do not add up to IBKR's own total."],
  total_unknown: ["warning", "A total is null for want of a figure, a base currency or an exchange rate."],
  unknown_asset_class: ["warning", "Positions have no known asset class, so they get no decision fields."],
  several_models: ["warning", "Positions in several model portfolios were added up."],
  section_missing: ["warning", "The Flex query lacks a section."],
  concentration: ["info", "One stock that is no fund is over 40% of the household's value."],
  statement_behind: ["info", "IBKR delivered a statement older than the expected date."],
  options_unchecked: ["info", "Whether US stocks have listed options was not checked, or only against an old list."],
} as const;

export type AttentionCode = keyof typeof ATTENTION;

export const CANNOT_KNOW = [
  "Working orders: a resting order may already claim a lot that is shown as free.",
  "Live quotes: prices are those of as_of, and gateway positions may come from IBKR's cache.",
  "Premiums and strikes of options that are not held.",
  "Earnings and coming ex-dividend dates: those given are projected from past dividends.",
  "An early assignment, which reaches the statement a day late.",
  "Trades at other brokers, which can also wash a loss.",
];
