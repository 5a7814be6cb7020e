import { expect } from "vitest";
import { shown } from "../support/shown.js";
import { lawsOf } from "./households.js";
import { ALL, accountsOf, householdOf } from "./stories.js";

/* What the views say of the stories. Each figure follows from their rows. */

const law = lawsOf(() => householdOf(accountsOf(ALL)));
const including = (...items) => expect.arrayContaining(items);
const cells = (rows, ...fields) => rows.map((row) => fields.map((field) => row[field]));

law("gains are IBKR's, without the bill's discount, and split 60/40 on the future and the index", ({ data, ask }) => {
  const stocks = 780 + 360 + 200 + 60 + 50 - 150 - 200 - 1000;
  const contracts = 1000 - 300;
  expect(ask("gains").totals).toMatchObject({
    realized: stocks + contracts,
    short_term: stocks + 280,
    long_term: 420,
    after_wash_sales: stocks + contracts + 300,
  });
  expect(shown(data, "gains")).toMatchObject({
    totals: [
      "Realized in taxable accounts from 2026-01-01 to 2026-12-31: +800.00 USD.",
      "Short term +380.00, long term +420.00.",
      "That is after 400.00 of losses that IBKR disallowed as wash sales.",
      "After the wash sales that IBKR does not see: +1,100.00. `show taxes` has the return's figures.",
      "Bills earned 100.00 more, which is interest and is in `show income`.",
      "In IRAs, and not in that total: 0.00 USD.",
    ],
    by_symbol: including("ESH7||1000|400|600||", "IBKR||780|780|||400", "XSP||-300|-120|-180||"),
    lots: including(
      "2026-07-15|U1|BUYOUT (corporate action)|30|2026-02-03|300|short",
      "2026-05-04|U1|IBKR (wash sale)|80||400|short",
      "2026-02-20|U1|XSP Feb 20 600 put (cash settlement)|-1|2026-01-05|-300|60/40",
    ),
  });
  expect(cells(ask("gains", { symbol: "912797AA1" }).lots, "cost_basis", "realized")).toEqual([[9900, 50]]);
});

law("the return has each sale, the open contracts and each kind of income", ({ data, ask }) => {
  const blocks = shown(data, "taxes");
  // The future is 400 down and the index call 800 up.
  expect(blocks.schedule_d.map((row) => row.replace(/^[^|]*/, ""))).toEqual([
    "|380|420||800",
    "|300|0||300",
    "|160|240||400",
    "|840|660||1500",
  ]);
  expect(blocks.section_1256.map((row) => row.split("|")[1])).toEqual(["700", "0", "400", "1100"]);
  expect(blocks.income).toEqual([
    `Dividends (1099-DIV)|${200 + 90}`,
    "Return of capital (1099-DIV)|29",
    "Foreign tax paid (1099-DIV)|-13",
    "US tax withheld|-6",
    "Payments in lieu of dividends (1099-MISC)|17",
    `Interest (1099-INT)|${41 + 50}`,
    "US Treasury interest (1099-INT)|100",
    "Accrued interest paid on bonds bought|-24",
    "Margin interest paid|-19",
  ]);
  expect(blocks.iras).toEqual(["U2|Roth IRA|1100|1240|0", "U3|Traditional IRA|0|-1200|700"]);
  expect(blocks.form_8949).toEqual([
    "short|U1|60 sh. IBKR|2026-01-05|2026-05-04|2700|3000|W|300|0",
    "short|U1|40 sh. IBKR|2026-01-06|2026-05-04|1800|2000|W|100|-100",
    "short|U1|20 sh. SHRT, sold short|2026-06-01|2026-06-01|1600|1400|||200",
    "short|U1|10,000 B 12/28/26|2026-01-02|2026-07-01|9950|9900|||50",
    "short|U1|30 sh. BUYOUT|2026-02-03|2026-07-15|900|600|||300",
    "short|U1|10 sh. BUYOUT|2026-04-03|2026-07-15|300|240|||60",
    "short|U1|2,000 ACME 5 06/01/30|2026-03-02|2026-09-01|1960|1900|||60",
    "short|U1|80 sh. IBKR|2026-05-11|2026-09-01|4800|3920|||880",
    "short|U1|2 SPRD Sep 18 '26 50 puts, written|2026-09-10|2026-09-10|-300|0|||-300",
    "short|U1|2 SPRD Sep 18 '26 45 puts|2026-08-03|2026-09-10|350|200|||150",
    "short|U1|1 DEEP Nov 20 '26 40 call, written|2026-11-16|2026-11-16|-200|0|||-200",
    "short|U1|100 sh. LOST|2026-06-01|2026-12-15|4000|5000|W|300|-700",
  ]);
  expect(cells(ask("taxes").review, "code", "symbol", "amount")).toEqual([
    ["possible_wash_sale", "LOST", 700],
    ["possible_wash_sale", "DEEP", 200],
    ["bond_discount", "ACME5", 60],
    ["municipal_or_not", "ACME5", 50],
    ["return_of_capital", "PAYS", 29],
    ["paid_in_lieu", "SHRT", -35],
    ["other_income", null, 7],
    ["contribution_year", null, 1100],
    ["ira_transfer", null, 450],
  ]);
  expect(blocks.review.map((line) => line.split(":")[0])).toEqual(including("LOST, 700.00", "SHRT, -35.00", "7.00"));
});

law("income has each kind of payment and of premium", ({ data }) => {
  const { totals, accounts, income, dividends_due, maturing, by_symbol } = shown(data, "income");
  const [dividends, interest] = [200 + 90 + 17 - 35, 100 + 50 - 24 + 41 - 19];
  const [collected, closed] = [200 + 200 + 300 + 600 + 400 + 600 + 100, 500 + 500 + 900];
  const premium = collected - closed + 150;
  expect(dividends - 19 + interest - 18 + 7 + premium).toBe(1040);
  expect(totals).toEqual([
    "Income from 2026-01-01 to 2026-12-31: 1,040.00 USD.",
    `Dividends ${dividends}.00, withholding -19.00, interest ${interest}.00, fees -18.00, other 7.00.`,
    "The interest is after 19.00 paid on borrowed money.",
    "Of the interest, 100.00 is from the US Treasury.",
    expect.stringContaining("Commissions: -1.00."),
    "Return of capital, which is not in the total: 29.00.",
    `Option premium: 2,400.00 collected, 1,900.00 paid to close, 150.00 received for hedges, ${premium}.00 net.`,
    "Realized on options that ended: -550.00, 100.00 of it by assignment. Options still open brought in 1,200.00, before their hedges.",
  ]);
  expect(accounts).toEqual(["U1|272|-19|148|-18|7|-50|340", "U2||||||300|300", "U3||||||400|400"]);
  expect(by_symbol.map((row) => Number(row.split("|").at(-1)))).toEqual([
    1000, 200, 100, 100, 80, 26, 19, -35, -150, -300,
  ]);
  expect(income.map(({ values }) => values)).toEqual([
    [0, 0, 90 - 13, -35, 0, 17, 100, 0, 0, 100 - 6, 0, 0],
    [0, 41, -24 - 19, -10, 7, 50, 100, 0, 0, -8, 0, 0],
    [200, -500, 0, 0, 0, 0, 0, 400, -550, 0, 400, 700],
  ]);
  expect([dividends_due, maturing]).toEqual([
    ["2027-01-12|U1|SHRT|2026-12-28|-21|"],
    ["2027-02-18|U1|B 02/18/27|5000|"],
  ]);
});

law("each security's result is its change in value and the cash that it brought", ({ data }) => {
  const blocks = shown(data, "performance");
  expect(blocks.by_symbol).toEqual([
    `IBKR|${-500 + 1280}|||780||`,
    `ESH7|${1000 - 400}|||600||`,
    // The call cost 200, and bought shares 500 under the market.
    "EXER|200|300||500|1|1",
    `XSP||${800 - 300}||500|1|0`,
    "BUYOUT|360|||360||",
    "MOVE|320|||320||",
    `PAYS|${140 - 7 + 2}||${90 + 17 + 29 - 19}|252||`,
    "B 12/28/26|150|||150||",
    "B 02/18/27|70|||70||",
    "ACME 5 06/01/30|60|||60||",
    "OOPS|50|||50||",
    `SHRT|${200 - 180}||-35|-15||`,
    "SPRD||-150||-150|2|1",
    // The put brought in 100, and bought shares 300 over the market.
    "LAST||-200||-200|1|0",
    "LOST|-1030|-500||-1530||",
    `DEEP|-2220|${-200 + 175 - 100}|200|-2145||`,
  ]);
  expect(blocks).toMatchObject({
    options: [
      "Options cost 175.00 USD against holding the same shares: 375.00 of losses, less 200.00 gained on assignment.",
    ],
    totals: including(
      "Down 361.00 USD from 2026-01-01 to 2026-12-31, leaving out deposits and withdrawals.",
      "Start 300,000.00, net deposits -250.00, market -675.00, income +337.00, costs -23.00, end 299,389.00.",
    ),
    results: [
      "Besides the securities: +37.00 (interest +48.00; fees -18.00; exchange rates on cash, accruals and the rest +7.00).",
      "Of 5 options closed, 2 won. A roll chain counts once.",
    ],
  });
  expect(shown(data, "performance", { symbol: "EXER,LAST" }).totals).toEqual([
    "EXER gained 500.00 USD from 2026-01-01 to 2026-12-31: shares +200.00, options +300.00, dividends 0.00.",
    "Options added 300.00 USD against holding the same shares: 200.00 of losses, less 500.00 gained on assignment.",
    "Of 1 option closed, 1 won. A roll chain counts once.",
    "LAST lost 200.00 USD from 2026-01-01 to 2026-12-31: shares 0.00, options -200.00, dividends 0.00.",
    "Options cost 200.00 USD against holding the same shares: 100.00 of gains, less 300.00 given up on assignment.",
    "Of 1 option closed, 0 won. A roll chain counts once.",
  ]);
});

law("each event is told with its direction and its amount", ({ ask }) => {
  const told = ask("activity", { period: "2026" }).events.map(({ text }) => text);
  for (const text of [
    "Assigned on 1 LAST Dec 31 20 put: bought 100 shares",
    "Exercised 1 EXER Jun 19 30 call: bought 100 shares",
    "Sold 1 ESH7 at 120, gain 1,000",
    "Rolled 1 DEEP call from Nov 20 40 to Jan 15 40 for a credit of 100, loss 200 short term",
    "Sold short 50 SHRT at 80 for 4,000",
    "Bought back 20 SHRT at 70 for 1,400, gain 200 short term",
    "Sold 100 IBKR at 45 for 4,500, loss 100 short term, adjusted for a wash sale",
    "1 XSP Feb 20 600 put settled in cash: paid 500",
    "Merger: 40 BUYOUT out, 1,200 received, gain 360",
    "Dividend on PAYS: 90, or 77 after tax",
    "Payment in lieu of a dividend on SHRT charged or reversed: 35",
    "Commission refunded on PAYS: 2",
    "Interest paid on ACME5: 24",
    "Windfall: 7 received",
    "Withdrew 700",
    "Transferred 40 MOVE in from U3, worth 1,240",
    "Transferred 1,100 out to U2",
  ])
    expect.soft(told).toContain(text);
  const cancelled = ask("activity", { from: "2026-08-11", symbol: "OOPS" }).events;
  expect(cancelled).toMatchObject([
    { type: "sell", amount: -900, text: "IBKR cancelled the sale of 10 OOPS of Aug 10" },
  ]);
});

law("the calendar has what expires, turns long term, is paid and is clear again", ({ ask }) => {
  const { events, totals } = ask("calendar");
  expect(
    events.map((one) => `${one.date.slice(5)} ${one.type} ${one.account_id} ${one.symbol.slice(0, 4)} ${one.amount}`),
  ).toEqual([
    "01-06 long_term U1 DEEP -2200",
    "01-06 long_term U1 OOPS 50",
    "01-06 long_term U1 PAYS 133",
    "01-08 expiry U2 LOST -4500",
    "01-08 ex_dividend U1 DEEP 100",
    "01-08 ex_dividend U3 DEEP 10",
    "01-12 dividend U1 SHRT -21",
    "01-14 wash_clear U1 DEEP 220",
    "01-15 expiry U1 DEEP 4000",
    "01-15 wash_clear null LOST 700",
    "01-22 expiry U3 DEEP -4800",
    "01-22 dividend U1 DEEP 100",
    "01-22 dividend U3 DEEP 10",
  ]);
  expect(events[6].text).toBe("SHRT pays a dividend of 0.7 a share on 30 shares, which the short position owes.");
  expect(totals.dividends).toBe(100 + 10 - 21);
});

law("each alert has the money at stake, and the largest comes first", ({ ask }) => {
  const alerts = ask("summary").attention.filter(({ amount }) => amount !== null);
  expect(alerts.map(({ code, account_id, amount }) => `${code} ${account_id} ${amount}`)).toEqual([
    "assigned U2 2000",
    "wash_sale_risk U1 900",
    "short_option_in_the_money U2 700",
    "short_option_expiring U2 700",
    "wash_sale U1 700",
    "wash_sale_risk U2 700",
    "short_option_losing U2 500",
    "short_option_in_the_money U3 500",
    "short_option_in_the_money U1 425",
    "wash_sale U1 300",
    "wash_sale_risk U1 180",
    "early_assignment_risk U1 50",
  ]);
});

law("wash sales are told with their accounts, days and fates", ({ data }) => {
  // A share of DEEP loses 11 at the market, and 9 if it is called away with its premium.
  expect(shown(data, "wash-sales")).toMatchObject({
    do_not_buy: ["LOST|2026-12-15|70|700|USD|2027-01-15|"],
    do_not_sell: [
      "U1|DEEP|20|220|220|USD|2026-12-14|2027-01-14|",
      "U1|DEEP|20|180|180|USD|2026-12-14|2027-01-14|DEEP Jan 15 40 call",
    ],
    puts_at_risk: ["U2|1 LOST Jan 8 45 put|700|USD|permanently disallowed|2027-01-14|"],
    pending: ["U1|DEEP Jan 15 40 call|900|USD|DEEP Jan 22 48 put|2027-01-22|U3|permanently disallowed"],
    found: [
      "2026-12-15|U1|LOST|30|300|USD|2026-12-31|U2|permanently disallowed|",
      `2026-05-04|U1|IBKR|60|300|USD|2026-05-11|U1|deferred|${60 * 44 + 300}`,
      `2026-05-04|U1|IBKR|20|100|USD|2026-05-11|U1|deferred|${20 * 44 + 100}`,
    ],
    broker_adjustments: ["2026-05-04|U1|IBKR|80|400|USD"],
    scope: including(
      "Sales of 2026-01-01 to 2026-12-31, in USD: 400.00 deferred, 300.00 permanently disallowed, and possibly 900.00 more.",
    ),
  });
});

law("what can be harvested leaves out the IRAs and what would be washed, and has the future", ({ ask }) => {
  const { totals, lots } = ask("lots");
  expect(totals.harvestable).toBe(-(200 - 120) * 11 - 400 - 180);
  const marked = lots.filter(({ symbol }) => /^(ESH7|XSP)/.test(symbol));
  expect(cells(marked, "gain", "term", "long_term_on", "wash_risk")).toEqual([
    [-400, null, null, null],
    [800, null, null, null],
  ]);
  const soon = (long_term_within) => ask("lots", { long_term_within }).lots.map(({ symbol }) => symbol);
  expect([4, 5].map(soon)).toEqual([[], ["DEEP", "OOPS", "PAYS"]]);
});

law("options and campaigns count the roll, the dividends and the open puts", ({ data }) => {
  expect(shown(data, "options")).toMatchObject({
    totals: ["Closing the short ones would cost 1,625.00 USD."],
    strategies: [`U1|covered call|1 DEEP Jan 15 40 call|600|${5500 - 600}||1|${600 - 200}|USD`],
    assignments: including(
      "U1|1 DEEP Jan 15 40 call|-100|4000|-1500|-900|USD|perhaps early, by 2027-01-07 (estimated)",
    ),
  });
  expect(shown(data, "wheel")).toMatchObject({
    open: [
      `U1|DEEP|2026-01-05|200|1 call|400|44|53|52|${-2200 + 400 - 425 + 200}|USD|`,
      `U3|DEEP|2026-12-14|20|1 put|400|44|25||${-20 - 100}|USD|`,
      "U2|LAST|2026-12-01|100||100|17|19||-200|USD|",
      `U2|LOST|2026-12-16|30|1 put|200|38|32.3333||${-30 - 500}|USD|`,
    ],
    totals: including("4 open campaigns: profit -2,875.00 USD.", "2 closed campaigns: profit -450.00 USD."),
  });
});
