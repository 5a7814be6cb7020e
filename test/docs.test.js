import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { buildProgram } from "../src/cli/program.ts";
import { addReading } from "../src/cli/read.ts";
import { parseSettings } from "../src/config/load.ts";
import { ATTENTION, REASONS } from "../src/portfolio/codes.ts";
import { jsonSchema } from "../src/portfolio/schema/snapshot.ts";
import { VIEWS } from "../src/views/list.ts";
import { ROOT } from "./support/world.js";

const page = (name) => readFileSync(join(ROOT, name), "utf8");
const table = (title, heads, rows) =>
  [`## ${title}\n`, ...[heads, heads.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`)].join("\n");
const withoutNull = (schema) => schema.anyOf?.find(({ type }) => type !== "null") ?? schema;

/** A table for this object, and one for each object inside it. */
function fieldTables(path, { properties }) {
  const nested = [];
  const rows = Object.entries(properties).map(([name, field]) => {
    expect(field.description, `${path}${name}`).toBeTruthy();
    const schema = withoutNull(field);
    const [suffix, inner] = schema.items
      ? ["[]", schema.items]
      : schema.propertyNames
        ? [".KEY", schema.additionalProperties]
        : ["", schema];
    if (inner.properties) nested.push(...fieldTables(`${path}${name}${suffix}.`, inner));
    const values =
      schema.enum && !["code", "covered_call_reason"].includes(name)
        ? ` One of ${schema.enum.map((value) => `\`${value}\``).join(", ")}.`
        : "";
    const type = [...[schema.type].flat(), ...(schema === field ? [] : ["null"])].join(" or ");
    return [`\`${name}\``, type, field.description + values];
  });
  return [table(path ? `\`${path.slice(0, -1)}\`` : "Top level", ["Field", "Type", "Meaning"], rows), ...nested];
}

test("docs/fields.md has every field and code, each with a description", async () => {
  const parts = [
    "# Fields",
    "Made from the same source as `snapshot.schema.json`. [The snapshot](snapshot.md) gives the rules.",
    table(
      "Covered-call reasons, in the order that they apply",
      ["`covered_call_reason`", "Meaning"],
      Object.entries(REASONS).map(([code, meaning]) => [`\`${code}\``, meaning]),
    ),
    table(
      "Attention codes, worst first",
      ["`code`", "Severity", "Meaning"],
      Object.entries(ATTENTION).map(([code, rest]) => [`\`${code}\``, ...rest]),
    ),
    ...fieldTables("", jsonSchema()),
  ];
  await expect(`${parts.join("\n\n")}\n`).toMatchFileSnapshot("../docs/fields.md");
});

test("the documented flags and tools are the real ones", () => {
  const flagsOf = (command) => [...command.options.map(({ long }) => long), ...command.commands.flatMap(flagsOf)];
  const program = buildProgram(() => {});
  addReading(program);
  const real = new Set(flagsOf(program).filter((flag) => flag !== "--version"));
  expect(new Set(page("docs/commands.md").match(/--[a-z][a-z-]+/g))).toEqual(real);
  expect(page("docs/agents.md").match(/(?<=^\| `)\w+/gm)).toEqual(VIEWS.map(({ tool }) => tool));
});

test("the config in the manual is valid", () => {
  const example = JSON.parse(/```json(.*?)```/s.exec(page("docs/config.md"))[1]);
  expect(parseSettings(example, "the manual").flex.logins).toHaveLength(2);
});

test("every link leads to a page", () => {
  for (const name of ["README.md", ...readdirSync(join(ROOT, "docs")).map((file) => `docs/${file}`)]) {
    for (const [, target] of page(name).matchAll(/\]\(([^)#]+)/g))
      expect(existsSync(join(ROOT, dirname(name), target)), `${name}: ${target}`).toBe(true);
  }
});
