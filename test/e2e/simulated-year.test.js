import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { activityXml } from "../../src/demo/activity-statement.ts";
import { errorReply } from "../../src/demo/flex-service.ts";
import { TRADITIONAL } from "../../src/demo/year.ts";
import { isDue } from "../../src/job/plan.ts";
import { rebuild } from "../../src/job/rebuild.ts";
import { runOnce } from "../../src/job/run.ts";
import { addDays, expectedDate, newYorkDay, wallTime, weekdayBefore } from "../../src/model/dates.ts";
import { groupBy } from "../../src/model/lists.ts";
import { HOUR } from "../../src/model/time.ts";
import { VIEWS } from "../../src/views/list.ts";
import { ask } from "../support/ask.js";
import { withNewId } from "../support/flaws.js";
import { OTHER_TOKEN, TOKEN, world } from "../support/world.js";
import { factsOf } from "./year/books.js";
import { HELD } from "./year/held.js";
import { PAST } from "./year/past.js";
import { booksWith, YEAR } from "./year/script.js";

// No power is cut here, and waiting for the disk would take a quarter of the time.
vi.mock("node:fs", async (original) => ({ ...(await original()), fsyncSync() {}, fsync: (_, done) => done(null) }));
// The page would take another quarter, and no figure is read from it, so only every tenth one is drawn.
vi.mock("../../src/report/page.ts", async (original) => {
  const real = await original();
  let [given, page] = [0, ""];
  function renderPage(data) {
    if (given % 10 === 0) page = real.renderPage(data);
    given++;
    return page;
  }
  return { ...real, renderPage };
});

/** Until then the query's period is one day, so the ledger starts after the first purchases. */
const WIDENED_ON = "2027-02-01";
const OUTAGES = [
  ["2027-02-02T08", "2027-02-02T10:30"],
  ["2027-04-06T05", "2027-04-08T07"],
  ["2027-09-07T00", "2027-09-28T00"],
  ["2027-10-12T00", "2027-10-13T09:30"],
];
const SLEEPS = [
  ["2027-03-12T18", "2027-03-15T13"],
  ["2027-07-02T12", "2027-07-08T20"],
  ["2027-11-05T08", "2027-11-06T11"],
];
const LOCK_OUT = ["2027-05-11T08", "2027-05-11T22"];
const EXPIRED = ["2027-08-17T00", "2027-08-19T15"];
const CORRECTED_ON = "2027-06-21";
/** For longer than a statement's 30 days, one IRA is not delivered. */
const VANISHED = ["2027-08-24T00", "2027-10-05T00"];
/** From then on, the dividends of early October have new ids. */
const RENUMBERED_ON = "2027-10-19";

const OF_THE_YEAR = ["activity", "performance", "income", "gains", "taxes", "wash-sales"];
const QUESTIONS = {
  ...Object.fromEntries(OF_THE_YEAR.map((name) => [name, { period: "2027" }])),
  preview: { trade: "sell 200 AAPL at 230" },
};

const newYork = (instant) => wallTime(instant, "America/New_York");
const during = (time, ...spans) => spans.some(([from, to]) => time >= from && time < to);
const renumbered = (xml) => xml.replace(/^<CashTransaction .* reportDate="2027100.* type="Dividends".*$/gm, withNewId);

/** Calls `run --if-due` every half hour. Gives the dates that IBKR could have served at some call. */
async function liveUntil(w, end) {
  const [job, servable] = [w.job(), []];
  for (let tick = w.clock.now(); tick <= Date.parse(end); tick += HOUR / 2) {
    w.clock.set(tick);
    const [time, day] = [newYork(tick), newYorkDay(tick)];
    if (time === `${EXPIRED[1]}:00`) w.write("flex.token", OTHER_TOKEN);
    if (during(time, ...SLEEPS)) continue;
    const workingHours = weekdayBefore(addDays(day, 1)) === day && time.slice(11) >= "09:00";
    // The rest after a lock-out outlasts that day.
    if (workingHours && !LOCK_OUT[0].startsWith(day) && !during(time, ...OUTAGES, EXPIRED))
      servable.push(expectedDate(tick));
    if (isDue(job.config, tick, {})) await runOnce(job, { ifDue: true });
  }
  return servable;
}

function expectLimitsKept(w) {
  const calls = w.flex.calls.filter(({ url }) => url.searchParams.has("t"));
  for (const [index, { at }] of calls.entries()) {
    expect(at - (calls[index - 1]?.at ?? 0)).toBeGreaterThanOrEqual(1000);
    expect(at - (calls[index - 10]?.at ?? 0)).toBeGreaterThanOrEqual(60_000);
  }
  const attempts = w.steps("SendRequest").filter(({ at }, index, all) => at - (all[index - 1]?.at ?? 0) > 60_000);
  expect(attempts.map(({ at }) => newYork(at).slice(5))).toEqual(
    expect.arrayContaining(["03-16T09:00", "11-09T09:00", "08-19T15:00"]),
  );
  expect(Math.max(...[...groupBy(attempts, ({ at }) => newYorkDay(at)).values()].map(({ length }) => length))).toBe(3);
  expect(Math.min(...attempts.slice(1).map(({ at }, index) => at - attempts[index].at))).toBeGreaterThanOrEqual(HOUR);
  expect(calls.filter(({ at }) => during(newYork(at), [LOCK_OUT[0], "2027-05-12T05:00"]))).toHaveLength(1);
  expect(calls.filter(({ at }) => during(newYork(at), EXPIRED))).toHaveLength(1);
  expect(calls.filter(({ url }) => url.searchParams.has("fd"))).toEqual([]);
}

function expectEveryRow(data, household) {
  const { accounts, entries } = data.journal();
  const [trades, cash] = ["fill", "payment"].map((row) => entries().filter((entry) => entry[row]));
  const values = accounts.flatMap((account) => account.values);
  const closes = household.flatMap((books) => books.closes).filter(({ day }) => day >= YEAR.from);
  const written = (tag) => closes.flatMap(({ rows }) => rows).filter(({ xml }) => xml.startsWith(`<${tag} `));
  expect([trades.length, cash.length]).toEqual([written("Trade").length, written("CashTransaction").length]);
  const inYear = (rows) => rows.filter(([, day]) => day >= YEAR.from).sort();
  expect(inYear(values.map((row) => [row.account_id, row.date, row.net_liquidation]))).toEqual(
    inYear(closes.map(({ id, day, value }) => [id, day, value])),
  );
}

test("a year of outages, a short first statement, restated rows and a vanishing account ends with the broker's books", {
  timeout: 300_000,
}, async () => {
  const w = await world({
    at: "2027-01-04T14:00Z",
    notReady: 1,
    flex: { logins: [{ query_id: "111", token_file: "flex.token" }] },
  });
  const [mistaken, corrected] = [booksWith(950), booksWith(95)];
  w.write("flex.token", TOKEN);
  w.intercept = ({ at }) =>
    during(newYork(at), ...OUTAGES) ? [503, ""] : during(newYork(at), LOCK_OUT) ? errorReply(1025) : undefined;
  w.statement = (token, _query, period) => {
    const [now, to] = [newYork(w.clock.now()), expectedDate(w.clock.now())];
    if (token === TOKEN && now >= EXPIRED[0]) return 1012;
    const books = now < CORRECTED_ON ? mistaken : corrected;
    const delivered = books.filter(({ id }) => id !== TRADITIONAL || !during(now, VANISHED));
    const xml = activityXml(delivered, period ?? { from: now < WIDENED_ON ? to : addDays(to, -29), to });
    return now < RENUMBERED_ON ? xml : renumbered(xml);
  };

  const untilSummer = await liveUntil(w, "2027-06-20T00:00Z");
  expect(w.json("ledger/2027.json").statements[0]).toMatchObject({ from: YEAR.from, to: YEAR.from });
  expect(ask(w.reader(), "activity", { period: "2027-05" }).events.map(({ amount }) => amount)).toContain(950);
  const untilAutumn = await liveUntil(w, "2027-10-05T00:00Z");
  expect(ask(w.reader(), "income")).toMatchObject({ complete: false, covered: false });
  const servable = new Set([...untilSummer, ...untilAutumn, ...(await liveUntil(w, "2028-01-04T00:00Z"))]);
  const stored = readdirSync(join(w.data, "snapshots")).map((name) => name.slice(0, 10));
  expect([servable.size, [...servable].filter((day) => !stored.includes(day))]).toEqual([236, []]);
  expectLimitsKept(w);
  expect(w.logged.filter((line) => line.includes("latest.html"))).toEqual([]);
  // The ledger has a renumbered dividend under both ids, and every figure below must count it once.
  const { cash } = w.json("ledger/2027.json");
  expect(cash.filter(({ id }) => cash.some((other) => other.id === `9${id}`))).not.toEqual([]);

  // The account is back, but no later statement reached its first missing days. The answer says how to fetch them.
  const { gaps } = ask(w.reader(), "income", { period: "2027" });
  expect(gaps).toMatchObject([{ account_id: TRADITIONAL, from: "2027-08-23", to: "2027-09-03" }]);
  const [, from, to] = /run --from (\S+) --to ([\d-]+)/.exec(gaps[0].fix);
  expect((await w.run({ from, to })).exit_code).toBe(0);
  expectEveryRow(w.reader(), corrected);

  const answers = (data) => VIEWS.map(({ name }) => [name, ask(data, name, QUESTIONS[name] ?? {})]);
  const [before, facts] = [answers(w.reader()), factsOf(corrected)];
  for (const [name, answer] of before) {
    expect(answer, name).toMatchObject({ as_of: YEAR.to, stale: false, complete: true });
    (HELD[name] ?? PAST[name])(answer, facts);
  }

  for (const name of ["ledger", "state/requests.json", "history.json", "latest.json"])
    rmSync(join(w.data, name), { recursive: true });
  await rebuild(w.job());
  expect(answers(w.reader())).toEqual(before);
});
