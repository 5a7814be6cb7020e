import { Transient } from "../../http/errors.ts";
import { retrying } from "../../http/retry.ts";
import { liveDate } from "../../model/dates.ts";
import { EXIT, Failure, type Problem, quoted, toProblem } from "../../model/errors.ts";
import { distinct, groupBy } from "../../model/lists.ts";
import type { Reading } from "../../model/observation.ts";
import { type AccountReplies, isThin, readAccount } from "./reader.ts";
import { type Shape, shaped, unexpectedReply } from "./replies.ts";
import { type GatewayRequest, openSession, type Session } from "./session.ts";

export interface LiveData {
  /** Every open account of the session, whether or not it could be read. */
  listed: string[];
  readings: Reading[];
  replies: AccountReplies[];
  problems: Problem[];
}

const PAGE_ROWS = 100;
const MOST_PAGES = 300;
const CLOSED = new Set(["C", "A", "R"]);

/** Without `sort` the gateway can ignore the page number, and there is no total, so the end is a page with nothing new. */
async function readPages(session: Session, accountId: string, sort: "name" | "position", holdsSecurities: boolean) {
  const query = { sort, direction: sort === "name" ? "a" : "d", waitForSecDef: "true" };
  const rows = new Map<string, unknown>();
  const refuseEmpty = (reply: unknown) => {
    if (rows.size > 0 || !holdsSecurities || shaped("positions", reply).length > 0) return;
    const message = `The gateway lists no positions for ${accountId}, although its ledger shows securities.`;
    throw new Transient("positions_missing", message, "Try again later.", true, EXIT.unusable);
  };
  for (let page = 0; page < MOST_PAGES; page++) {
    const reply = await session.getForAccount(`/portfolio/${accountId}/positions/${page}`, query, refuseEmpty);
    const before = rows.size;
    const parsed = shaped("positions", reply);
    for (const [index, row] of parsed.entries()) {
      const key = `${row.conid}\n${row.model}`;
      if (!rows.has(key)) rows.set(key, (reply as unknown[])[index]);
    }
    if (rows.size === before) return { rows: [...rows.values()], stuckOnFullPage: parsed.length >= PAGE_ROWS };
  }
  throw unexpectedReply(`The gateway has more than ${MOST_PAGES} pages of positions for ${accountId}.`);
}

/** Optional: where the look-up fails, the row's description still gives an option's terms. */
async function lookUpContracts(request: GatewayRequest, session: Session, conids: string[]): Promise<unknown[]> {
  const contracts: unknown[] = [];
  try {
    for (let from = 0; from < conids.length; from += PAGE_ROWS) {
      const query = { conids: conids.slice(from, from + PAGE_ROWS).join(",") };
      let tries = 0;
      const reply = await retrying(
        request,
        () => session.get("/trsrv/secdef", query),
        () => ++tries < 2,
      );
      shaped("secdef", reply);
      contracts.push(...(reply as { secdef: unknown[] }).secdef);
    }
  } catch (error) {
    if (!(error instanceof Failure) || request.clock.stop.aborted) throw error;
    request.log.warn(`Could not look up contract details, so their descriptions are used. ${error.message}`);
  }
  return contracts;
}

async function fetchAccount(
  request: GatewayRequest,
  session: Session,
  accountId: string,
  account: Shape<"accounts">[number],
) {
  if (!/^\w[\w-]{0,63}$/.test(accountId))
    throw unexpectedReply(`The gateway lists ${quoted(accountId)}, which is not an account id.`);
  const summary = await session.getForAccount(`/portfolio/${accountId}/summary`);
  const ledger = await session.getForAccount(`/portfolio/${accountId}/ledger`);
  const holdsSecurities = Object.values(shaped("ledger", ledger)).some(
    (entry) => entry.stockmarketvalue || entry.stockoptionmarketvalue,
  );
  let pages = await readPages(session, accountId, "name", holdsSecurities);
  // A full page that repeats may hide more rows. Sorting by position is the one order that is known to cure it.
  if (pages.stuckOnFullPage) pages = await readPages(session, accountId, "position", holdsSecurities);
  const thin = shaped("positions", pages.rows).filter((row) => row.position !== 0 && isThin(row));
  const secdef = await lookUpContracts(request, session, distinct(thin.map((row) => row.conid)));
  return { accountId, account, summary, ledger, positions: pages.rows, secdef };
}

/** One account that fails does not lose the others. */
export async function fetchLiveData(request: GatewayRequest): Promise<LiveData> {
  request.log.info("Reading live data from the gateway.");
  const session = await openSession(request);
  const open = session.accounts.filter((account) => !CLOSED.has(account.clearingStatus ?? ""));
  const accounts = groupBy(open, (account) => account.accountId ?? account.id ?? "");
  if (accounts.size === 0) throw unexpectedReply("The gateway lists no open account.");
  const asOf = liveDate(request.clock.now());
  const data: LiveData = { listed: [...accounts.keys()], readings: [], replies: [], problems: [] };
  await Promise.all(
    [...accounts].map(async ([accountId, [account]]) => {
      try {
        const replies = await fetchAccount(request, session, accountId, account);
        data.readings.push(readAccount(replies, asOf));
        data.replies.push(replies);
      } catch (error) {
        data.problems.push(toProblem(error));
      }
    }),
  );
  return data;
}
