/** Checks a YAML file against a schema, and says what is wrong in the user's terms. */
import { z } from "zod";
import { suggest } from "../../core/nearest.ts";
import { sentence } from "../../core/text.ts";
import { type Complaint, InputError } from "../../system/input-error.ts";
import type { SettingPath, YamlSource } from "./source.ts";

type Source = Pick<YamlSource, "complaint">;
type Issue = z.core.$ZodIssue;
type JsonSchema = z.core.JSONSchema.BaseSchema;

const KINDS: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list, such as [a, b]",
  object: "settings, as `key: value` lines",
  record: "names, as `name: value` lines",
};

/** Throws an InputError with a complaint for each fault. */
export function checkShape<Schema extends z.ZodType>(
  schema: Schema,
  source: Source,
  value: unknown,
): z.output<Schema> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const described = z.toJSONSchema(schema, { io: "input" });
  const issues = parsed.error.issues.flatMap(innermost);
  // A misspelt key is also a missing one, and the first says more.
  const misspelt = new Set(
    issues.flatMap((issue) => (issue.code === "unrecognized_keys" ? [issue.path.join()] : [])),
  );
  const complaints = issues
    .filter(
      (issue) => valueAt(value, issue.path) !== undefined || !misspelt.has(issue.path.slice(0, -1).join()),
    )
    .flatMap((issue) => explain(issue, source, described, value));
  throw new InputError(...complaints.toSorted((a, b) => (a.line ?? 0) - (b.line ?? 0)).slice(0, 10));
}

/** Of a union's forms, the one that the user was writing is the one that failed for more than its type. */
function innermost(issue: Issue): Issue[] {
  if (issue.code !== "invalid_union") return [issue];
  const meant = issue.errors.find(
    (issues) => !issues.some((each) => each.code === "invalid_type" && each.path.length === 0),
  );
  return meant
    ? meant.flatMap((each) => innermost({ ...each, path: [...issue.path, ...each.path] }))
    : [issue];
}

function valueAt(value: unknown, path: SettingPath): unknown {
  return path.reduce(
    (parent, key) => (typeof parent === "object" && parent !== null ? Reflect.get(parent, key) : undefined),
    value,
  );
}

function schemasAt(root: JsonSchema, path: SettingPath): JsonSchema[] {
  const forms = (schema: unknown): JsonSchema[] => {
    if (typeof schema !== "object" || schema === null) return [];
    const { anyOf = [], oneOf = [] } = schema as JsonSchema;
    return [schema as JsonSchema, ...[...anyOf, ...oneOf].flatMap(forms)];
  };
  return path.reduce(
    (schemas, key) =>
      schemas.flatMap((schema) =>
        forms(schema.properties?.[String(key)] ?? schema.items ?? schema.additionalProperties),
      ),
    [root],
  );
}

function explain(issue: Issue, source: Source, described: JsonSchema, root: unknown): Complaint[] {
  const { path } = issue;
  const schemas = schemasAt(described, path);
  if (issue.code === "unrecognized_keys") {
    const known = [...new Set(schemas.flatMap((schema) => Object.keys(schema.properties ?? {})))];
    return issue.keys.map((key) => {
      const isOfStep =
        path.length === 0 &&
        schemasAt(described, ["steps", ""]).some(({ properties = {} }) => Object.hasOwn(properties, key));
      const unknown = isOfStep
        ? `It is a step's setting, so put it under a step, as in steps.build.${key}.`
        : suggest(key, known);
      const fix = known.includes(key) ? "It belongs to another type. Remove it." : unknown;
      return source.complaint(
        [...path, key],
        `There is no setting "${key}"${path.length > 0 ? ` under ${path.join(".")}` : ""}.`,
        fix,
      );
    });
  }
  const name = path.length > 0 ? `\`${path.join(".")}\`` : "The file";
  const value = valueAt(root, path);
  const options = schemas.flatMap((schema) => schema.enum ?? schema.const ?? []).map(String);
  const about = schemas.find((schema) => schema.description)?.description;
  if (value === undefined || value === null) {
    const fix =
      options.length > 0
        ? `Set it to one of: ${options.join(", ")}.`
        : `Add it${about ? `: ${about.replace(/^./, (letter) => letter.toLowerCase())}` : ""}.`;
    return [source.complaint(path, `${name} is missing.`, fix)];
  }
  const given = (typeof value === "number" ? String(value) : shown(value)).slice(0, 60);
  if (options.length > 0)
    return [
      source.complaint(
        path,
        `${name} cannot be ${given}.`,
        suggest(typeof value === "string" ? value : given, options),
      ),
    ];
  const expected =
    issue.code === "invalid_type" && issue.message.startsWith("Invalid input")
      ? KINDS[issue.expected]
      : undefined;
  const fix = expected
    ? `Expected ${expected}`
    : issue.message.replace(/^Too (small|big): expected \w+ to be/, "It must be");
  return [source.complaint(path, `${name} cannot be ${given}.`, sentence(fix))];
}

/** A program's values need not be JSON. */
function shown(value: unknown): string {
  try {
    return JSON.stringify(value) ?? `a ${typeof value}`;
  } catch {
    return `this ${typeof value}`;
  }
}
