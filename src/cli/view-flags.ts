import { Option } from "commander";
import * as z from "zod";
import { parseAmount } from "../model/money.ts";

type Field = z.core.$ZodType;

export const flagName = (key: string): string => `--${key.replaceAll("_", "-")}`;

const bare = (field: Field): Field =>
  field instanceof z.ZodOptional || field instanceof z.ZodDefault ? bare(field.unwrap()) : field;

/** What the help and the manual say of an input. */
export function meaningOf(field: Field): string {
  const type = bare(field);
  return [
    (z.globalRegistry.get(field) ?? z.globalRegistry.get(type))?.description,
    type instanceof z.ZodEnum && `One of ${type.options.join(", ")}.`,
    field instanceof z.ZodDefault && `The default is ${field.def.defaultValue}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** The flag for an input. Its value is checked once the view is known, since views may share a flag and differ in it. */
export function optionFor(key: string, field: Field, description = meaningOf(field)): Option {
  const type = bare(field);
  if (type instanceof z.ZodBoolean) return new Option(flagName(key), description);
  const name = z.globalRegistry.get(type)?.format ?? key.split("_").at(-1);
  const option = new Option(`${flagName(key)} <${name}>`, description);
  return type instanceof z.ZodNumber ? option.argParser((text) => parseAmount(text) ?? text) : option;
}
