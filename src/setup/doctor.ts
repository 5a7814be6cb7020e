import { accessSync, constants, existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { expiryWarnings } from "../config/credentials.ts";
import type { Config } from "../config/load.ts";
import { planRun, readState } from "../job/plan.ts";
import type { Job } from "../job/workspace.ts";
import { newYorkDay } from "../model/dates.ts";
import { EXIT, fileFailure, mostUrgent, type Problem, toProblem } from "../model/errors.ts";
import { groupBy } from "../model/lists.ts";
import { newestRows } from "../portfolio/history.ts";
import type { Account } from "../portfolio/schema/account.ts";
import { openData } from "../query/data.ts";
import { EDIT_QUERY } from "../sources/flex/refusals.ts";
import { countGatewayAccounts } from "./gateway-check.ts";

export interface Finding {
  check: string;
  level: "ok" | "warning" | "error";
  message: string;
  fix: string | null;
  exit_code: number;
}

const fine = (check: string, message: string, fix: string | null = null): Finding => ({
  check,
  level: "ok",
  message,
  fix,
  exit_code: EXIT.ok,
});
const warning = (check: string, message: string, fix: string): Finding => ({
  ...fine(check, message, fix),
  level: "warning",
});
export const failed = (check: string, { message, fix, exit_code }: Problem): Finding => ({
  check,
  level: "error",
  message,
  fix,
  exit_code,
});

function* privacy(path: string, mode: "600" | "700"): Generator<Finding> {
  const isShared =
    process.platform !== "win32" && ((statSync(path, { throwIfNoEntry: false })?.mode ?? 0) & 0o077) !== 0;
  if (isShared)
    yield warning(
      "permissions",
      `Other users may have access to ${path}.`,
      `Run: chmod ${mode} '${path.replaceAll("'", `'\\''`)}'`,
    );
}

function* logins({ config, clock }: Job): Generator<Finding> {
  for (const { login, token, standing } of planRun(config, readState(config, clock.now()), clock.now(), {}).logins) {
    if (token) yield fine("token", `Login "${login.name}" has a token and a query id. IBKR was not asked.`);
    if (standing) {
      const check = standing.code === "cooling_down" ? "cool-down" : token ? "last attempt" : "token";
      const message = token ? `Login "${login.name}": ${standing.message}` : standing.message;
      yield standing.exit_code === EXIT.later
        ? warning(check, message, standing.fix)
        : failed(check, { ...standing, message });
    }
    if (login.token_file) yield* privacy(login.token_file, "600");
    if (!login.token_expires_on && !config.demo) {
      yield warning(
        "expiry",
        `Login "${login.name}" has no expiry date, and IBKR gives no warning.`,
        'Add "token_expires_on": "YYYY-MM-DD" to the login.',
      );
    }
  }
  for (const message of expiryWarnings(config.flex.logins, newYorkDay(clock.now())))
    yield warning("expiry", message, "See docs/ibkr-setup.md.");
  if (config.file && (config.ping_url || config.flex.logins.some((login) => login.token?.reveal())))
    yield* privacy(config.file, "600");
}

function* dataFolder({ config: { dataDir } }: Job): Generator<Finding> {
  let nearest = dataDir;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  try {
    // The dot makes this fail for a file that stands where a folder should.
    accessSync(`${nearest}/.`, constants.W_OK | constants.X_OK);
  } catch (error) {
    throw fileFailure("write", dataDir, error);
  }
  yield fine("data folder", `${dataDir} ${nearest === dataDir ? "is writable" : "will be created by the first run"}.`);
  if (nearest === dataDir) yield* privacy(dataDir, "700");
}

async function* gateway(job: Job): AsyncGenerator<Finding> {
  const { config } = job;
  if (!config.gateway) return;
  try {
    yield fine(
      "gateway",
      `The gateway is logged in and lists ${await countGatewayAccounts(job, config.gateway.url)} accounts.`,
    );
  } catch (error) {
    // As a fallback it is expected to be logged out most of the time.
    const problem = toProblem(error);
    yield config.flex.logins.length > 0 ? warning("gateway", problem.message, problem.fix) : failed("gateway", problem);
  }
}

function taxType({ account_id, tax_type, tax_type_source, broker }: Account, config: Config): Finding {
  const set = config.accounts.get(account_id)?.tax_type;
  const origin = set
    ? "the config"
    : tax_type_source === "config"
      ? "an earlier config"
      : `IBKR's customer type ${JSON.stringify(broker.customer_type)}`;
  const line = `"accounts": { ${JSON.stringify(account_id)}: { "tax_type": "${(set ?? tax_type) === "taxable" ? "roth_ira" : "taxable"}" } }`;
  return ((set ?? tax_type) === "unknown" ? warning : fine)(
    "tax type",
    `${account_id} is ${set ?? tax_type}, from ${origin}.`,
    `To change it, put in the config: ${line}`,
  );
}

function* statement({ config, clock }: Job): Generator<Finding> {
  const data = openData(config.dataDir, clock.now);
  const accounts = data.portfolio()?.accounts ?? [];
  const rows = data.facts().rows();
  const current = new Set(accounts.map(({ account_id }) => account_id));
  const newest = newestRows(rows, (row) => row.source === "flex_backup" && current.has(row.account_id));
  const stated = newest.size > 0 ? data.facts().snapshotOf(newest.values(), newYorkDay(clock.now())).accounts : [];
  if (stated.length === 0)
    yield warning(
      "query",
      "No statement is stored yet, so the query was not checked.",
      "Use `run` or `import`, then doctor again.",
    );
  const gaps = stated.flatMap(({ account_id, broker, positions, value_by_currency }) =>
    [
      ...broker.query_lacks.map(({ section, fields }) =>
        fields.length > 0 ? `${fields.join(", ")} in ${section}` : `the section ${section}`,
      ),
      ...(positions.length > 0 && positions.every(({ tax_lots }) => tax_lots.length === 0) && !config.demo
        ? ["the Lot option in Open Positions"]
        : []),
      ...(broker.cash !== null && broker.balances.length === 0 ? ["the Currency Breakout option in Cash Report"] : []),
      ...(Object.values(value_by_currency).includes(null) ? ["Include Currency Rates"] : []),
    ].map((gap) => ({ gap, account_id })),
  );
  for (const [gap, [first, ...others]] of groupBy(gaps, ({ gap }) => gap)) {
    yield warning(
      "query",
      `The query of ${first.account_id}${others.length > 0 ? ` and ${others.length} more` : ""} lacks ${gap}.`,
      `${EDIT_QUERY} and tick it.`,
    );
  }
  if (stated.length > 0 && gaps.length === 0)
    yield fine("query", "The last statement has every section and field that is used.");
  for (const account of accounts) yield taxType(account, config);
  for (const id of rows.length > 0 ? config.accounts.keys() : []) {
    if (!rows.some((row) => row.account_id === id))
      yield warning(
        "accounts",
        `The config names ${id}, which no source has delivered.`,
        "Check its spelling under accounts.",
      );
  }
}

/** Spends no Flex request. A check that fails does not stop the others. */
export async function examine(job: Job): Promise<Finding[]> {
  const findings = [
    fine(
      "config",
      job.config.file ? `${job.config.file} is valid.` : "There is no config file; the environment and defaults apply.",
    ),
  ];
  for (const [name, check] of Object.entries({ token: logins, "data folder": dataFolder, gateway, query: statement })) {
    try {
      for await (const finding of check(job)) findings.push(finding);
    } catch (error) {
      findings.push(failed(name, toProblem(error)));
    }
  }
  return findings;
}

export const exitCodeOf = (findings: Finding[]): number =>
  mostUrgent(
    findings.filter(({ level }) => level === "error").map((finding) => ({ ...finding, code: finding.check, fix: "" })),
  )?.exit_code ?? EXIT.ok;
