import { send } from "../../http/client.ts";
import { statusFailure } from "../../http/errors.ts";
import type { Clock } from "../../model/clock.ts";
import { readDirectory } from "./reader.ts";

/**
 * Takes the whole list, so that no holding is sent out. The snapshot waits for this one try, so it is short
 * unless there is no recent copy to fall back on.
 */
export async function downloadDirectory(
  clock: Clock,
  url: string,
  { cached }: { cached: boolean },
): Promise<Map<string, string[]>> {
  const seconds = cached ? 5 : 30;
  const { status, body } = await send(clock, { service: "directory", base: url, path: "", seconds, maxBytes: 20e6 });
  if (status !== 200) throw statusFailure("OCC", status, "option_directory.url");
  return readDirectory(body.toString("latin1"));
}
