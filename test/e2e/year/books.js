import { expect } from "vitest";
import { TAXABLE } from "../../../src/demo/year.ts";
import { about, closeOn, postingsOf, sumOf, total } from "../../laws/expected.js";
import { YEAR } from "./script.js";

export const exactly = (amount) => about(amount, 0.0051);
export const sum = (list, field) => exactly(total(list.map((one) => one[field])));
export const costOf = ({ lots }) => total(lots.map(({ cost }) => cost));
export const stockOf = (position) => (position.delivers ?? position).symbol;

/** In its own currency. A bill is priced in percent. */
export const worthOf = (position, quantity = position.quantity) =>
  quantity * position.price * (position.maturity ? 0.01 : position.multiplier);

/** Expects just these rows, in any order. They are told apart by the fields that have text in the first. */
export function expectRows(actual, expected) {
  const keys = Object.keys(expected[0]).filter((key) => typeof expected[0][key] === "string");
  const nameOf = (row) => keys.map((key) => row[key]).join();
  const sorted = (rows) => rows.toSorted((a, b) => nameOf(a).localeCompare(nameOf(b)));
  expect(sorted(actual)).toMatchObject(sorted(expected));
}

/** What several views are checked against, from the broker's books alone. */
export function factsOf(books) {
  const accounts = books.map(({ id }) => ({ id, base: "USD" }));
  const household = { books, accounts, to: YEAR.to, rate: (currency, day) => books[0].rate(currency, day) };
  const closesOn = (day) => books.map((own) => closeOn(own, day));
  const heldOn = (day) =>
    closesOn(day).flatMap(({ id, positions }) => positions.map((position) => ({ ...position, account_id: id })));
  const postings = (id) => postingsOf(household, YEAR, id ? [{ id }] : accounts);
  const [closes, held] = [closesOn(YEAR.to), heldOn(YEAR.to)];
  const ofPfizer = postings(TAXABLE).filter(({ symbol }) => symbol === "PFE");
  return {
    household,
    closesOn,
    heldOn,
    postings,
    closes,
    held,
    options: held.filter(({ option }) => option),
    each: (figures) => closes.map((close) => ({ account_id: close.id, ...figures(close) })),
    /** The Roth bought 100 shares nine days before 200 were sold at a loss. */
    washed: -sumOf(ofPfizer, "longTerm") / 2,
  };
}
