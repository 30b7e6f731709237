/** Adds a value to JSON text, or removes one, and leaves every other character as it is. */
import {
  findNodeAtLocation,
  type JSONPath,
  type Node,
  type ParseError,
  parse,
  parseTree,
} from "jsonc-parser";
import type { z } from "zod";
import { InputError, lineAt } from "../../system/input-error.ts";

export const LEFT_AS_IT_IS = "Fix it, and run this again. It was left as it is.";

/** Throws an InputError unless the text fits `schema`. An empty file reads as `{}`. */
export function parseSettings<Schema extends z.ZodType>(
  file: string,
  text: string,
  schema: Schema,
): z.output<Schema> {
  const errors: ParseError[] = [];
  const parsed = schema.safeParse(
    text.trim() === "" ? {} : parse(text, errors, { allowTrailingComma: true }),
  );
  const [error] = errors;
  if (!error && parsed.success) return parsed.data;
  const where = parsed.error?.issues[0]?.path.join(".") || "the top level";
  throw new InputError({
    file,
    line: error && lineAt(text, error.offset),
    cause: error ? "This is not valid JSON." : `It is not in the form that the agent reads, at ${where}.`,
    fix: LEFT_AS_IT_IS,
  });
}

function nodeAt(text: string, path: JSONPath): Node | undefined {
  const root = parseTree(text, [], { allowTrailingComma: true });
  return root && findNodeAtLocation(root, path);
}

const endOf = ({ offset, length }: Node): number => offset + length;

/** Appends to the list at `path`, making whatever part of the path is missing. */
export function withAppended(text: string, path: readonly string[], item: unknown): string {
  return withChild(text, path, "", item);
}

/** Adds a member that the object at `path` lacks, making whatever part of the path is missing. */
export function withMember(text: string, path: readonly string[], name: string, value: unknown): string {
  return withChild(text, path, name, value);
}

/** An item of a list has "" for its name. */
function withChild(text: string, path: readonly string[], name: string, child: unknown): string {
  let [depth, value, key] = [path.length, child, name];
  let parent = nodeAt(text, [...path]);
  while (!parent && depth > 0) {
    value = key === "" ? [value] : { [key]: value };
    key = path[--depth] ?? "";
    parent = nodeAt(text, path.slice(0, depth));
  }
  if (!parent) return `${JSON.stringify({ [key]: value }, null, 2)}\n`;

  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const last = parent.children?.at(-1);
  const newline = `${text.includes("\r\n") ? "\r\n" : "\n"}${unit.repeat(last ? depth + 1 : depth)}`;
  const member = `${key && `${JSON.stringify(key)}: `}${JSON.stringify(value, null, unit).replaceAll("\n", newline)}`;
  const at = last ? endOf(last) : parent.offset + 1;
  return `${text.slice(0, at)}${last ? `,${newline}` : ""}${member}${text.slice(at)}`;
}

/**
 * Removes a value, and each container that was added only to hold it. An added container has a line break
 * after its opening bracket, whereas the user's own empty one was filled from right after the bracket.
 * Returns "" when nothing is left.
 */
export function withoutValue(text: string, path: JSONPath): string {
  const value = nodeAt(text, path);
  if (!value) return text;
  const member = value.parent?.type === "property" ? value.parent : value;
  const { parent } = member;
  if (!parent?.children) return "";
  const index = parent.children.indexOf(member);
  const [before, after] = [parent.children[index - 1], parent.children[index + 1]];
  if (!before && !after && member.offset > parent.offset + 1) return withoutValue(text, path.slice(0, -1));
  const [start, end] = before
    ? [endOf(before), endOf(member)]
    : [member.offset, after?.offset ?? endOf(member)];
  return text.slice(0, start) + text.slice(end);
}
