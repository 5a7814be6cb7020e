/** What we read of each section: the XML attribute, and its label in the portal where `doctor` should ask for it. */
export interface Section {
  label: string;
  element: string;
  row: string;
  fields: Record<string, string | null>;
}

const PARTITION = { accountId: null, model: null };

const INSTRUMENT = {
  conid: "Conid",
  symbol: "Symbol",
  description: "Description",
  assetCategory: "Asset Class",
  subCategory: null,
  currency: "Currency",
  listingExchange: "Listing Exchange",
  multiplier: "Multiplier",
  underlyingConid: "Underlying Conid",
  underlyingSymbol: "Underlying Symbol",
  strike: "Strike",
  expiry: "Expiry",
  putCall: "Put/Call",
};

export const ACCOUNT: Section = {
  label: "Account Information",
  element: "AccountInformation",
  row: "AccountInformation",
  fields: { accountId: null, currency: "Currency", customerType: "Customer Type" },
};

export const POSITIONS: Section = {
  label: "Open Positions",
  element: "OpenPositions",
  row: "OpenPosition",
  fields: {
    ...PARTITION,
    ...INSTRUMENT,
    fxRateToBase: "FX Rate To Base",
    position: "Quantity",
    markPrice: "Mark Price",
    positionValue: "Position Value",
    costBasisMoney: "Cost Basis Money",
    levelOfDetail: "Level of Detail",
    openDateTime: "Open Date Time",
    holdingPeriodDateTime: "Holding Period Date Time",
    costBasisPrice: null,
    fifoPnlUnrealized: null,
    originatingTransactionID: null,
    percentOfNAV: null,
    reportDate: null,
    side: null,
  },
};

export const CASH: Section = {
  label: "Cash Report",
  element: "CashReport",
  row: "CashReportCurrency",
  fields: {
    ...PARTITION,
    currency: "Currency",
    endingCash: "Ending Cash",
    endingSettledCash: "Ending Settled Cash",
    levelOfDetail: null,
    toDate: null,
  },
};

export const NAV: Section = {
  label: "Net Asset Value (NAV) in Base",
  element: "EquitySummaryInBase",
  row: "EquitySummaryByReportDateInBase",
  fields: {
    ...PARTITION,
    reportDate: "Report Date",
    total: "Total",
    cash: "Cash",
    interestAccruals: "Interest Accruals",
    dividendAccruals: "Dividend Accruals",
    slbCashCollateral: null,
    slbDirectSecuritiesLent: null,
    currency: null,
  },
};

export const RATES: Section = {
  label: "Include Currency Rates",
  element: "ConversionRates",
  row: "ConversionRate",
  fields: { reportDate: null, fromCurrency: null, toCurrency: null, rate: null },
};

export const INSTRUMENTS: Section = {
  label: "Financial Instrument Information",
  element: "SecuritiesInfo",
  row: "SecurityInfo",
  fields: INSTRUMENT,
};

export const SECTIONS = [ACCOUNT, POSITIONS, CASH, NAV, RATES, INSTRUMENTS];
