import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { replaceEach } from "../../src/store/replace.ts";
import { temporaryFolder } from "../support/world.js";

const NAMES = Array.from({ length: 40 }, (_, index) => String(10 + index));

function filesIn(folder, replaced) {
  return NAMES.map((name) => ({
    path: join(folder, name),
    fill: (descriptor) => writeFileSync(descriptor, `file ${name}`),
    onReplaced: () => replaced.push(readFileSync(join(folder, name), "utf8")),
  }));
}

test("each of many files is in place by the time that it is reported", async () => {
  const [folder, replaced] = [temporaryFolder(), []];
  await replaceEach(folder, filesIn(folder, replaced));
  expect(readdirSync(folder).sort()).toEqual(NAMES);
  expect(replaced.sort()).toEqual(NAMES.map((name) => `file ${name}`));
});

test("a file that cannot be replaced stops the rest, is not reported, and leaves nothing half written", async () => {
  const [folder, replaced] = [temporaryFolder(), []];
  mkdirSync(join(folder, "15"));
  await expect(replaceEach(folder, filesIn(folder, replaced))).rejects.toMatchObject({ problem: { exit_code: 74 } });
  const written = readdirSync(folder).filter((name) => name !== "15");
  expect(replaced.sort()).toEqual(written.sort().map((name) => `file ${name}`));
  expect(written.slice(0, 5)).toEqual(NAMES.slice(0, 5));
  expect(written).not.toContain("49");
});
