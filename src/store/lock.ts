import { existsSync, readdirSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { MINUTE } from "../model/time.ts";
import type { Clock } from "../platform/clock.ts";
import { EXIT, Failure, systemCode } from "../platform/errors.ts";
import { FOLDERS } from "./files.ts";
import { writing } from "./replace.ts";

export interface Lock {
  /** Throws if the lock was taken away, as can happen while a laptop sleeps. */
  confirm(): void;
  release(): void;
}

/** This timeout frees a lock left by another machine, or one whose process id was reused after a reboot. */
const ABANDONED_AFTER = 10 * MINUTE;
const HOST = encodeURIComponent(hostname());
const CLAIM = /^(\d+)\.[\da-z]*0\.(.*)$/;
const heldHere = new Set<string>();

const locked = (folder: string) =>
  new Failure(
    EXIT.later,
    "locked",
    `Another run is using ${folder}.`,
    "Wait for it to finish. The lock of a killed run clears by itself.",
  );

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return systemCode(error) === "EPERM";
  }
}

function isLive(path: string, name: string): boolean {
  const [, pid, host] = CLAIM.exec(name) ?? [];
  const renewed = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  // File times come from the system clock, so this does not use the run's `Clock`.
  if (Date.now() - renewed > ABANDONED_AFTER) return false;
  // In a container every run has the same process id.
  return host !== HOST || (Number(pid) === process.pid ? heldHere.has(path) : isRunning(Number(pid)));
}

/**
 * Each run writes its own claim file in the lock folder, and holds the lock if it then finds no other live claim.
 * Clearing a dead run's claim can therefore never remove a live one, which a single shared lock file cannot guarantee.
 */
export async function lockFolder(folder: string, clock: Clock): Promise<Lock> {
  const claims = join(folder, FOLDERS.lock);
  const own = join(claims, `${process.pid}.${Math.random().toString(36).slice(2)}0.${HOST}`);
  const withdraw = () => {
    heldHere.delete(own);
    rmSync(own, { force: true });
  };
  const claim = () => {
    writeFileSync(own, "", { mode: 0o600 });
    heldHere.add(own);
    const others = readdirSync(claims)
      .map((name) => ({ name, path: join(claims, name) }))
      .filter(({ path, name }) => path !== own && CLAIM.test(name));
    const dead = others.filter(({ path, name }) => !isLive(path, name));
    for (const { path } of dead) rmSync(path, { force: true });
    return dead.length === others.length;
  };
  // Two runs that start together see each other and both withdraw; a random pause lets one of them through.
  for (let tries = 1; !writing(claims, claim); tries++) {
    withdraw();
    if (tries === 4) throw locked(folder);
    await clock.sleep(Math.ceil(Math.random() * 20));
  }
  const renewal = setInterval(() => existsSync(own) && utimesSync(own, new Date(), new Date()), MINUTE).unref();
  return {
    confirm() {
      if (!existsSync(own)) throw locked(folder);
    },
    release() {
      clearInterval(renewal);
      withdraw();
    },
  };
}
