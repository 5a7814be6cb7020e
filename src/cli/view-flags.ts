import { InvalidArgumentError, Option } from "commander";
import * as z from "zod";

export const flagName = (key: string): string => `--${key.replaceAll("_", "-")}`;

const bare = (field: z.core.$ZodType): z.core.$ZodType =>
  field instanceof z.ZodOptional || field instanceof z.ZodDefault ? bare(field.unwrap()) : field;

export const choicesOf = (field: z.core.$ZodType): string[] => {
  const type = bare(field);
  return type instanceof z.ZodEnum ? type.options.map(String) : [];
};

/** The flag for one field of a view's input. */
export function optionFor(key: string, field: z.core.$ZodType): Option {
  const type = bare(field);
  const { description = "", format } = { ...z.globalRegistry.get(type), ...z.globalRegistry.get(field) };
  if (type instanceof z.ZodBoolean) return new Option(flagName(key), description);
  const option = new Option(`${flagName(key)} <${format ?? key.split("_").at(-1)}>`, description);
  const choices = choicesOf(field);
  if (choices.length > 0) return option.choices(choices);
  return option.argParser((text) => {
    const result = z.safeParse(field, type instanceof z.ZodNumber ? Number(text) : text);
    if (!result.success) throw new InvalidArgumentError(result.error.issues[0]?.message ?? "");
    return result.data;
  });
}
