import { contract, lot, shares, statement } from "./xml.js";

/*
 * Three accounts with three base currencies, on two dates. On the second a euro is 1.25 dollars and a Canadian dollar
 * is 0.80, so that each figure can be worked out on paper. On the first, a euro is 1.20.
 */

const rates = (base, others) =>
  Object.entries(others).map(([fromCurrency, rate]) => ({ fromCurrency, toCurrency: base, rate }));
const priced = (markPrice, costBasisPrice, more) => ({ markPrice, costBasisPrice, ...more });
const cashRows = (total, parts) =>
  Object.entries({ BASE_SUMMARY: total, ...parts }).map(([currency, endingCash]) => ({ currency, endingCash }));

function accountsOn(date, euro, isLater) {
  const inEuros = { currency: "EUR", listingExchange: "IBIS" };
  const apple = priced(isLater ? 200 : 190, 150);
  const put = (strike, price, cost, more) => ({ right: "P", strike, expiry: "20200320", ...priced(price, cost, more) });
  return [
    {
      id: "U1",
      date,
      rates: rates("USD", { EUR: euro, CAD: 0.8 }),
      cashRows: cashRows(10000 + 800 * euro, { USD: 10000, EUR: 800 }),
      positions: [
        shares("AAPL", 300, apple),
        lot("AAPL", 200, "20180305", { ...apple, costBasisPrice: 140 }),
        lot("AAPL", 100, "20190710", { ...apple, costBasisPrice: 170 }),
        contract("AAPL", -1, { strike: 220, expiry: "20200320", ...priced(3, 5) }),
        shares("SAP", 40, priced(100, 120, { ...inEuros, fxRateToBase: euro })),
        shares("912797AA1", 5000, priced(99, 98, { assetCategory: "BILL", description: "B 06/25/20" })),
      ],
    },
    {
      id: "U2",
      date,
      type: "IRA-Roth New",
      base: "EUR",
      cash: 20000,
      rates: rates("EUR", { USD: isLater ? 0.8 : 1 / 1.2 }),
      positions: [
        shares("SAP", 60, priced(100, 80, inEuros)),
        contract("SAP", -1, put(90, 2, 3, { ...inEuros, listingExchange: "EUREX" })),
      ],
    },
    {
      id: "U3",
      date,
      type: "IRA-Traditional New",
      base: "CAD",
      rates: rates("CAD", { USD: 1.25 }),
      cashRows: cashRows(isLater ? 10000 : 16250, { CAD: 2500, USD: isLater ? 6000 : 11000 }),
      positions: [
        shares("PFE", isLater ? 200 : 40, priced(30, 40, { fxRateToBase: 1.25 })),
        contract("KO", -1, put(50, 1, 1.5, { fxRateToBase: 1.25 })),
      ],
    },
  ];
}

export const [EARLIER, LATER] = [accountsOn("20200102", 1.2, false), accountsOn("20200103", 1.25, true)];
export const STATEMENTS = [statement(...EARLIER), statement(...LATER)];
export const CONFIG = { currency: "USD", accounts: { U1: { alias: "joint" }, U2: { alias: "roth" } } };
