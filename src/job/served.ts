import { statSync } from "node:fs";
import { join } from "node:path";
import { type Day, lastPossibleDay } from "../model/dates.ts";
import { type LoginKey, loginKey } from "../model/preferences.ts";
import { isOfLogin } from "../portfolio/deliveries.ts";
import { KINDS, pathOf } from "../store/files.ts";
import { dayKey } from "../store/history.ts";
import { rawFiles } from "../store/raw.ts";
import { hasFile } from "../store/read.ts";
import { untaggedDeliveries } from "../store/settings.ts";

export interface Served {
  /** The date of the newest statement that the login's present query has delivered. */
  lastOf(login: LoginKey): Day | undefined;
  /** The newest fetched statement has not reached snapshots/ or latest.json. */
  isUnpublished: boolean;
}

/** By the names in raw/ alone, since this runs at every tick of a scheduler. */
export function servedIn(folder: string, logins: LoginKey[], now: number): Served {
  const last = lastPossibleDay(now);
  const hasDay = (as_of: Day) => hasFile(folder, pathOf(KINDS.snapshot, dayKey({ as_of, source: "flex_backup" })));
  const writtenAt = (file: string) => statSync(join(folder, file), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const fetched = rawFiles(folder).filter(({ login, as_of }) => login && as_of <= last);
  const untagged = untaggedDeliveries(folder)
    .filter(({ as_of }) => as_of <= last && hasDay(as_of))
    .map(({ as_of, ...login }) => ({ as_of, login: loginKey(login) }));
  const keys = logins.map(loginKey);
  const newest = fetched.filter(({ as_of }) => as_of === fetched.at(-1)?.as_of);
  return {
    lastOf: (login) =>
      [...untagged, ...fetched].findLast((delivery) => isOfLogin(loginKey(login), keys, delivery.login))?.as_of,
    isUnpublished: newest.some(({ file, as_of }) => !hasDay(as_of) || writtenAt(file) > writtenAt(KINDS.latest.path)),
  };
}
