// The reference of lineage.yaml, from its JSON Schema. A description may end in "Default: …".
import { code, page, table } from "./markdown.mjs";

const INTRODUCTION = [
  "This page lists every setting of `lineage.yaml`. [Configuration](configuration.md) says how the file is read, and the [glossary](../concepts/glossary.md) explains Lineage's own words.",
  "In the tables, `sandbox.write` means the key `write` inside `sandbox`, and `NAME` stands for a name of your own. A duration needs its unit: `90s`, `45m`, `1h30m`.",
].join("\n\n");
const HEADINGS = ["Setting", "Type", "Default", "Meaning"];
const WORDS = { string: "text", integer: "whole number", number: "number", boolean: "true or false" };

export function settingsPage(schema, stepKinds, settingNamesOf) {
  const { steps, agents } = schema.properties;
  const [step] = formsOf(steps.additionalProperties);
  const kindsOf = (path) => {
    const kinds = stepKinds.filter((kind) => settingNamesOf(kind).includes(path.split(".")[0]));
    const others = stepKinds.filter((kind) => !kinds.includes(kind));
    if (others.length === 0) return "all";
    return others.length < kinds.length ? `not ${others.join(", ")}` : kinds.join(", ");
  };
  const top = rowsOf(schema).filter(({ path }) => !/^(steps|agents)\./.test(path));
  return page("Settings", "src/project/config/schema.ts", [
    INTRODUCTION,
    "## Top level",
    table(HEADINGS, top.map(cellsOf)),
    "## A step",
    "A step's settings go under `steps.NAME`. The last column says which kinds of step take each setting, and [The line](line.md) explains the kinds.",
    table(
      [...HEADINGS, "Kinds"],
      rowsOf(step).map((row) => [...cellsOf(row), kindsOf(row.path)]),
    ),
    "## An agent",
    "An agent's settings go under `agents.NAME`, beside `type`. [Agents](agents.md) explains each type.",
    ...formsOf(agents.additionalProperties).flatMap((agent) => [
      `### ${code(`type: ${agent.properties.type.const}`)}`,
      table(
        HEADINGS,
        rowsOf(agent)
          .filter(({ path }) => path !== "type")
          .map(cellsOf),
      ),
    ]),
  ]);
}

const formsOf = (schema) => (schema.anyOf ?? schema.oneOf)?.flatMap(formsOf) ?? [schema];

/** Each setting, followed by those inside it. */
function rowsOf(schema, prefix = "") {
  const rows = formsOf(schema).flatMap(({ properties, required = [], items, additionalProperties }) => {
    if (items) return rowsOf(items, `${prefix}NAME.`);
    if (!properties) return additionalProperties ? rowsOf(additionalProperties, `${prefix}NAME.`) : [];
    return Object.entries(properties).flatMap(([key, setting]) => [
      { path: prefix + key, setting, required: required.includes(key) },
      ...rowsOf(setting, `${prefix}${key}.`),
    ]);
  });
  return [...new Map(rows.map((row) => [row.path, row])).values()];
}

function cellsOf({ path, setting, required }) {
  if (!setting.description) throw new Error(`The setting ${path} has no description.`);
  const [meaning, given = textOf(setting.default)] = setting.description.split(/\.? Default: /);
  const isValue = /^\S+$/.test(given);
  return [code(path), typeOf(setting), required ? "required" : isValue ? code(given) : given, meaning];
}

const textOf = (value = "") => (typeof value === "object" ? Object.values(value).join(" ") : String(value));

function typeOf(schema) {
  if (schema.title) return schema.title;
  if (schema.enum) return schema.enum.map(code).join(", ");
  const forms = formsOf(schema);
  if (forms.length > 1) return [...new Set(forms.map(typeOf))].join(" or ");
  if (schema.type === "array") return schema.items.enum ? `list of ${typeOf(schema.items)}` : "list";
  return WORDS[schema.type] ?? "map";
}
