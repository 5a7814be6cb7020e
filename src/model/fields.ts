import * as z from "zod";
import { isDay } from "./dates.ts";

/* Each field is declared with its description, which goes into the JSON Schema, the MCP tools and docs/fields.md. */

const DAY = /^\d{4}-\d\d-\d\d$/;

export const number = (description: string) => z.number().describe(description);
export const text = (description: string) => z.string().describe(description);
export const flag = (description: string) => z.boolean().describe(description);
export const day = (description: string) => z.string().regex(DAY).describe(description);
export const instant = (description: string) => z.iso.datetime().describe(description);

const nullableNumber = z.number().nullable();
const nullableText = z.string().nullable();
const nullableFlag = z.boolean().nullable();
const nullableDay = z.string().regex(DAY).nullable();

export const amount = (description: string) => nullableNumber.describe(description);
export const maybeText = (description: string) => nullableText.describe(description);
export const maybeFlag = (description: string) => nullableFlag.describe(description);
export const maybeDay = (description: string) => nullableDay.describe(description);

export const list = <Item extends z.ZodType>(item: Item, description: string) => z.array(item).describe(description);
export const keyed = <Value extends z.ZodType>(value: Value, description: string) =>
  z.record(z.string(), value).describe(description);
export const amountsBy = (description: string) => keyed(nullableNumber, description);
export const keysOf = <Table extends object>(table: Table) => Object.keys(table) as (keyof Table & string)[];

/** A date in a question. Zod's own would put a long pattern into the schema of every tool. */
export const dayInput = (description: string) =>
  z.string().refine(isDay, "Use a date such as 2026-12-31.").meta({ format: "date" }).optional().describe(description);
