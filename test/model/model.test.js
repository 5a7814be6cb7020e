import { inspect } from "node:util";
import Big from "big.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { expectedDate, instantAt, isoInstant, liveDate, staleAfter, wallTime } from "../../src/model/dates.ts";
import { firstBy } from "../../src/model/lists.ts";
import { cents, convert, divide, sum, times } from "../../src/model/money.ts";
import { Secret, scrub } from "../../src/platform/secret.ts";

test("sums and products are exact on both sides of the bounds of integer arithmetic", () => {
  const amount = fc
    .tuple(fc.bigInt(-(10n ** 15n), 10n ** 15n), fc.nat(14), fc.nat(9))
    .map(([digits, cut, places]) => Number(`${digits / 10n ** BigInt(cut)}e-${places}`));
  const large = fc.bigInt(9n * 10n ** 13n, 10n ** 14n).map((digits) => Number(`${digits}e-6`));
  const many = fc.array(large, { minLength: 120, maxLength: 130 });
  const isSummed = (values) => sum(values) === values.reduce((all, value) => all.plus(value), Big(0)).toNumber();
  const isMultiplied = (a, b) => Object.is(times(a, b), Big(a).times(b).toNumber() + 0);
  fc.assert(fc.property(fc.array(amount), isSummed), { seed: 1, numRuns: 2000 });
  fc.assert(fc.property(many, isSummed), { seed: 1 });
  fc.assert(fc.property(amount, fc.oneof(amount, fc.integer()), isMultiplied), { seed: 1, numRuns: 5000 });
});

test("the fast paths for money agree with decimal arithmetic", () => {
  const amount = fc
    .tuple(fc.integer({ min: -1e9, max: 1e9 }), fc.nat(6))
    .map(([digits, places]) => Number(`${digits}e-${places}`));
  fc.assert(
    fc.property(amount, amount, (a, b) => {
      expect(sum([a, b])).toBe(Big(a).plus(b).toNumber() + 0);
      expect(convert(a, b)).toBe(Big(a).times(b).round(2).toNumber() + 0);
      if (b !== 0 && b !== 1) expect(divide(a, b, 6)).toBe(Big(a).div(b).round(6).toNumber() + 0);
    }),
    { seed: 1, numRuns: 5000 },
  );
  expect([cents(1.005), cents(-8459.325), cents(-0.001), sum([0.1, 0.2]), sum([1, null])]).toEqual([
    1.01,
    -8459.33,
    0,
    0.3,
    null,
  ]);
});

test("wall time agrees with Intl", () => {
  const zone = fc.constantFrom("America/New_York", "Europe/Zurich", "Asia/Kolkata", "Australia/Lord_Howe", "UTC");
  fc.assert(
    fc.property(fc.integer({ min: 1.6e12, max: 2.1e12 }), zone, (instant, timeZone) => {
      expect(wallTime(instant, timeZone)).toBe(
        new Date(instant).toLocaleString("sv-SE", { timeZone }).slice(0, 16).replace(" ", "T"),
      );
    }),
  );
});

test("a skipped time comes an hour later, and a repeated one the first time", () => {
  const at = (day, time) => isoInstant(instantAt(day, time, "America/New_York"));
  expect([at("2027-03-14", "02:30"), at("2027-03-14", "09:00"), at("2027-11-07", "01:30")]).toEqual([
    "2027-03-14T07:30:00.000Z",
    "2027-03-14T13:00:00.000Z",
    "2027-11-07T05:30:00.000Z",
  ]);
});

test("dates follow New York's weekdays", () => {
  const on = (rule, instants) => instants.map((instant) => rule(Date.parse(instant)));
  expect(on(expectedDate, ["2027-01-04T14:00Z", "2027-01-05T04:59Z", "2027-01-05T05:00Z"])).toEqual([
    "2027-01-01",
    "2027-01-01",
    "2027-01-04",
  ]);
  expect(on(liveDate, ["2027-01-04T14:29Z", "2027-01-04T14:30Z", "2027-01-09T18:00Z"])).toEqual([
    "2027-01-01",
    "2027-01-04",
    "2027-01-08",
  ]);
  expect(["2026-12-31", "2027-03-12"].map(staleAfter)).toEqual([
    "2027-01-04T17:00:00.000Z",
    "2027-03-16T16:00:00.000Z",
  ]);
});

test("a secret shows in no form, and is taken out of outside text", () => {
  const secret = new Secret("s3cret/value");
  expect(`${secret} ${JSON.stringify({ secret })} ${inspect(secret)} ${scrub("t=s3cret%2Fvalue")}`).not.toContain(
    "s3cret",
  );
  expect(scrub("path 123456789012345678901234, amount 0.123456789012345678901")).toBe(
    "path [redacted], amount 0.123456789012345678901",
  );
});

test("the first few of a list are those of a whole sort, with ties in their order", () => {
  const bySize = (a, b) => a.size - b.size;
  const law = fc.property(fc.array(fc.nat(5), { maxLength: 30 }), fc.integer({ min: 1, max: 12 }), (sizes, count) => {
    const items = sizes.map((size, index) => ({ size, index }));
    expect(firstBy(items, count, bySize)).toEqual(items.toSorted(bySize).slice(0, count));
  });
  fc.assert(law, { seed: 1 });
});
