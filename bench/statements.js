import { activityXml } from "./simulator.js";

/* The simulated broker's statements, with as many attributes a row as IBKR sends under Select All. */

const words = (text) => text.trim().split(/\s+/);
const combined = (names, endings) => words(names).flatMap((name) => words(endings).map((ending) => name + ending));

const CONTRACT = `accountId acctAlias model currency fxRateToBase assetCategory subCategory symbol description conid
  securityID securityIDType cusip isin figi listingExchange underlyingConid underlyingSymbol underlyingSecurityID
  underlyingListingExchange issuer issuerCountryCode multiplier strike expiry putCall principalAdjustFactor`;
const COMMODITY = "serialNumber deliveryType commodityType fineness weight";
const TRADE = words(`${CONTRACT} tradeID relatedTradeID reportDate dateTime tradeDate settleDateTarget transactionType
  exchange quantity tradePrice tradeMoney proceeds taxes ibCommission ibCommissionCurrency netCash closePrice
  openCloseIndicator notes cost fifoPnlRealized mtmPnl origTradePrice origTradeDate origTradeID origOrderID
  origTransactionID buySell clearingFirmID ibOrderID transactionID ibExecID relatedTransactionID rtn brokerageOrderID
  orderReference volatilityOrderLink exchOrderId extExecID orderTime openDateTime holdingPeriodDateTime whenRealized
  whenReopened levelOfDetail changeInPrice changeInQuantity orderType traderID isAPIOrder accruedInt initialInvestment
  positionActionID ${COMMODITY}`);

const NAMES = {
  Trade: TRADE,
  Lot: TRADE,
  OpenPosition: words(`${CONTRACT} reportDate position markPrice positionValue openPrice costBasisPrice costBasisMoney
    percentOfNAV fifoPnlUnrealized side levelOfDetail openDateTime holdingPeriodDateTime vestingDate code
    originatingOrderID originatingTransactionID accruedInt ${COMMODITY}`),
  CashTransaction: words(`${CONTRACT} dateTime settleDate availableForTradingDate amount type tradeID code transactionID
    reportDate exDate clientReference actionID levelOfDetail ${COMMODITY}`),
  CashReportCurrency: combined(
    `clientFees commissions referralFee billableCommissions depositWithdrawals deposits withdrawals carbonCredits
    donations accountTransfers linkingAdjustments internalTransfers paxosTransfers excessFundSweep debitCardActivity
    billPay dividends insuredDepositInterest brokerInterest brokerFees bondInterest cashSettlingMtm realizedVm
    realizedForexVm cfdCharges netTradesSales netTradesPurchases advisorFees feesReceivables paymentInLieu
    transactionTax taxReceivables withholdingTax withholding871m withholdingCollectedTax salesTax billableSalesTax
    ipoSubscription fxTranslationGainLoss otherFees otherIncome other commissionCreditsRedemption`,
    "Sec Com Paxos MTD YTD",
  ),
  EquitySummaryByReportDateInBase: combined(
    `cash brokerCashComponent fdicInsuredBankSweepAccountCashComponent insuredBankDepositRedemptionCashComponent
    slbCashCollateral stock ipoSubscription slbDirectSecuritiesBorrowed slbDirectSecuritiesLent options bonds commodities
    notes funds dividendAccruals interestAccruals total`,
    "Long Short",
  ),
};

/** What IBKR fills in, among the attributes that the simulator leaves out. */
function fillers({ conid, assetCategory, putCall, tradeDate, dateTime, transactionID, proceeds, costBasisPrice }) {
  const cusip = assetCategory === "STK" ? conid.padStart(9, "0") : "";
  const isin = cusip && `US${cusip}5`;
  return {
    ...{ subCategory: putCall || (cusip && "COMMON"), cusip, isin, securityID: isin, securityIDType: isin && "ISIN" },
    ...{ figi: `BBG0${conid}`, issuerCountryCode: "US", openPrice: costBasisPrice, percentOfNAV: 0.42 },
    ...{ settleDateTarget: tradeDate, exchange: "ISLAND", tradeMoney: proceeds && -proceeds, mtmPnl: 0 },
    ...{ exchOrderId: "N/A", extExecID: `${transactionID}B`, orderTime: dateTime, orderType: "LMT", isAPIOrder: "N" },
    ...{ origTradePrice: 0, origOrderID: 0, changeInPrice: 0, changeInQuantity: 0, fineness: "0.0", weight: "0.0" },
  };
}

function widened(line) {
  const tag = /^<(\w+) /.exec(line)?.[1];
  if (!NAMES[tag]) return line;
  if (!NAMES[tag].includes("conid"))
    return line.replace(" />", `${NAMES[tag].map((name) => ` ${name}="0"`).join("")} />`);
  const own = {};
  for (const [, name, value] of line.matchAll(/(\w+)="([^"]*)"/g)) own[name] = value;
  const filled = fillers(own);
  return `<${tag}${NAMES[tag].map((name) => ` ${name}="${own[name] ?? filled[name] ?? ""}"`).join("")} />`;
}

/** One statement for each account and period, as one file's bytes. */
export function statementOf(household, periods, { lots = true } = {}) {
  const bodies = household.flatMap((books) =>
    periods.map((period) => {
      const lines = activityXml([books], period).split("\n").slice(2, -2);
      const kept = lots ? lines : lines.filter((line) => !line.includes('levelOfDetail="LOT"'));
      return Buffer.from(`${kept.map(widened).join("\n")}\n`);
    }),
  );
  const start = `<FlexQueryResponse queryName="Bench" type="AF">\n<FlexStatements count="${bodies.length}">\n`;
  return Buffer.concat([Buffer.from(start), ...bodies, Buffer.from("</FlexStatements>\n</FlexQueryResponse>\n")]);
}

export const byDay = (days) => days.map((day) => ({ from: day, to: day }));
export const spanning = (days) => [{ from: days[0], to: days.at(-1) }];
