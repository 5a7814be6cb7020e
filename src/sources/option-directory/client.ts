import { send } from "../../http/client.ts";
import { statusFailure } from "../../http/errors.ts";
import type { Clock } from "../../model/clock.ts";
import { readDirectory } from "./reader.ts";

/** Takes the whole list, so that no holding is sent out. One short try: the snapshot must not wait for it. */
export async function downloadDirectory(clock: Clock, url: string): Promise<Map<string, string[]>> {
  const { status, body } = await send(clock, { service: "directory", base: url, path: "", seconds: 5, maxBytes: 20e6 });
  if (status !== 200) throw statusFailure("OCC", status, "option_directory.url");
  return readDirectory(body.toString("latin1"));
}
