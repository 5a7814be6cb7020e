import { addDays, type Day } from "../model/dates.ts";
import { cents, sum, times } from "../model/money.ts";
import { formatOptionSymbol, type UsOption } from "../model/option-symbol.ts";

/** A position as the simulated IBKR keeps it. Both its Flex service and its gateway describe the same ones. */
export interface SimulatedPosition {
  category: string;
  symbol: string;
  name: string;
  conid: number;
  quantity: number;
  price: number;
  unitCost: number;
  multiplier: number;
  exchange: string;
  hasOptions: boolean;
  option?: UsOption & { underlying: string; underlyingConid: number };
  lots?: { quantity: number; openedOn: Day }[];
}

export interface SimulatedAccount {
  id: string;
  customerType: string;
  cash: number;
  positions: SimulatedPosition[];
}

const perUnit = ({ category, multiplier }: SimulatedPosition): number => (category === "BOND" ? 0.01 : multiplier);
export const worth = (position: SimulatedPosition, price = position.price, quantity = position.quantity): number =>
  cents(times(times(quantity, price), perUnit(position))) ?? 0;
export const accountValue = ({ cash, positions }: SimulatedAccount): number =>
  sum([cash, ...positions.map((position) => worth(position))]) ?? 0;

export function stock(
  symbol: string,
  conid: number,
  quantity: number,
  price: number,
  unitCost: number,
  more?: Partial<SimulatedPosition>,
): SimulatedPosition {
  return {
    category: "STK",
    symbol,
    name: symbol,
    conid,
    quantity,
    price,
    unitCost,
    multiplier: 1,
    exchange: "NYSE",
    hasOptions: true,
    ...more,
  };
}

export function option(
  on: SimulatedPosition,
  conid: number,
  quantity: number,
  terms: Omit<UsOption, "root"> & { root?: string },
  price: number,
  unitCost: number,
): SimulatedPosition {
  const full = { root: on.symbol.replaceAll(" ", ""), ...terms, underlying: on.symbol, underlyingConid: on.conid };
  const name = `${on.symbol} ${terms.expiry} ${terms.strike} ${terms.right}`;
  return stock(formatOptionSymbol(full), conid, quantity, price, unitCost, {
    category: "OPT",
    name,
    multiplier: 100,
    exchange: "CBOE",
    hasOptions: false,
    option: full,
  });
}

/** Every figure is invented. */
export function demoHousehold(asOf: Day): SimulatedAccount[] {
  const expiry = addDays(asOf, 42);
  const lots = [
    { quantity: 150, openedOn: addDays(asOf, -700) },
    { quantity: 100, openedOn: addDays(asOf, -280) },
  ];
  const microsoft = stock("MSFT", 102, 200, 431.2, 388.5, { name: "MICROSOFT CORP", exchange: "NASDAQ" });
  const cocaCola = stock("KO", 106, 60, 68.4, 61.25, { name: "COCA-COLA CO" });
  const totalMarket = (quantity: number) =>
    stock("VTI", 105, quantity, 301.75, 244.1, { name: "VANGUARD TOTAL STOCK MKT ETF", exchange: "ARCA" });
  return [
    {
      id: "U1000001",
      customerType: "Individual",
      cash: 18250.75,
      positions: [
        stock("AAPL", 101, 250, 228.5, 181.3, { name: "APPLE INC", exchange: "NASDAQ", lots }),
        microsoft,
        option(microsoft, 201, -2, { right: "call", strike: 460, expiry }, 3.1, 5.4),
        stock("TINY", 103, 400, 12.35, 14.8, { name: "TINY WIDGETS INC", hasOptions: false }),
        stock("BRK B", 104, 45, 472.1, 401, { name: "BERKSHIRE HATHAWAY INC-CL B" }),
      ],
    },
    {
      id: "U1000002",
      customerType: "IRA-Roth New",
      cash: 9400,
      positions: [
        totalMarket(140.25),
        cocaCola,
        option(cocaCola, 202, -1, { right: "put", strike: 65, expiry }, 0.62, 1.05),
      ],
    },
    {
      id: "U1000003",
      customerType: "IRA-Traditional Rollover",
      cash: 3120.4,
      positions: [
        totalMarket(80),
        stock("PFE", 107, 320, 26.15, 31.7, { name: "PFIZER INC" }),
        stock("T 4 1/4 11/15/34", 301, 20000, 98.75, 99.2, {
          category: "BOND",
          name: "US TREASURY NOTE",
          exchange: "",
          hasOptions: false,
        }),
      ],
    },
  ];
}

/** In OCC's layout, padded with made-up roots to a believable length. */
export function directoryText(accounts: SimulatedAccount[]): string {
  const held = accounts.flatMap(({ positions }) =>
    positions.filter((position) => position.hasOptions).map(({ symbol }) => symbol.replaceAll(" ", "")),
  );
  const filler = Array.from({ length: 3500 }, (_, index) => `ZZ${index.toString(36).toUpperCase()}Q`);
  return [...held, ...filler]
    .map((root) => `${root.padEnd(6)}\t${root.padEnd(6)}\t${root} INC\tABC\tEU\t\r\n`)
    .join("");
}
