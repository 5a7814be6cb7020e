import { expect, test } from "vitest";
import RELEASED from "../fixtures/csv-columns-0.2.0.json" with { type: "json" };
import { demoAt } from "../support/demo.js";
import { cli, stoppedClock, temporaryFolder } from "../support/world.js";

const NOW = "2027-01-04T16:00:00Z";

test("every column of CSV that 0.2.0 gave for its demo keeps its place", async () => {
  const cwd = temporaryFolder();
  await demoAt(NOW, { cwd });
  const starts = Object.entries(RELEASED).map(async ([question, released]) => {
    const { stdout } = await cli(cwd, ["show", ...question.split(" "), "--csv", "--demo"], { env: stoppedClock(NOW) });
    return [question, stdout.split("\r\n")[0].split(",", released.split(",").length).join()];
  });
  expect(Object.fromEntries(await Promise.all(starts))).toEqual(RELEASED);
});
