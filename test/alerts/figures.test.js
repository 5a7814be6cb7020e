import { describe, expect, test } from "vitest";
import { alertsOf, isComplete, isNotice, notice, ranked } from "../../src/alerts/attention.ts";
import { RULES } from "../../src/alerts/rules.ts";
import { VIEWS } from "../../src/views/list.ts";
import { attentionLines, withRelevantAttention } from "../../src/views/shared/envelope.ts";
import { booked, closing, deposit, dividendDue, option, rate, trade } from "../support/activity.js";
import { journalOf } from "../support/journal.js";
import { buy, ROTH, sell } from "../support/lots.js";
import { accountOf, snapshotOf } from "../support/snapshot.js";
import { contract, shares } from "../support/xml.js";
import { householdOf, yearOf } from "../support/year.js";

/* All that each alert says. No two figures of a case are equal, so none can stand in for another. */

const TODAY = "2027-01-01";
const only = (alerts, wanted) => alerts.filter(({ code }) => code === wanted);
/** Each alert of a code as `account|symbol|amount|message`, followed by the accounts on its other side. */
const told = (alerts, code) =>
  only(alerts, code).map(({ account_id, symbol, amount, message, other_account_ids = [] }) =>
    [account_id, symbol, amount, message, ...other_account_ids].join("|"),
  );
const saying = (...parts) => parts.map((part) => expect.stringContaining(part));

describe("options in dollars, at 0.80 francs each", () => {
  const stock = (count, markPrice) => shares("XYZ", count, { markPrice });
  const call = (count, more) => contract("XYZ", count, more);
  const put = (count, more) => call(count, { right: "P", ...more });
  const [WEEK, LATER, PAST] = ["20270108", "20270109", "20261231"].map((expiry) => ({ expiry, markPrice: 1.5 }));
  const EXPIRED = { date: "20261231", strike: 50, ...PAST };
  const alertsWith = (positions) =>
    snapshotOf({ base: "CHF", cash: 1e6, positions: positions.map((row) => ({ ...row, fxRateToBase: 0.8 })) })
      .attention;

  // The last position is the one that is told of.
  test.each([
    ["uncovered_short_call", [stock(100, 60), call(-3)], "8800|2 of 3 short calls have no shares"],
    ["uncovered_short_call", [call(-3, PAST)]],
    ["coverage_unknown", [call(-2, { root: "XYZ1", markPrice: 1.5 })], "240|Cannot tell what covers it. This call is"],
    ["coverage_unknown", [call(2, { root: "XYZ1" })]],
    ["coverage_unknown", [put(-2, { root: "XYZ1" })]],
    [
      "short_option_losing",
      [put(-3, { markPrice: 7 })],
      "1200|Short put has lost 1,500.00 USD, against a premium of 600.00",
    ],
    ["short_option_losing", [put(-1, { costBasisPrice: 0.1, markPrice: 1.1 })], "80|Short put has lost 100.00 USD"],
    ["short_option_losing", [put(-1, { costBasisPrice: 0.1, markPrice: 1.09 })]],
    ["short_option_losing", [put(-3, { ...PAST, markPrice: 7 })]],
    ["short_option_in_the_money", [stock(100, 60), call(-3, { markPrice: 5.5 })], "1320|Short call is in the money"],
    ["short_option_in_the_money", [stock(1, 50), put(-3, { markPrice: 5.5 })], "1320|Short put is in the money"],
    ["short_option_in_the_money", [stock(1, 50), put(3, { markPrice: 5.5 })]],
    ["short_option_in_the_money", [stock(1, 50), put(-3, PAST)]],
    [
      "short_option_expiring",
      [stock(1, 60), put(-3, WEEK)],
      "360|Short put is in its last week. It expires on 2027-01-08",
    ],
    ["short_option_expiring", [stock(300, 56), call(-3, WEEK)], "360|Short call is in its last week"],
    ["short_option_expiring", [call(-3, WEEK)], "360|Short call is in its last week"],
    ["short_option_expiring", [stock(300, 50), call(-3, WEEK)]],
    ["short_option_expiring", [put(-3, LATER)]],
    ["short_option_expiring", [put(3, WEEK)]],
    ["moneyness_unknown", [put(3, WEEK)], "360|It expires on 2027-01-08."],
    ["moneyness_unknown", [put(3, LATER)]],
    ["moneyness_unknown", [put(3, PAST)]],
    ["moneyness_unknown", [stock(1, 60), put(3, WEEK)]],
    ["expired_unsettled", [put(3, EXPIRED)], "360|Expired on 2026-12-31 but still listed."],
    ["expired_unsettled", [stock(1, 50), put(-3, { ...EXPIRED, strike: 51 })], /360\|.*, [\d.]+% in the money, but/],
    ["expired_unsettled", [stock(1, 50.1), put(-3, EXPIRED)], "360|Expired on 2026-12-31, 0.20% out of the money, but"],
    ["expired_unsettled", [stock(1, 50), put(-3, EXPIRED)], "360|Expired on 2026-12-31, 0.00% out of the money, but"],
    ["expired_unsettled", [stock(1, 52), put(-3, EXPIRED)]],
  ])("%s, case %#", (code, positions, words) => {
    const start = `U1|${positions.at(-1).symbol}|`;
    const expected = words instanceof RegExp ? [expect.stringMatching(words)] : words ? saying(start + words) : [];
    expect(told(alertsWith(positions), code)).toEqual(expected);
  });

  test("calls that run out are counted by contract, with the first expiry", () => {
    const others = [put(-7, { ...WEEK, strike: 45 }), call(-1, LATER), call(4, { ...WEEK, strike: 70 })];
    const withCalls = (markPrice) => [
      stock(900, 50),
      call(-2, { ...WEEK, markPrice }),
      call(-3, { expiry: "20270106", strike: 60, markPrice: 0.01 }),
      ...others,
    ];
    expect([1.5, 0.01].map((mark) => told(alertsWith(withCalls(mark)), "calls_running_out"))).toEqual([
      ["|||Out of the money and in the last week: 5 short calls in the household. The next expiry is on 2027-01-06."],
      [],
    ]);
  });
});

describe("an account in dollars, at 2 francs each", () => {
  const account = accountOf({ positions: [shares("XYZ", 10)] });
  const alertsWith = (change, context) =>
    alertsOf("positions", {
      ...{ accounts: [{ ...account, ...change }], options: [], holdings: [] },
      ...{ currency: "CHF", rateOf: () => 2, today: TODAY, listedOn: null, usesList: true, ...context },
    });
  const broker = (change) => ({ broker: { ...account.broker, ...change } });
  const balance = (change) => ({ balances: [{ ...account.balances[0], ...change }] });
  const short = balance({ cash: 300, put_obligation: 9000, reserved: 1000, cash_after_puts: -700 });
  const SHORT = "U1||1400|Short puts and spreads could take 1,000.00 USD against 300.00 in cash.";
  const lacking = (...names) => ({ value_by_currency: { USD: 1, ...Object.fromEntries(names.map((n) => [n, null])) } });
  const ofClass = (...classes) => ({ positions: classes.map((asset_class) => ({ asset_class })) });
  const lacks = [
    { section: "Trades", fields: [] },
    { section: "Transfers", fields: ["Date"] },
    { section: "Cash Report", fields: [] },
  ];

  test.each([
    ["margin_loan", balance({ cash: -150, settled_cash: -9 }), "U1||300|It has borrowed 150.00 USD,"],
    ["margin_loan", balance({ cash: 150, settled_cash: -900, cash_after_puts: -800 })],
    ["puts_need_margin", short, `${SHORT} The rest would be borrowed.`],
    ["puts_need_margin", { ...short, tax_class: "unknown" }, SHORT],
    ["puts_need_margin", balance({ cash: -700, put_obligation: 9000, reserved: 0, cash_after_puts: -700 })],
    ["puts_exceed_cash", { ...short, tax_class: "ira" }, `${SHORT} An IRA cannot borrow.`],
    ["puts_exceed_cash", { ...short, tax_class: "unknown" }],
    ["account_carried_over", { carried_over: true }, "U1||3000|Its data is from 2026-12-31."],
    [
      "reconciliation_mismatch",
      { reconciliation: { status: "mismatch", difference: -35 } },
      "U1||70|IBKR's total differs from positions, cash and accruals by -35 USD.",
    ],
    ["unknown_asset_class", ofClass("unknown", "stock", "unknown"), "U1|||2 positions have"],
    ["unknown_asset_class", ofClass("unknown"), "U1|||1 position has"],
    ["several_models", broker({ several_models: true }), "U1|||Positions of several models"],
    ["section_missing", broker({ query_lacks: lacks }), "U1|||The Flex query lacks: Trades, Cash Report."],
    ["section_missing", broker({ query_lacks: [lacks[1]] })],
    ["total_unknown", { base_currency: null }, "Its base currency is not stated."],
    ["total_unknown", { cash: null, ...broker({ balances: [] }) }, "Its cash is not stated."],
    ["total_unknown", { cash: null, ...lacking("EUR") }, "an exchange rate for EUR."],
    ["total_unknown", lacking(..."ABCDEF"), "an exchange rate for A, B, C, D, E."],
    ["total_unknown", { net_liquidation: null }, "Its value is not stated."],
    ["total_unknown", {}, "No rate from USD to CHF.", { rateOf: () => null }],
    ["total_unknown", {}],
  ])("%s, case %#", (code, change, words, context) => {
    expect(told(alertsWith(change, context), code)).toEqual(words ? saying(words) : []);
  });

  test.each([
    [{}, ["U7|XYZ|25000.01|This one stock is 46% of the household's value, at 25,000.01 CHF."]],
    [{ weight: 0.401, account_ids: ["U7", "U8"] }, [expect.stringMatching(/^\|XYZ.* 40% /)]],
    [{ weight: 0.4 }, []],
    [{ value: 25_000 }, []],
    [{ asset_class: "bond" }, []],
  ])("concentration with %o", (change, expected) => {
    const holding = { symbol: "XYZ", asset_class: "stock", weight: 0.456, value: 25_000.01, account_ids: ["U7"] };
    expect(told(alertsWith({}, { holdings: [{ ...holding, ...change }] }), "concentration")).toEqual(expected);
  });
});

test("each standing of an account has its own alert", () => {
  const standings = ["member", "missing", "outside", "excluded", "ended"].flatMap((status) => [
    { account_id: `${status} seen`, status, last: "2026-12-01" },
    { account_id: `${status} unseen`, status, last: null },
  ]);
  const accounts = [...standings, { account_id: "present", status: "member", last: TODAY }];
  const alerts = alertsOf("household", {
    household: { accounts: new Map(accounts.map((one) => [one.account_id, one])), logins: [] },
    present: new Set(["present"]),
    logins: [],
    futureDays: ["2027-02-01", "2027-03-01"],
    calendarDay: TODAY,
  });
  expect(alerts.map(({ code, account_id, message }) => `${code}|${account_id}|${message}`)).toEqual(
    saying(
      "account_missing|missing seen|Not delivered since 2026-12-01,",
      "account_unobserved|member seen|It belongs to the household but none of its statements",
      "account_unobserved|member unseen|It belongs to the household but has no data",
      "account_unknown|outside unseen|",
      "account_unknown|excluded unseen|",
      "dated_in_future|null|Data dated 2027-02-01 ",
    ),
  );
});

describe("the ledger", () => {
  const alertsIn = (statements, since = "2026-12-30") =>
    alertsOf("journal", { ...householdOf(statements, { today: TODAY }), since, today: TODAY });
  const newsOf = (...accounts) => alertsIn(yearOf(...accounts));

  test("an assigned call has the cash of its shares, and an exercise or an expiry is no alert", () => {
    const [call, long, lapsed] = ["XYZ", "ABC", "DEF"].map((name) => option(name, { expiry: "20261231" }));
    const trades = [
      trade("20261231", call, 3, 0, { ...booked("A"), ...closing(-600, 0) }),
      trade("20261231", "XYZ", -300, 55, { ...booked("A"), ...closing(12_000, 5100) }),
      trade("20261231", long, -1, 0, { ...booked("Ex"), ...closing(200, 0) }),
      trade("20261231", "ABC", 100, 55, booked("Ex")),
      trade("20261231", lapsed, 1, 0, { ...booked("Ep"), ...closing(-200, 200) }),
    ];
    expect(only(newsOf({}, { id: "U2", trades }), "assigned")).toMatchObject([
      { account_id: "U2", symbol: call.symbol, amount: 16_500, message: expect.stringMatching(/, on 2026-12-31\.$/) },
    ]);
  });

  test("without an earlier statement, the news is of the last weekday", () => {
    const put = option("XYZ", { right: "P", expiry: "20270115" });
    const trades = ["20261230", "20261231"].flatMap((day, index) => [
      trade(day, put, index + 1, 0, { ...booked("A"), ...closing(-200, 0) }),
      buy(day, 100 * (index + 1), 55, booked("A")),
    ]);
    expect(only(alertsIn(yearOf({ trades }), null), "assigned")).toMatchObject([{ amount: 11_000 }]);
  });

  test("only a short call is called early, for the dividend on all of its shares", () => {
    const withCalls = (count) => ({
      positions: [shares("XYZ", 100), contract("XYZ", count, { strike: 40, markPrice: 10.1 })],
      dividendsDue: [dividendDue("XYZ", "20270108", "20270122", 70, { grossRate: 0.7 })],
    });
    expect(told(newsOf(withCalls(2), { id: "U2", ...withCalls(-3) }), "early_assignment_risk")).toEqual([
      "U2|XYZ   270319C00040000|210|Its time value is below the dividend that goes ex on 2027-01-08, so 300 shares may be called the day before.",
    ]);
  });

  // Each of the 100 shares loses 10.
  const lossOn = (day) => ({ trades: [buy("20260601", 100, 50), ...sell(day, 40, [100, "20260601", 5000])] });

  test("a wash is new by its sale or by its purchase, and what is deferred is told apart from what is lost", () => {
    const buyers = (day) =>
      [
        [{ id: "U3" }, 10],
        [{ id: "U4" }, 20],
        [ROTH, 45],
      ].map(([one, count]) => ({ ...one, trades: [buy(day, count)], positions: [shares("XYZ", count)] }));
    for (const [sold, bought] of [
      ["20261231", "20261215"],
      ["20261215", "20261231"],
    ])
      expect(told(newsOf(lossOn(sold), ...buyers(bought)), "wash_sale").sort()).toEqual([
        "U1|XYZ|300|A loss of 300.00 USD was washed. See `show wash-sales`.|U3|U4",
        "U1|XYZ|450|A loss of 450.00 USD was washed by an IRA, and so permanently disallowed. See `show wash-sales`.|U2",
      ]);
  });

  test("an old wash is not told again with a new one, and one that is flagged may have been", () => {
    const newOnes = (buyer) =>
      told(newsOf(lossOn("20261215"), { id: "U3", trades: [buy("20261216", 30)] }, buyer), "wash_sale");
    expect(newOnes({ id: "U4", trades: [buy("20261231", 100)] })).toEqual(
      saying("U1|XYZ|700|A loss of 700.00 USD was washed."),
    );
    const deepPut = trade("20261231", option("XYZ", { right: "P", strike: 70 }), -1, 30);
    expect(newOnes({ id: "U4", trades: [deepPut] })).toEqual(
      saying("U1|XYZ|700|A loss of 700.00 USD may have been washed."),
    );
  });

  test.each([
    [{ id: "U2" }, { expiry: "20270108" }, "."],
    [ROTH, { expiry: "20270108", strike: 45 }, ", with a purchase in an IRA."],
    [{ id: "U2" }, { expiry: "20270219" }, "."],
    [{ id: "U2" }, { expiry: "20270219", strike: 45 }],
  ])("a put that would wash a loss after the window only matters in the money, case %#", (account, terms, end) => {
    const put = contract("XYZ", -2, { right: "P", ...terms });
    expect(
      told(newsOf(lossOn("20261215"), { ...account, positions: [shares("XYZ", 1), put] }), "wash_sale_risk"),
    ).toEqual(end ? [`U2|${put.symbol}|1000|Assignment by 2027-01-14 would wash a loss of 1,000.00 USD${end}|U1`] : []);
  });

  // Each share that is called loses 62 - 45 - 2.
  const call = contract("XYZ", -1, { strike: 45, expiry: "20270115" });
  const called = (markPrice) => ({ positions: [shares("XYZ", 100, { costBasisPrice: 62, markPrice }), call] });

  test.each([
    [{ id: "U2" }, "."],
    [ROTH, ", with a purchase in an IRA."],
  ])("a call's loss is at risk from a past or a coming purchase in %o", (account, end) => {
    const bought = { ...account, trades: [buy("20261221", 40)], positions: [shares("XYZ", 40)] };
    const put = { ...account, positions: [contract("XYZ", -1, { right: "P", expiry: "20270212" })] };
    expect(told(newsOf(called(44), put), "wash_sale_risk")).toEqual([]);
    const risks = (...accounts) => told(newsOf(...accounts), "wash_sale_risk");
    expect([risks(called(50), bought), risks(called(50), put), risks(called(undefined), put)]).toEqual([
      [`U1|${call.symbol}|600|Assignment before 2027-01-21 would wash a loss of 600.00 USD${end}|U2`],
      [
        `U1|${call.symbol}|1500|Assignment together with that of the XYZ Feb 12 55 put in U2 would wash a loss of 1,500.00 USD${end}|U2`,
      ],
      [],
    ]);
  });

  test("a difference that recurs is told once for each account and currency, by its newest days", () => {
    const month = (from, date, index) => {
      const grown = (currency, by) => ({ currency, startingCash: by * index, endingCash: by * (index + 1) });
      return yearOf(
        { from, date, cashRows: [grown("USD", 7), grown("EUR", index === 0 ? 9 : 0)].slice(0, index === 0 ? 2 : 1) },
        { id: "U2", from, date, cashRows: [grown("USD", 5)] },
      );
    };
    const months = [
      month("20261001", "20261030", 0),
      month("20261102", "20261130", 1),
      month("20261201", "20261231", 2),
    ];
    const found = told(alertsIn(months), "unexplained_change").sort();
    const recurring = (id) =>
      expect.stringMatching(`^${id}.*2026-12-31.* has 2 earlier differences, from 2026-10-01 on.$`);
    expect(found).toHaveLength(3);
    expect(found).toEqual(
      expect.arrayContaining([recurring("U1"), recurring("U2"), expect.not.stringContaining("earlier")]),
    );
  });

  test("washes are told for each seller, stock and certainty", () => {
    const inAbc = (rows) => rows.map((row) => ({ ...row, symbol: "ABC", conid: 1 }));
    const { trades } = lossOn("20261215");
    const deepPut = trade("20261231", option("XYZ", { right: "P", strike: 70 }), -1, 30);
    const subjects = (...accounts) =>
      only(newsOf(...accounts), "wash_sale")
        .map(({ account_id, symbol, amount }) => `${account_id} ${symbol} ${amount}`)
        .sort();
    const buyer = (...rows) => ({ id: "U3", trades: rows });
    expect([
      subjects(
        { trades: [...trades, ...inAbc(lossOn("20261215").trades)] },
        buyer(buy("20261231", 10), ...inAbc([buy("20261231", 20)])),
      ),
      subjects({ trades }, { id: "U2", ...lossOn("20261216") }, buyer(buy("20261231", 130))),
      subjects({ trades }, buyer(buy("20261231", 10), deepPut)),
    ]).toEqual([
      ["U1 ABC 200", "U1 XYZ 100"],
      ["U1 XYZ 1000", "U2 XYZ 300"],
      ["U1 XYZ 100", "U1 XYZ 900"],
    ]);
  });

  test("an amount in euros is at stake at the rate of the newest statement", () => {
    const inEuros = (rows) => rows.map((row) => ({ ...row, currency: "EUR", fxRateToBase: 1.25 }));
    const rates = [rate("20261215", "EUR", "USD", 1.25), rate("20261231", "EUR", "USD", 1.5)];
    const trades = inEuros([...lossOn("20261215").trades, buy("20261216", 40)]);
    expect(told(alertsIn(yearOf({ rates, trades }), "2026-12-14"), "wash_sale")).toEqual(
      saying("U1|XYZ|600|A loss of 400.00 EUR"),
    );
  });

  test("a gap, a malformed row and each position's difference name their own account", () => {
    const second = (parts) => yearOf({ ...parts, positions: [] }, { id: "U2", ...parts });
    const statements = [
      second({ date: "20261030" }),
      yearOf({ from: "20261102", date: "20261130" }),
      second({ from: "20261201", date: "20261211" }),
      second({ from: "20261214", positions: [shares("ABC", 3), shares("XYZ", 4)] }),
    ];
    const snapshots = statements.slice(2).flatMap((xml) => householdOf(xml).snapshots);
    const context = { journal: journalOf(statements, { snapshots }), snapshots: [], since: null, today: TODAY };
    expect(
      alertsOf("journal", context)
        .map(({ code, account_id, symbol }) => `${code} ${account_id} ${symbol}`)
        .sort(),
    ).toEqual(["ledger_gap U2 null", "unexplained_change U2 ABC", "unexplained_change U2 XYZ"]);
    const malformed = { id: "U2", cashTransactions: [deposit("20260601", "1,5")] };
    expect(told(newsOf({}, malformed), "activity_unreadable")).toEqual(saying("U2|||"));
  });

  test("no more than ten accounts are told of for one kind of fault", () => {
    const countOf = (code, parts) =>
      only(newsOf(...Array.from({ length: 11 }, (_, index) => ({ id: `U${index}`, ...parts }))), code).length;
    expect([
      countOf("unexplained_change", { cashRows: [{ currency: "USD", startingCash: 0, endingCash: 7 }] }),
      countOf("activity_unreadable", { cashTransactions: [deposit("20260601", "1,5")] }),
    ]).toEqual([10, 10]);
  });
});

test("alerts go by severity, amount, rule and account, in that order", () => {
  const worstFirst = [
    ["uncovered_short_call", null, "U9"],
    ["margin_loan", 20, "U9"],
    ["short_option_losing", 10, "U9"],
    ["margin_loan", 10, "U1"],
    ["margin_loan", 10, "U2"],
    ["other_days", 0, "U9"],
    ["coverage_unknown", null, "U1"],
    ["concentration", 1e6, "U1"],
  ].map(([code, amount, account]) => ({ ...notice(code, "", account), amount }));
  expect(ranked(worstFirst.toReversed())).toEqual(worstFirst);
});

test("only three alerts leave totals incomplete, and only those of their account", () => {
  const leaving = (id, ids) => Object.keys(RULES).filter((code) => !isComplete([notice(code, "", id)], ids));
  const three = ["account_missing", "account_carried_over", "account_unobserved"];
  const [one, other] = [new Set(["U1"]), new Set(["U2"])];
  expect([leaving("U1"), leaving("U1", one), leaving("U1", other), leaving(undefined, one)]).toEqual([
    three,
    three,
    [],
    [],
  ]);
  expect(["source_failed", "margin_loan", "account_missing", "assigned"].map((code) => isNotice({ code }))).toEqual([
    true,
    false,
    false,
    false,
  ]);
});

test("each view has the alerts on positions that concern it", () => {
  const attention = Object.keys(RULES).map((code) => ({ ...notice(code, ""), symbol: "XYZ" }));
  const WASHES = "wash_sale wash_sale_risk";
  const CONCERNS = {
    balances: "puts_exceed_cash puts_need_margin margin_loan",
    "covered-calls": "coverage_unknown expired_unsettled options_unchecked",
    wheel: "short_option_in_the_money short_option_expiring expired_unsettled assigned",
    options: `coverage_unknown short_option_losing early_assignment_risk short_option_in_the_money short_option_expiring
      moneyness_unknown expired_unsettled puts_exceed_cash puts_need_margin assigned wash_sale_risk calls_running_out`,
    lots: WASHES,
    "wash-sales": WASHES,
  };
  for (const { name, concerns } of VIEWS) {
    const all = ["summary", "positions"].includes(name) && Object.keys(RULES);
    const expected = all || ["uncovered_short_call", ...(CONCERNS[name]?.split(/\s+/) ?? [])];
    const kept = (symbol) => withRelevantAttention({ attention }, concerns, symbol).attention.map(({ code }) => code);
    expect.soft([kept(), kept("abc,xyz"), kept("ABC")], name).toEqual([expected, expected, ["uncovered_short_call"]]);
  }
});

test("text has twelve lines of alerts, with one for a symbol in each account", () => {
  const linesOf = (count) =>
    attentionLines(
      Array.from({ length: count }, (_, index) => ({ ...notice("assigned", "Yes.", `U${index}`), symbol: "XYZ" })),
      TODAY,
    ).slice(11);
  expect([12, 14].map(linesOf)).toEqual([
    ["Warning, U11, XYZ: Yes."],
    ["Warning, U11, XYZ: Yes.", "2 more with --json."],
  ]);
});
