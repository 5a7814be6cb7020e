import { expect, test } from "vitest";
import { downloadDirectory } from "../src/sources/option-directory/client.ts";
import { world } from "./support/world.js";

test("a list that takes eight seconds is waited for only when there is no copy", async () => {
  const w = await world();
  const timers = [];
  const deadline = (milliseconds, expire) => {
    timers.push({ milliseconds, expire });
    return () => timers.pop();
  };
  w.intercept = () => {
    for (const { milliseconds, expire } of timers) if (milliseconds <= 8000) expire();
  };
  const download = (cached) => downloadDirectory({ ...w.clock, deadline }, `${w.flex.url}/directory`, { cached });
  expect((await download(false)).get("AAPL")).toEqual(["AAPL"]);
  await expect(download(true)).rejects.toThrow("within 5 s");
});
