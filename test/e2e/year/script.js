import { play } from "../../../src/demo/broker.ts";
import { listedOption, listedStock, pricePath } from "../../../src/demo/market.ts";
import { keepingHolidays } from "../../../src/demo/securities.ts";
import { demoYear, TAXABLE } from "../../../src/demo/year.ts";

/* What happens in the simulated year: the demo's script, which starts in December 2026, and what the demo lacks. */

export const YEAR = { from: "2027-01-01", to: "2027-12-31" };

const closes = [
  ["2027-01-04", 52],
  ["2027-02-19", 53],
  ["2027-04-16", 41],
  ["2027-06-18", 44],
  ["2027-09-10", 38],
  [YEAR.to, 36],
];
/** Its ticker is in the simulated list of stocks that have options. */
const stock = listedStock("ZZAQ", 900, keepingHolidays(pricePath(900, closes, 0.004)));

/** An order of options on ZZAQ. Each leg is a quantity, a right and a strike. */
function order(on, expiry, ...legs) {
  const option = (right, strike) => {
    const conid = Number(`${expiry.replaceAll("-", "")}${strike}${right === "put" ? 0 : 1}`);
    const listed = listedOption(stock, conid, { right, strike, expiry });
    return { ...listed, priceOn: keepingHolidays(listed.priceOn) };
  };
  const filled = legs.map(([quantity, right, strike]) => ({ security: option(right, strike), quantity }));
  return { on, kind: "order", account: TAXABLE, legs: filled };
}

const condor = (on, expiry, sold, [a, b, c, d]) =>
  order(on, expiry, [sold, "put", a], [-sold, "put", b], [-sold, "call", c], [sold, "call", d]);

const SPREADS = [
  // This one expires, and the stock falls through both strikes of the next.
  order("2027-01-12", "2027-02-19", [-2, "put", 50], [2, "put", 45]),
  order("2027-03-23", "2027-04-16", [-1, "put", 48], [1, "put", 43]),
  condor("2027-05-25", "2027-07-16", 2, [35, 40, 48, 51]),
  condor("2027-06-29", "2027-07-16", -2, [35, 40, 48, 51]),
  // The stock ends between the strikes, so the shares are delivered and kept.
  order("2027-08-24", "2027-09-10", [-1, "put", 40], [1, "put", 35]),
];

/** The broker's books with a payment of interest, which it restates three weeks later and partly takes back in autumn. */
export function booksWith(interest) {
  const script = demoYear(YEAR.to);
  const paid = { kind: "interest", account: TAXABLE };
  const more = [
    { ...paid, on: "2027-05-31", amount: interest },
    { ...paid, on: "2027-09-15", amount: -12.34 },
  ];
  return play({ ...script, happenings: [...script.happenings, ...more, ...SPREADS] });
}
