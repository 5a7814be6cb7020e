import * as z from "zod";
import { daysBetween } from "../model/dates.ts";
import { plainTicker } from "../model/option-symbol.ts";
import { type AccountSettings, preferencesSchema, TAX_TYPES } from "../model/preferences.ts";
import { KINDS } from "./files.ts";
import { Damaged, type OnDamage, readStored, unlessDamaged } from "./read.ts";
import type { Remembered } from "./schemas.ts";

const maybeText = z.string().nullable();
const size = z.number().nullable();

/** Where a latest.json of format 1 shows the settings that it was made with. */
const tracesSchema = () =>
  z.object({
    totals: z.object({ currency: z.string() }),
    generated_at: z.string(),
    former_accounts: z.array(z.string()),
    attention: z.array(z.object({ code: z.string(), account_id: maybeText, message: z.string() })),
    accounts: z.array(
      z.object({
        account_id: z.string(),
        alias: maybeText,
        tax_type: z.enum(TAX_TYPES),
        tax_type_source: z.string(),
        base_currency: maybeText,
        broker: z.object({ base_currency: maybeText }),
        positions: z.array(
          z.object({
            symbol: z.string(),
            shares_per_contract: size,
            option: z.object({ adjusted: z.boolean(), root: maybeText, shares_per_contract: size }).nullable(),
          }),
        ),
      }),
    ),
  });

export const untaggedDeliveries = (folder: string, onDamage?: OnDamage): Remembered["untagged_deliveries"] =>
  unlessDamaged(() => readStored(folder, KINDS.settings), onDamage)?.untagged_deliveries ??
  unlessDamaged(() => readStored(folder, KINDS.deliveries))?.logins.map(({ dropped, ...delivery }) => delivery) ??
  [];

/** Format 1 had no settings.json, so what its config said is worked back from what it published. */
function inferred(folder: string): Remembered {
  const deliveries = untaggedDeliveries(folder);
  const latest = unlessDamaged(() => readStored(folder, { ...KINDS.latest, schema: tracesSchema() }));
  const remembered = (preferences: z.input<typeof preferencesSchema>) => ({
    config_file: null,
    preferences: preferencesSchema.parse(preferences, { jitless: true }),
    untagged_deliveries: deliveries,
  });
  if (!latest) return remembered({});

  const members = new Set(latest.accounts.map(({ account_id }) => account_id));
  const inUse = deliveries.filter(({ accounts }) => accounts.some((id) => members.has(id)));
  const delivered = new Set(inUse.flatMap(({ accounts }) => accounts));
  const indexSchema = z.object({ observations: z.array(z.object({ account_id: z.string() })) });
  const observed = () =>
    unlessDamaged(() => readStored(folder, { ...KINDS.history, migrations: {}, schema: indexSchema }));
  const seen = inUse.length > 0 ? [...delivered] : (observed()?.observations.map((row) => row.account_id) ?? []);
  const listed = seen.filter(
    (id) =>
      !latest.former_accounts.includes(id) &&
      !latest.attention.some((entry) => entry.account_id === id && entry.code === "account_unobserved"),
  );
  // For 30 days an account that a login had dropped was reported as missing, unless the config spoke of it.
  const dropped = (unlessDamaged(() => readStored(folder, KINDS.deliveries))?.logins ?? [])
    .flatMap((login) => login.dropped)
    .filter(({ on }) => daysBetween(on, latest.generated_at.slice(0, 10)) < 30)
    .flatMap(({ account_id: id }) => (latest.attention.some(({ account_id }) => account_id === id) ? [] : id));
  const accounts = new Map<string, AccountSettings>(
    [...listed, ...dropped].filter((id) => !members.has(id)).map((id) => [id, { include: false }]),
  );
  const silent = latest.attention.flatMap(
    ({ message }) => /^Login "(.*)" has never delivered/.exec(message)?.[1] ?? [],
  );
  for (const { account_id, alias, tax_type, tax_type_source, base_currency, broker } of latest.accounts) {
    accounts.set(account_id, {
      alias: alias ?? undefined,
      tax_type: tax_type_source === "config" ? tax_type : undefined,
      base_currency: broker.base_currency === null ? (base_currency ?? undefined) : undefined,
      include: (inUse.length > 0 && !delivered.has(account_id)) || undefined,
    });
  }
  const sizes = latest.accounts.flatMap(({ positions }) =>
    positions.flatMap(({ symbol, option, shares_per_contract: shares }): [string, number][] => {
      if (option?.adjusted && option.root && option.shares_per_contract)
        return [[option.root, option.shares_per_contract]];
      return shares ? [[plainTicker(symbol), shares]] : [];
    }),
  );
  return remembered({
    currency: latest.totals.currency,
    accounts: Object.fromEntries(accounts),
    shares_per_contract: Object.fromEntries(sizes),
    logins: inUse.length > 0 ? [...inUse, ...silent.map((name) => ({ name, query_id: "" }))] : null,
  });
}

/** The settings that the folder was last built with. Damage is an error: defaults would give wrong totals. */
export function readRemembered(folder: string): Remembered {
  const fail: OnDamage = ({ file }) => {
    throw new Damaged(
      folder,
      file,
      "Use `portfolio-snapshot rebuild` with your config, or delete the file if you have none.",
    );
  };
  return unlessDamaged(() => readStored(folder, KINDS.settings), fail) ?? inferred(folder);
}
