import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { errorReply } from "../../src/demo/flex-service.ts";
import { formatOptionSymbol, parseOptionSymbol } from "../../src/model/option-symbol.ts";
import { contract, lot, read, refusalOf, shares, statement } from "../support/xml.js";

const RICH = statement({
  positions: [
    shares("XYZ", 250, { description: "Société & Co" }),
    lot("XYZ", 250, "20250102;093000"),
    contract("XYZ", -1),
  ],
  nav: [{ reportDate: "20261231", total: 13400 }],
  extra: '<Trades><Trade symbol="XYZ" /></Trades>',
});

describe("dates", () => {
  const formats = ["20261231", "2026-12-31", "12/31/2026", "12/31/26", "31/12/2026", "31/12/26", "31-Dec-26"];
  const times = ["093000", "09:30:00", "093000 EDT", "09:30:00 AEST"];

  test.each(formats)("%s is read with every time format and separator", (date) => {
    for (const time of times.flatMap((text) => [";", ",", " ", "", ", ", "T"].map((separator) => separator + text))) {
      const [reading] = read(
        statement({ date, header: { whenGenerated: "whenever" }, positions: [lot("XYZ", 1, date + time)] }),
      );
      expect([reading.as_of, reading.positions[0].tax_lots[0].opened_on]).toEqual(["2026-12-31", "2026-12-31"]);
    }
  });

  test("slash dates are settled by any other date in the file, or by an option's symbol", () => {
    const asOf = (parts) => read(statement({ date: "03/04/2026", ...parts }))[0].as_of;
    expect(asOf({ extra: '<Trades><Trade tradeDate="02/27/2026" /></Trades>' })).toBe("2026-03-04");
    expect(asOf({ info: { dateOpened: "03/15/2019" } })).toBe("2026-03-04");
    expect(asOf({ header: { fromDate: "27/02/2026" } })).toBe("2026-04-03");
    expect(asOf({ positions: [{ ...contract("XYZ", 1, { expiry: "20260605" }), expiry: "05/06/2026" }] })).toBe(
      "2026-04-03",
    );
  });

  test("slash dates that nothing settles are refused, naming the setting", () => {
    expect(refusalOf(statement({ date: "03/04/2026" }))).toMatchObject({
      code: "ambiguous_date",
      fix: expect.stringContaining("Date Format"),
    });
  });
});

describe("refusals", () => {
  const withRows = (section, row, count) => statement({ extra: `<${section}>${row.repeat(count)}</${section}>` });

  test.each([
    ["CSV", '"BOF","U1","Query"\n"ClientAccountID","Symbol"', /CSV.*Format to XML/],
    ["HTML", "<!DOCTYPE html><html><body>Down</body></html>", /HTML page/],
    ["a Trade Confirmation query", RICH.replace('"AF"', '"TCF"'), /Trade Confirmation.*Activity Flex Query/],
    ["a not-ready reply", errorReply(1019), /status reply.*1019/],
    ["no Open Positions section", statement({ positions: null }), /no Open Positions.*tick Open Positions/],
    ["a quantity that is no number", statement({ positions: [shares("XYZ", "1,5")] }), /XYZ.*position="1,5"/],
    ["an empty quantity", statement({ positions: [shares("XYZ", "")] }), /position=""/],
    ["an amount that is no number", statement({ cash: "12 USD" }), /endingCash="12 USD"/],
    ["a DOCTYPE", `<!DOCTYPE x [<!ENTITY a "b">]>${RICH}`, /DOCTYPE/],
    ["a lost quote", RICH.replace('position="250"', 'position="250'), /damaged/],
    ["a lost closing tag", RICH.replace("</OpenPositions>", ""), /cut off/],
    ["a date that does not exist", statement({ date: "20260230" }), /not a date/],
    ["two statements for one account and day", statement({ cash: 1 }, { cash: 2 }), /two different statements/],
    ["too many positions", withRows("OpenPositions", "<OpenPosition/>", 500_001), /500,001 position.*limit of 500,000/],
    ["too many trades", withRows("Trades", "<Trade/>", 750_001), /750,001 rows of trades.*limit of 750,000/],
    ["UTF-16", Buffer.from(`\ufeff${RICH}`, "utf16le"), /UTF-8/],
    ["an empty file", "", /empty/],
    ["other XML", "<OFX></OFX>", /root element is "OFX"/],
  ])("%s", (_name, xml, expected) => {
    const { exit_code, message, fix } = refusalOf(xml);
    expect([exit_code, `${message} ${fix}`]).toEqual([65, expect.stringMatching(expected)]);
  });

  test("a position that has lost any one of its quotes or brackets is refused", () => {
    const [from, to] = [RICH.indexOf("<OpenPosition "), RICH.indexOf("</OpenPositions>")];
    const marks = [...RICH.matchAll(/[">]/g)].filter(({ index }) => index > from && index < to);
    expect(marks.length).toBeGreaterThan(50);
    for (const { index } of marks)
      expect(refusalOf(RICH.slice(0, index) + RICH.slice(index + 1))?.exit_code, `at ${index}`).toBe(65);
  });

  test("a statement cut at any byte is refused", () => {
    const bytes = Buffer.from(`<?xml version="1.0"?><!-- </FlexQueryResponse> -->${RICH}`);
    for (let length = 0; length < bytes.length; length++)
      expect(refusalOf(bytes.subarray(0, length))?.exit_code, `at ${length}`).toBe(65);
  });
});

describe("files as users save them", () => {
  test.each([
    ["a byte-order mark and a declaration", (xml) => `\ufeff<?xml version="1.0" encoding="UTF-8"?>\n${xml}`],
    ["CRLF", (xml) => xml.replaceAll("\n", "\r\n")],
    ["one line", (xml) => xml.replaceAll("\n", "")],
    ["an attribute a line", (xml) => xml.replace(/ (\w+=")/g, "\n\t$1")],
    ["single quotes", (xml) => xml.replaceAll('"', "'")],
    ["explicit closing tags", (xml) => xml.replace(/<(\w+)([^<]*) \/>/g, "<$1$2></$1>")],
    [
      "comments with tags in them",
      (xml) =>
        `${xml.replace("<OpenPositions>", '<!-- <OpenPositions/> --><OpenPositions><!-- <OpenPosition position="9"/> -->')}<!-- end -->`,
    ],
    ["numeric references", (xml) => xml.replaceAll("é", "&#233;").replace("&#38;", "&amp;")],
  ])("%s", (_name, save) => {
    expect(read(save(RICH))).toEqual(read(RICH));
    expect(read(RICH)[0].positions[0].description).toBe("Société & Co");
  });

  test("thousands of entities are no limit", () => {
    const positions = Array.from({ length: 1500 }, (_, index) =>
      shares(`S${index}`, 1, { conid: index + 1, description: "A & B" }),
    );
    expect(read(statement({ positions }).replaceAll("&#38;", "&amp;"))[0].positions[1499].description).toBe("A & B");
  });
});

describe("fuzzing", () => {
  test("an option symbol is read back as written, or not at all", () => {
    const near = fc.stringMatching(/^[A-Z0-9]{1,6} {0,5}\d\d[01]\d[0-3]\d[CPX]\d{7,8}$/);
    fc.assert(
      fc.property(fc.oneof(near, fc.string()), (symbol) => {
        const terms = parseOptionSymbol(symbol);
        if (terms) expect(formatOptionSymbol(terms).replaceAll(" ", "")).toBe(symbol.replaceAll(" ", ""));
      }),
      { numRuns: 1000, seed: 1 },
    );
    expect(["CHUF6 C1290", "P ODAX 20230915 15500 M", "XYZ   270231C00010000"].map(parseOptionSymbol)).toEqual([
      null,
      null,
      null,
    ]);
  });
});
