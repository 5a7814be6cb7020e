import { isDeepStrictEqual } from "node:util";
import type { Day } from "../../model/dates.ts";
import { quoted } from "../../model/errors.ts";
import { groupBy, unanimous } from "../../model/lists.ts";
import type { BrokerFigures, Reading } from "../../model/observation.ts";
import { codeFailure, readStatus } from "./codes.ts";
import { type DateReader, dateReader, rowsOfLatestDay } from "./dates.ts";
import { type FlexDocument, openDocument } from "./document.ts";
import { ACCOUNT, CASH, NAV, POSITIONS, RATES, type Section } from "./fields.ts";
import { readFigures } from "./figures.ts";
import { outline, type Statement } from "./outline.ts";
import { readPositions } from "./positions.ts";
import { DOWNLOAD_AGAIN, EDIT_QUERY, refusal } from "./refusals.ts";
import { attributesOf, type Row, sectionRows, text, withoutSummaries } from "./rows.ts";

type Headed = Statement & { header: Row };

function openStatements({ kind, bytes }: FlexDocument): { statements: Headed[]; readDate: DateReader } {
  if (kind === "status") {
    const { errorCode, errorMessage } = readStatus(bytes);
    const detail = errorCode ? ` ${codeFailure(errorCode, errorMessage).message}` : "";
    throw refusal("status_reply", `This is a status reply from IBKR, not a statement.${detail}`, DOWNLOAD_AGAIN);
  }
  if (attributesOf(bytes).type === "TCF") {
    const fix = "Create an Activity Flex Query with the Open Positions section, and use that one.";
    throw refusal("wrong_query_type", "This is a Trade Confirmation query, which lists no holdings.", fix);
  }
  const statements = outline(bytes)
    .map((statement) => ({ ...statement, header: attributesOf(statement.startTag) }))
    .filter(({ header }) => header.accountId !== "-");
  if (statements.length === 0) {
    throw refusal("no_accounts", "The statement holds no account.", `${EDIT_QUERY} and select your accounts.`);
  }
  const witnesses = () =>
    statements.flatMap((statement) => [statement.header, ...(sectionRows(statement, POSITIONS) ?? [])]);
  return { statements, readDate: dateReader(bytes, witnesses) };
}

function lacking(section: Section, rows: Row[] | null): BrokerFigures["query_lacks"] {
  if (rows === null) return [{ section: section.label, fields: [] }];
  const fields = Object.entries(section.fields).flatMap(([attribute, label]) =>
    label && rows.length > 0 && rows.every((row) => row[attribute] === undefined) ? label : [],
  );
  return fields.length > 0 ? [{ section: section.label, fields }] : [];
}

function currentPositions(rows: Row[], asOf: Day, readDate: DateReader): Row[] {
  const own = withoutSummaries(rows);
  // Picking a day from rows that all share one could only lose them.
  if (unanimous(own.map((row) => row.reportDate ?? "")) !== null) return own;
  const days = groupBy(own, (row) => text(row.conid) ?? row.symbol);
  return [...days.values()].flatMap((group) => {
    const latest = rowsOfLatestDay(group, "reportDate", asOf, readDate);
    return latest.length > 0 ? latest : group;
  });
}

function readAccount(statement: Headed, readDate: DateReader): Reading {
  const { header } = statement;
  const positionRows = sectionRows(statement, POSITIONS);
  if (positionRows === null) {
    const fix = `${EDIT_QUERY} and tick Open Positions, with Summary, Lot and Select All.`;
    throw refusal("no_positions_section", "The query has no Open Positions section.", fix);
  }
  const account = sectionRows(statement, ACCOUNT);
  const accountId = text(header.accountId) ?? text(account?.[0]?.accountId);
  const asOf = readDate(header, "toDate");
  if (!accountId || !asOf || accountId.length > 64) {
    throw refusal("malformed", "A FlexStatement element has no usable accountId or toDate.", DOWNLOAD_AGAIN);
  }
  const cash = sectionRows(statement, CASH);
  const nav = sectionRows(statement, NAV);
  const rows = { account: account?.[0], cash: cash ?? [], nav: nav ?? [], rates: sectionRows(statement, RATES) ?? [] };
  const positions = readPositions(currentPositions(positionRows, asOf, readDate), statement, readDate);
  const broker = {
    ...readFigures(rows, positions, asOf, readDate),
    several_models: new Set(positionRows.map((row) => row.model ?? "")).size > 1,
    query_lacks: [
      ...lacking(ACCOUNT, account),
      ...lacking(POSITIONS, positionRows),
      ...lacking(CASH, cash),
      ...lacking(NAV, nav),
    ],
  };
  return { account_id: accountId, source: "flex_backup", as_of: asOf, broker, positions };
}

/** One reading for each account and date. Throws a failure that names the cause and the fix. */
export function readStatement(document: FlexDocument): Reading[] {
  const { statements, readDate } = openStatements(document);
  const readings = statements.map((statement) => readAccount(statement, readDate));
  return [...groupBy(readings, (reading) => `${reading.account_id}\n${reading.as_of}`).values()].map(
    ([first, ...others]) => {
      if (others.every((other) => isDeepStrictEqual(other, first))) return first;
      const message = `The file has two different statements for ${quoted(first.account_id)} on ${first.as_of}.`;
      throw refusal("repeated_statement", message, `${EDIT_QUERY} and leave Models unset.`);
    },
  );
}

/** Every field of an account's position rows, as IBKR wrote it. */
export function rawStatementRows(archived: Buffer, accountId: string, asOf: Day): Row[] {
  const { statements, readDate } = openStatements(openDocument(archived));
  const found = statements.find(({ header }) => header.accountId === accountId && readDate(header, "toDate") === asOf);
  return (found && sectionRows(found, POSITIONS, true)) ?? [];
}
