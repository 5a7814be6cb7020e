import { closeSync, openSync, writeSync } from "node:fs";

/* Generated statements with as many attributes a row as IBKR sends under Select All. */

const blank = (names) => Object.fromEntries(names.split(" ").map((name) => [name, ""]));
const tag = (name, attributes) =>
  `<${name} ${Object.entries(attributes)
    .map(([key, value]) => `${key}="${value}"`)
    .join(" ")} />\n`;
const fixed = (value, places) => Number(value.toFixed(places));

function seeded(seed) {
  let state = seed;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}

const ticker = (number) =>
  [...(number + 700).toString(26)].map((digit) => String.fromCharCode(65 + Number.parseInt(digit, 26))).join("");

/** Every fifth row is a short call on the stock before it, and every tenth stock is in euros. */
function instrument(accountId, number) {
  const isCall = number % 5 === 4;
  const own = isCall ? number - 1 : number;
  const symbol = ticker(own);
  const foreign = own % 10 === 0;
  return {
    accountId,
    ...blank("acctAlias model"),
    currency: foreign ? "EUR" : "USD",
    fxRateToBase: foreign ? 1.0843 : 1,
    assetCategory: isCall ? "OPT" : "STK",
    subCategory: isCall ? "C" : "COMMON",
    symbol: isCall ? `${symbol.padEnd(6)}390121C00150000` : symbol,
    description: isCall ? `${symbol} 21JAN39 150 C` : `${symbol} HOLDINGS &amp; CO`,
    conid: 1000000 + number,
    securityID: `US${String(own).padStart(10, "0")}`,
    securityIDType: "ISIN",
    cusip: String(own).padStart(9, "0"),
    isin: `US${String(own).padStart(10, "0")}`,
    figi: `BBG00${String(number * 7919).padStart(7, "0")}`,
    listingExchange: isCall ? "CBOE" : foreign ? "IBIS" : "NASDAQ",
    underlyingConid: isCall ? 1000000 + own : "",
    underlyingSymbol: symbol,
    ...blank("underlyingSecurityID underlyingListingExchange issuer"),
    issuerCountryCode: "US",
    multiplier: isCall ? 100 : 1,
    strike: isCall ? 150 : "",
    expiry: isCall ? "20390121" : "",
    putCall: isCall ? "C" : "",
    principalAdjustFactor: "",
  };
}

const TAIL = { ...blank("accruedInt serialNumber deliveryType commodityType"), fineness: "0.0", weight: "0.0" };

function position(base, date, random) {
  const isCall = base.assetCategory === "OPT";
  const quantity = isCall ? -1 : 100 + Math.floor(random() * 900);
  const price = fixed(isCall ? random() * 5 + 0.1 : 5 + random() * 140, 2);
  const unitCost = fixed(price * (0.6 + random() * 0.8), 9);
  const [value, cost] = [fixed(quantity * price * base.multiplier, 2), fixed(quantity * unitCost * base.multiplier, 6)];
  return {
    ...base,
    reportDate: date,
    position: quantity,
    markPrice: price,
    positionValue: value,
    openPrice: unitCost,
    costBasisPrice: unitCost,
    costBasisMoney: cost,
    percentOfNAV: fixed(random(), 2),
    fifoPnlUnrealized: fixed(value - cost, 6),
    side: isCall ? "Short" : "Long",
    levelOfDetail: "SUMMARY",
    ...blank("openDateTime holdingPeriodDateTime vestingDate code originatingOrderID originatingTransactionID"),
    ...TAIL,
  };
}

function trade(base, date, random) {
  const id = () => Math.floor(random() * 1e10);
  const [quantity, price] = [1 + Math.floor(random() * 500), fixed(random() * 300, 2)];
  const money = fixed(quantity * price, 2);
  return {
    ...base,
    tradeID: id(),
    reportDate: date,
    dateTime: `${date};1${String(id()).slice(0, 5)}`,
    tradeDate: date,
    settleDateTarget: date,
    transactionType: "ExchTrade",
    exchange: "ISLAND",
    quantity,
    tradePrice: price,
    tradeMoney: money,
    proceeds: -money,
    taxes: 0,
    ibCommission: -fixed(random(), 8),
    ibCommissionCurrency: "USD",
    netCash: -fixed(money + 1, 2),
    closePrice: fixed(price * 1.01, 2),
    openCloseIndicator: "O",
    cost: fixed(money + 1, 2),
    fifoPnlRealized: 0,
    mtmPnl: fixed(money / 100, 2),
    buySell: "BUY",
    ibOrderID: id(),
    transactionID: id(),
    ibExecID: `0000d349.${id().toString(16)}.01.01`,
    levelOfDetail: "EXECUTION",
    orderType: "LMT",
    ...blank("notes origTradeID"),
    ...TAIL,
  };
}

/** `positions` and `trades` are totals over all accounts. No two accounts hold the same instrument. */
export function writeStatement(path, { accounts, positions, trades = 0, dates, seed = 1 }) {
  const random = seeded(seed);
  const file = openSync(path, "w");
  const each = Math.round(positions / accounts);
  writeSync(
    file,
    `<FlexQueryResponse queryName="Bench" type="AF">\n<FlexStatements count="${accounts * dates.length}">\n`,
  );
  for (const date of dates.map((day) => day.replaceAll("-", ""))) {
    for (let account = 0; account < accounts; account++) {
      const accountId = `U${7000000 + account}`;
      const bases = Array.from({ length: each }, (_, index) => instrument(accountId, account * each + index));
      const rows = bases.map((base) => position(base, date, random));
      const cash = fixed(random() * 50000, 6);
      const total = fixed(
        rows.reduce((sum, row) => sum + row.positionValue * row.fxRateToBase, cash),
        6,
      );
      const cashRow = (currency) =>
        tag("CashReportCurrency", { accountId, currency, endingCash: cash, endingSettledCash: cash });
      const parts = [
        `<FlexStatement accountId="${accountId}" fromDate="${date}" toDate="${date}" period="" whenGenerated="${date};235900">\n`,
        tag("AccountInformation", { accountId, currency: "USD", name: "Bench Mark", customerType: "Individual" }),
        `<EquitySummaryInBase>\n${tag("EquitySummaryByReportDateInBase", { accountId, reportDate: date, cash, total })}</EquitySummaryInBase>\n`,
        `<CashReport>\n${cashRow("BASE_SUMMARY")}${cashRow("USD")}</CashReport>\n`,
        `<OpenPositions>\n${rows.map((row) => tag("OpenPosition", row)).join("")}</OpenPositions>\n<Trades>\n`,
      ];
      writeSync(file, parts.join(""));
      for (let index = 0; index < trades / accounts; index++)
        writeSync(file, tag("Trade", trade(bases[index % each], date, random)));
      writeSync(file, "</Trades>\n</FlexStatement>\n");
    }
  }
  writeSync(file, "</FlexStatements>\n</FlexQueryResponse>\n");
  closeSync(file);
}
