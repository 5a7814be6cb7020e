import * as z from "zod";
import { SCHEMA_VERSION } from "../model/observation.ts";
import { type OptionDirectory, optionDirectory } from "../model/option-symbol.ts";
import { FILES } from "./paths.ts";
import { type OnDamage, readJson, unlessDamaged } from "./read.ts";

/* The small files that one run leaves for the next. Each can be lost without losing portfolio data. */

const version = z.literal(SCHEMA_VERSION).default(SCHEMA_VERSION);
const day = z.iso.date();
const time = z.number().min(0).max(1e14);
const problem = z.object({ code: z.string(), exit_code: z.number(), message: z.string(), fix: z.string() });
const usage = z.object({
  requests: z.array(time).default(() => []),
  rest: z.object({ until: time, problem }).nullable().default(null),
});

export const tokenUsageSchema = usage.extend({
  refused: problem.nullable().default(null),
  references: z.record(z.string(), z.object({ code: z.string(), at: time })).default(() => ({})),
});

const requestsSchema = z.object({
  schema_version: version,
  /** By a hash of the token. */
  tokens: z.record(z.string(), tokenUsageSchema).default(() => ({})),
  gateway: usage.prefault({}),
  /** By login and token, or "gateway". */
  attempts: z.record(z.string(), z.object({ times: z.array(time), problem: problem.nullable() })).default(() => ({})),
  gateway_served_at: time.default(0),
  directory_tried_on: day.nullable().default(null),
});

const delivery = z.object({
  name: z.string(),
  query_id: z.string(),
  as_of: day,
  accounts: z.array(z.string()),
  dropped: z.array(z.object({ account_id: z.string(), on: day })),
});

const deliveriesSchema = z.object({
  schema_version: version,
  logins: z.array(delivery).default(() => []),
  gateway: delivery.nullable().default(null),
});

const directorySchema = z.object({
  schema_version: version,
  fetched_on: day,
  roots: z.array(z.string().regex(/^\w+( \w+)+$/)).min(1000),
});

const statusSchema = z.object({
  schema_version: version,
  command: z.enum(["run", "import"]),
  started_at: z.string(),
  finished_at: z.string().nullable(),
  outcome: z.enum(["ok", "partial", "failed", "running"]),
  exit_code: z.number().nullable(),
  sources: z.array(
    z.object({
      source: z.enum(["flex", "gateway", "file"]),
      name: z.string(),
      outcome: z.enum(["fetched", "up_to_date", "failed"]),
      as_of: day.nullable(),
      error: problem.nullable(),
    }),
  ),
  error: problem.nullable(),
  /** An import does not mend a broken login, so it keeps the last run's error in view. */
  last_run_error: problem.nullable(),
});

export type Requests = z.output<typeof requestsSchema>;
export type RunStatus = z.output<typeof statusSchema>;
export type SourceStatus = RunStatus["sources"][number];

const read = <Schema extends z.ZodType>(folder: string, file: string, schema: Schema, onDamage?: OnDamage) =>
  unlessDamaged(() => readJson(folder, file, schema), onDamage);

export const readRequests = (folder: string, onDamage?: OnDamage): Requests =>
  read(folder, FILES.requests, requestsSchema, onDamage) ?? requestsSchema.parse({}, { jitless: true });

export const readDeliveries = (folder: string, onDamage?: OnDamage) =>
  read(folder, FILES.deliveries, deliveriesSchema, onDamage) ?? deliveriesSchema.parse({}, { jitless: true });

export const readStatus = (folder: string, onDamage?: OnDamage): RunStatus | undefined =>
  read(folder, FILES.status, statusSchema, onDamage);

export function readDirectory(folder: string, onDamage?: OnDamage): OptionDirectory | null {
  const cached = read(folder, FILES.directory, directorySchema, onDamage);
  if (!cached) return null;
  const entries = cached.roots.map((entry) => entry.split(" "));
  return optionDirectory(cached.fetched_on, new Map(entries.map(([root = "", ...stocks]) => [root, stocks])));
}

export const directoryToStore = ({
  fetched_on,
  underlyings,
}: Omit<OptionDirectory, "stocks">): z.output<typeof directorySchema> => ({
  schema_version: SCHEMA_VERSION,
  fetched_on,
  roots: [...underlyings].map((entry) => entry.flat().join(" ")),
});
