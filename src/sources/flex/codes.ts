import { HOUR, MINUTE } from "../../model/time.ts";
import { EXIT, Failure, quoted } from "../../platform/errors.ts";
import { MAX_COOLDOWN } from "../../platform/usage.ts";
import { textsIn } from "./xml.ts";

export interface CodeRow {
  /** `poll` means poll again after GetStatement, and try later after SendRequest. */
  action: "poll" | "later" | "stop";
  exit: number;
  meaning: string;
  fix: string;
  /** The cooldown in milliseconds, during which the token is not used. */
  rest?: number;
  /** IBKR has rejected the token, so retrying with it cannot help. */
  refusesToken?: true;
}

const SERVICE = "Client Portal > Performance & Reports > Flex Queries > Flex Web Service Configuration";
const poll = (meaning: string, rest?: number): CodeRow => ({
  action: "poll",
  exit: EXIT.later,
  meaning,
  fix: "Try again later.",
  rest,
});
const stop = (exit: number, meaning: string, fix: string): CodeRow => ({ action: "stop", exit, meaning, fix });
const badToken = (meaning: string, fix: string): CodeRow => ({
  ...stop(EXIT.refused, meaning, fix),
  refusesToken: true,
});

const CODES = new Map<string, CodeRow>(
  Object.entries({
    1001: {
      ...poll("it cannot build the statement now", HOUR),
      fix: "Try again in an hour: asking sooner can lock the token.",
    },
    1003: stop(
      EXIT.unusable,
      "it has no statement for this query",
      "Set the query's Period to Last 30 Calendar Days. With --from, IBKR may have nothing that old, or the period may start or end on a holiday.",
    ),
    1004: poll("the statement is only partly built"),
    1005: poll("settlement figures are not ready"),
    1006: poll("FIFO profit figures are not ready"),
    1007: poll("mark-to-market figures are not ready"),
    1008: poll("profit figures are not ready"),
    1009: poll("its server is overloaded"),
    1010: stop(
      EXIT.config,
      "the query is of a retired kind",
      "Create an Activity Flex Query and put its id in query_id.",
    ),
    1011: badToken("the Flex service is not active", `Switch it on and make a new token in ${SERVICE}.`),
    1012: badToken(
      "the token has expired",
      `Make a new one in ${SERVICE}. A token lasts six hours unless you pick a longer life: set Should Expire After to one year.`,
    ),
    1013: badToken(
      "the token is not valid from this IP address",
      `Make a new one in ${SERVICE}, with the IP address blank.`,
    ),
    1014: stop(
      EXIT.config,
      "it does not know the query id",
      "Copy the Query ID from the query's info icon, under the token's login.",
    ),
    1015: badToken(
      "it does not know the token",
      `Copy the current token from ${SERVICE}; making a new one ends the old.`,
    ),
    1016: stop(
      EXIT.refused,
      "the account is not valid",
      "Check which accounts the query selects, and that they are open.",
    ),
    1017: {
      action: "later",
      exit: EXIT.later,
      meaning: "it does not know the reference code",
      fix: "Try again later.",
    },
    1018: poll("this token has made too many requests", MINUTE),
    1019: poll("the statement is still being built"),
    1020: stop(
      EXIT.refused,
      "it could not validate the request",
      "Check the token and the query id. After changing either, wait a while.",
    ),
    1021: poll("it cannot fetch the statement now"),
    1025: {
      action: "later",
      exit: EXIT.later,
      meaning: "the token is locked after too many failed requests",
      fix: "Leave it alone for 20 hours, since requests prolong the lock, or make a new token.",
      rest: MAX_COOLDOWN,
    },
  } satisfies Record<number, CodeRow>),
);

export const codeRow = (code: string, said = ""): CodeRow =>
  CODES.get(code) ?? stop(EXIT.unusable, quoted(said), "This code is undocumented. If it comes again, ask IBKR.");

export function codeFailure(code: string, said?: string): Failure {
  const { exit, meaning, fix } = codeRow(code, said);
  return new Failure(exit, `flex_${code}`, `IBKR answered with code ${code}: ${meaning}.`, fix);
}

/** `Status` has undocumented values and `Url` names a host that often fails to resolve, so neither is read. */
export function readStatus(bytes: Buffer): { reference?: string; errorCode?: string; errorMessage?: string } {
  const { ReferenceCode, ErrorCode, ErrorMessage } = textsIn(bytes.toString());
  return {
    reference: ReferenceCode,
    errorCode: ErrorCode && /^\d{1,6}/.exec(ErrorCode)?.[0],
    errorMessage: ErrorMessage,
  };
}
