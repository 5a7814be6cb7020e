import { mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { renderToString } from "preact-render-to-string";
import { describe, expect, test } from "vitest";
import { activityXml } from "../../src/demo/activity-statement.ts";
import { errorReply } from "../../src/demo/flex-service.ts";
import { addDays } from "../../src/model/dates.ts";
import { horizontalBars } from "../../src/render/html/bars.ts";
import { chart } from "../../src/render/html/chart.ts";
import { renderPage } from "../../src/report/page.ts";
import { CROWDED, crowdedBooks, crowdedXml, demoAt } from "../support/demo.js";
import { always, storedText, world } from "../support/world.js";
import { contract, shares, statement } from "../support/xml.js";

const all = (html, pattern) => [...html.matchAll(pattern)].map(([, found]) => found);
const textOf = (html) => html.replace(/<(style|script)>.*?<\/\1>|<[^>]*>/gs, "").replaceAll("&amp;", "&");
const titles = (html) => all(html, /<h2>([^<]*)/g);
const figures = (html) =>
  Object.fromEntries(
    [...html.matchAll(/<dt>([^<]*)<\/dt><dd[^>]*>([^<]*)/g)].map(([, label, value]) => [label, value]),
  );

async function imported(xml, settings) {
  const home = await world(settings);
  await home.import(xml);
  return home;
}

test("the demo's page has every section, in order", async () => {
  expect(titles(renderPage(await demoAt("2027-01-05T14:00:00Z"))).join("; ")).toBe(
    "Needs attention; This week; Value and return; Results by holding; Income; Realized gains; Options; Cash after puts; Covered-call candidates; Campaigns; Wash sales; Allocation; Holdings; Recent events; Method",
  );
});

test("the large figures are those of the chosen account and period", async () => {
  const data = (await imported(crowdedXml(["ABC"], 2))).reader();
  // 25,000 was put in. 400 shares fell by 10, two orders cost 1 each, and a dividend of 100 is due.
  expect(figures(renderPage(data, { period: "2026-12", account: "U2" }))).toMatchObject({
    "Value on Dec 31, 2026": "21,098.00",
    "This period": "−15.61%",
    "Short term": "−2,001.50",
  });
  expect(Object.keys(figures(renderPage(data, { period: "2026" }))).join()).not.toMatch(/Last day|Year to date/);
  expect(renderPage(data, { period: "2026" })).not.toMatch(/This week|Dividends due/);
  expect(figures(renderPage(data))).toMatchObject({ Value: "42,192.00", "Last day": "−0.01%" });
});

test("one day with no ledger has its value and holdings, no empty chart, and says what would bring more", async () => {
  const home = await world();
  await home.run();
  const html = readFileSync(join(home.data, "latest.html"), "utf8");
  expect(titles(html).slice(1)).toEqual([
    "This week",
    "Value",
    "Options",
    "Cash after puts",
    "Covered-call candidates",
    "Allocation",
    "Holdings",
    "Method",
  ]);
  expect(html).toContain("no statement has the activity sections");
  expect(html).not.toMatch(/<svg|"banner"|NaN|undefined/);
  await home.clock.sleep(5 * 86_400_000);
  expect(renderPage(home.reader())).toMatch(/"banner" role="alert"><strong>STALE<.*Do not act on it as current/s);
});

test("a ledger with no positions has its returns and events, and says why there are no holdings", async () => {
  const xml = activityXml(crowdedBooks(["ABC"]), CROWDED).replace(/<OpenPositions>.*<\/OpenPositions>/s, "");
  const html = renderPage((await imported(xml)).reader());
  expect(figures(html)).toMatchObject({ "Value on Jan 4, 2027": "21,096.00" });
  expect(html).toContain("no statement has Open Positions");
  expect(titles(html)).toContain("Recent events");
  expect(titles(html)[0]).toBe("Needs attention");
  expect(html).toContain("Options, cover and cash were not checked");
});

test("the page of a past period starts with that period, and dates today's warnings", async () => {
  const xml = activityXml(crowdedBooks(["ABC"]), CROWDED).replace(/<OpenPositions>.*<\/OpenPositions>/s, "");
  const html = renderPage((await imported(xml)).reader(), { period: "2026-12" });
  expect(titles(html)[0]).toBe("Value and return");
  expect(textOf(html)).toMatch(/Needs attention ?as of Jan 4, 2027, after this period/);
});

test("missing days break the line, leave the return unknown, and are named", async () => {
  const xml = activityXml(crowdedBooks(["ABC"]), { ...CROWDED, to: "2026-12-11" }, { ...CROWDED, from: "2026-12-23" });
  const html = renderPage((await imported(xml)).reader());
  expect(all(html, /class="stroke track0" d="([^"]*)"/g)[0].match(/M/g)).toHaveLength(2);
  expect(figures(html)["This period"]).toBe("unknown");
  expect(textOf(html)).toContain("run --from 2026-12-14");
});

test("a ledger that starts in December does not call its return the year's", async () => {
  const xml = activityXml(crowdedBooks(["ABC"]), { from: "2026-12-14", to: "2026-12-31" });
  const labels = Object.keys(figures(renderPage((await imported(xml)).reader())));
  expect(labels.slice(0, 3)).toEqual(["Value", "Last day", "Since Dec 14, 2026"]);
});

test("a large portfolio with long names stays under 500 KB, and says what it left out", async () => {
  const names = Array.from({ length: 70 }, (_, index) => `${index}${'"&'.repeat(60)}`);
  const accounts = Object.fromEntries([1, 2, 3].map((id) => [`U${id}`, { alias: `${id}${"&".repeat(30)}` }]));
  const html = renderPage((await imported(crowdedXml(names, 3), { accounts })).reader());
  expect(Buffer.byteLength(html)).toBeLessThan(500_000);
  const holdings = /id="holdings">(.*?)<\/section>/s.exec(html)[1];
  expect(all(holdings, /(<tr>)<td/g).length + Number(/(\d+) more rows left out/.exec(holdings)[1])).toBe(420);
});

describe("a chart", () => {
  const drawn = (shape, dates, ...lines) =>
    renderToString(
      chart({
        name: "x",
        title: "X",
        format: "money",
        shape,
        dates,
        lines: lines.map((values) => ({ label: "A", values })),
      }),
    );

  test("of decades is small, and keeps a single day's spike and gap", () => {
    const dates = Array.from({ length: 10_000 }, (_, index) => addDays("2000-01-01", index));
    const svg = drawn(
      "line",
      dates,
      dates.map((_, index) => (index === 5003 ? 100 : index === 7010 ? null : 0)),
    );
    const [path] = all(svg, /track0" d="([^"]*)"/g);
    expect([path.length < 20_000, path.includes("L50.04,0L"), path.match(/M/g).length]).toEqual([true, true, 2]);
  });

  test("breaks at a weekday that has no date, not at a weekend, and shows a lone day as a dot", () => {
    const svg = drawn("line", ["2026-01-02", "2026-01-05", "2026-01-12"], [0, 50, 100]);
    expect(all(svg, /"stroke[^>]* d="([^"]*)"/g)).toEqual(["M0,100L30,50M100,0Z", "M100,0Z"]);
  });

  test("piles gains up and losses down, and marks an unknown month", () => {
    const svg = drawn("bars", ["2026-01", "2026-02", "2026-03"], [100, null, 100], [200, null, -100]);
    expect(all(svg, /<rect[^>]* (y="[^"]*" height="[^"]*")/g).map((box) => box.match(/[\d.]+/g).map(Number))).toEqual([
      [50, 25],
      [0, 50],
      [50, 25],
      [75, 25],
    ]);
    expect(svg).toContain(">?<");
  });

  test("marks a month of which one part is unknown, and keeps each series' colour", () => {
    const svg = drawn("bars", ["2026-01", "2026-02"], [0, 0], [null, null], [100, 50]);
    expect([all(svg, /<rect class="(\w+)"/g), all(svg, />(\?)</g)]).toEqual([
      ["track2", "track2"],
      ["?", "?"],
    ]);
    expect(svg).toContain("A: unknown");
  });

  test("says that a line is unknown when only its start is known, and takes no holiday for a gap", () => {
    const days = ["2026-07-01", "2026-07-02", "2026-07-03", "2026-07-06"];
    expect(textOf(drawn("line", days, [0, null, null, null]))).toBe("X: unknown for these days, so not drawn.");
    expect(drawn("line", days, [1, 2, null, 3])).not.toContain("Gaps");
  });
});

test("report writes only the file that it names, for its owner alone", async () => {
  const home = await imported(crowdedXml(["ABC"]));
  const latest = readFileSync(join(home.data, "latest.html"), "utf8");
  mkdirSync(join(home.folder, "out"));
  home.write("out/page.html", "old");
  symlinkSync(home.write("kept.txt", "kept"), join(home.folder, "out/link.html"));
  const [usual, named, ...refused] = await Promise.all(
    [
      "--json",
      "--out out/page.html --period 2026-12",
      "--out out/link.html",
      "--out out",
      "--period soon",
      "--account nobody",
      "--out no/page.html",
    ].map((flags) => home.cli(["report", ...flags.split(" ")])),
  );
  expect(JSON.parse(usual.stdout)).toEqual({ file: join(home.data, "report.html") });
  expect([named, ...refused].map(({ code }) => code)).toEqual([0, 64, 64, 64, 64, 74]);
  const read = (name) => readFileSync(join(home.folder, name), "utf8");
  expect(textOf(read("out/page.html"))).toContain("Dec 1, 2026 to Dec 31, 2026");
  expect(statSync(join(home.folder, "out/page.html")).mode & 0o777).toBe(0o600);
  expect([readdirSync(join(home.folder, "out")), read("kept.txt"), read("data/latest.html")]).toEqual([
    ["link.html", "page.html"],
    "kept",
    latest,
  ]);
});

test("report refuses every path that the data folder owns, under any name", async () => {
  const home = await imported(crowdedXml(["ABC"]));
  const before = storedText(home.data);
  symlinkSync(home.data, join(home.folder, "alias"));
  for (const out of ["data/latest.json", "data/LATEST.md", "alias/status.json", "data/raw/../ledger/2031.json"]) {
    const { code, stderr } = await home.cli(["report", "--out", out]);
    expect([code, stderr]).toEqual([64, expect.stringContaining("belongs to the data folder")]);
  }
  expect(storedText(home.data)).toBe(before);
  expect((await home.cli(["report", "--out", "data/2026.html"])).code).toBe(0);
});

describe("the page and the brief", () => {
  const both = (home) => [
    textOf(readFileSync(join(home.data, "latest.html"), "utf8")),
    readFileSync(join(home.data, "latest.md"), "utf8"),
  ];

  test("count what they leave out by severity", async () => {
    const naked = Array.from({ length: 20 }, (_, index) =>
      contract(`S${String.fromCharCode(65 + index)}`, -1, { expiry: "20270618" }),
    );
    const [page, brief] = both(await imported(statement({ positions: naked })));
    expect(page).toContain("Left out: 5 critical notices");
    expect(brief).toContain("Left out: 12 critical notices");
  });

  test("say which days their sums are of, when the ledger starts within the year", async () => {
    const xml = activityXml(crowdedBooks(["ABC"]), { from: "2026-12-14", to: "2026-12-31" });
    for (const text of both(await imported(xml))) {
      expect(text).toMatch(/Year to date \(partial\)\|?2026-12-14\|?2026-12-31/);
      expect(text).toContain("Some sums are partial");
      expect(text).not.toContain("Complete");
    }
  });

  test("say that wash sales are unknown without Trades", async () => {
    for (const text of both(await imported(crowdedXml(["ABC"]).replace(/<Trades>.*?<\/Trades>|<Trades ?\/>/gs, ""))))
      expect(text).toContain("there may be wash sales that are not known");
  });

  test("mark every amount that is not in the household's currency", async () => {
    const positions = [shares("ABC", 100), contract("ABC", -1, { strike: 55 })];
    const xml = statement({ base: "CHF", positions: positions.map((row) => ({ ...row, fxRateToBase: 0.8 })) });
    const [page, brief] = both(await imported(xml));
    expect(page).toContain("Amounts are in CHF unless marked");
    expect(page).toContain("+5,500.00 USD");
    expect(brief).toMatch(/\|short 1 ABC[^\n]*\d USD\|\n/);
  });
});

test("a calendar year has the tax section with every row of Form 8949, and no other period has it", async () => {
  const names = Array.from({ length: 45 }, (_, index) => `S${index}`);
  const data = (await imported(crowdedXml(names))).reader();
  const [section] = all(renderPage(data, { period: "2026" }), /id="taxes"(.*?)<\/section>/gs);
  expect(textOf(section)).toContain("US tax year 2026, in USD, not final");
  expect(textOf(section)).not.toContain("left out");
  const [form] = all(section, /class="block form_8949"(.*?)<\/table>/gs);
  expect(new Set(textOf(form).match(/S\d+?(?=2026)/g)).size).toBe(45);
  for (const period of [undefined, "2026-12"]) expect(titles(renderPage(data, { period }))).not.toContain("Taxes");
});

test("after a refused token, the page and the brief lead with the fix and are not called complete", async () => {
  const home = await world();
  await home.run();
  await home.clock.sleep(86_400_000);
  home.intercept = always("/SendRequest", errorReply(1012));
  const { error } = await home.run();
  const [page, brief] = ["latest.html", "latest.md"].map((name) => readFileSync(join(home.data, name), "utf8"));
  expect(textOf(all(page, /class="banner"[^>]*>(.*?)<\/p>/g)[0])).toContain(error.fix.replaceAll("`", ""));
  expect(brief.split("\n")[1].replaceAll("\\", "")).toContain(error.fix);
  for (const text of [textOf(page), brief]) expect(text).not.toMatch(/Complete|Nothing needs attention/);
});

test("a holding's bar has its gains right of zero and its losses left, and none is drawn from an unknown part", () => {
  const rows = [
    { label: "A", total: 200, values: [100, 200, -100] },
    { label: "B", total: null, values: [50, null, 0] },
  ];
  const html = renderToString(horizontalBars({ name: "x", title: "X", parts: ["D", "S", "O"], rows }));
  expect(
    all(html, /<rect class="(track. ?" x="[^"]*" width="[^"]*)/g).map((box) => box.match(/[\d.]+/g).map(Number)),
  ).toEqual([
    [0, 25, 25],
    [1, 50, 50],
    [2, 0, 25],
  ]);
  expect(textOf(html)).toContain("BS: unknown");
});

test("the demo's page says what options added, and draws the holdings and the benchmark", async () => {
  const html = renderPage(await demoAt("2027-01-05T14:00:00Z"));
  expect(textOf(html)).toMatch(/Options (added|cost) [\d,.]+ USD against holding the same shares/);
  expect(all(html, /<figure class="\w+ (\w+)"/g).sort()).toEqual([
    "benchmark",
    "by_symbol",
    "drawdown",
    "income",
    "value",
  ]);
});

test("a page of the user's data cannot replace a file of the demo, nor the reverse", async () => {
  const w = await world();
  await w.import(statement({}));
  mkdirSync(join(w.data, "demo"));
  for (const flags of [
    ["--out", "data/demo/latest.json"],
    ["--demo", "--out", "data/latest.json"],
  ])
    expect(await w.cli(["report", ...flags])).toMatchObject({
      code: 64,
      stderr: expect.stringContaining("belongs to"),
    });
});

test("cash after puts is called unknown without a Cash Report", async () => {
  const w = await world();
  await w.import(statement({ cashRows: null }));
  expect(readFileSync(join(w.data, "latest.html"), "utf8")).toContain("no statement has cash by currency");
});
