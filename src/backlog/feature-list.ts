/** A JSON feature list: objects with a `passes` flag, at the root or under one key. */
import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { oneLine } from "../core/text.ts";
import { InputError, lineAt } from "../input/input-error.ts";
import type { Format, Item, Splice } from "./format.ts";

const LIST_KEYS = ["features", "userstories", "tasks"];
const TITLE_KEYS = ["title", "name", "description"];
/** Each way of saying "not done", with the same way of saying "done". */
const TICKS: Record<string, string> = { false: "true", no: "yes", "0": "1", null: "true", "": "true" };

const SYNTAX: Record<string, string> = {
  CommaExpected: "a comma is missing",
  ColonExpected: "a colon is missing",
  CloseBraceExpected: "a closing } is missing",
  CloseBracketExpected: "a closing ] is missing",
  UnexpectedEndOfString: "a string has no closing quote",
  InvalidSymbol: "text is not in double quotes",
  EndOfFileExpected: "more follows the end of the list",
  ValueExpected: "a value is missing",
  PropertyNameExpected: "a key is missing",
};

type Refuse = (node: { offset: number }, cause: string, fix: string) => InputError;

export const featureList: Format = {
  // "[" also opens a Markdown link or badge.
  recognises: (text) =>
    /^(?:\s|\/\/.*|\/\*[\s\S]*?\*\/)*(?:\{(?![{%])|\[\s*(?:[{"/]|\]\s*$|$))/.test(text.slice(0, 10_000)),

  read(text, file) {
    const refuse: Refuse = ({ offset }, cause, fix) =>
      new InputError({ file, line: lineAt(text, offset), cause, fix });
    const errors: ParseError[] = [];
    const root = parseTree(text, errors, { allowTrailingComma: true });
    const [error] = errors;
    if (error) {
      const code = printParseErrorCode(error.error);
      throw refuse(
        error,
        `This is not valid JSON: ${SYNTAX[code] ?? code}.`,
        "Mend it at this line or just before it.",
      );
    }
    const features = (root && listIn(root)?.children) ?? [];
    if (features[0] && !features.some((feature) => fieldsOf(feature).has("passes"))) {
      throw refuse(
        features[0],
        'No item in this list has a "passes" field.',
        'Give each one "passes": false, or true if it is done.',
      );
    }
    return features.map((feature) => itemOf(feature, refuse));
  },
};

/** An object's values, by key in lower case. */
function fieldsOf(node: Node): Map<string, { key: string; value: Node }> {
  const pairs =
    node.type === "object" ? (node.children ?? []).map((property) => property.children ?? []) : [];
  return new Map(
    pairs.flatMap(([name, value]) => {
      const key = String(name?.value);
      return value ? [[key.trim().toLowerCase(), { key, value }] as const] : [];
    }),
  );
}

function listIn(root: Node): Node | undefined {
  if (root.type === "array") return root;
  const lists = [...fieldsOf(root)].filter(([, { value }]) => value.type === "array");
  const known = lists.find(([key]) => LIST_KEYS.includes(key));
  return (known ??
    lists.find(([, { value }]) => value.children?.some((each) => fieldsOf(each).has("passes"))))?.[1].value;
}

function itemOf(feature: Node, refuse: Refuse): Item {
  const fields = fieldsOf(feature);
  const textAt = (key: string): string => {
    const node = fields.get(key)?.value;
    return node?.type === "string" || node?.type === "number" ? String(node.value).trim() : "";
  };
  const titleKey = TITLE_KEYS.find((key) => textAt(key) !== "");
  if (!titleKey) {
    throw refuse(
      feature,
      "This feature has no title.",
      'Make it an object with a "title", "name" or "description".',
    );
  }
  const rest = [...fields].filter(([key]) => key !== "id" && key !== "passes" && key !== titleKey);
  const details = rest.map(([key, field]) =>
    key === "description" ? textAt(key) : detail(field.key, getNodeValue(field.value)),
  );
  // A title of several lines loses its layout, so the description keeps it.
  const whole = textAt(titleKey).includes("\n") ? [textAt(titleKey)] : [];
  return {
    id: oneLine(textAt("id")) || undefined,
    title: oneLine(textAt(titleKey)),
    description: [...whole, ...details].filter(Boolean).join("\n\n"),
    ...markOf(feature, fields.get("passes")?.value, refuse),
  };
}

function detail(key: string, value: unknown): string {
  const plain = (each: unknown): string => (typeof each === "string" ? each : JSON.stringify(each));
  if (value === null || value === "") return "";
  if (!Array.isArray(value)) return `${key}: ${plain(value)}`;
  return value.length > 0 ? `${key}:\n${value.map((each) => `- ${plain(each)}`).join("\n")}` : "";
}

function markOf(feature: Node, passes: Node | undefined, refuse: Refuse): { done: boolean; tick: Splice } {
  if (!passes) {
    const last = feature.children?.at(-1) ?? feature;
    const end = last.offset + last.length;
    return { done: false, tick: { start: end, end, text: ', "passes": true' } };
  }
  const word = passes.children ? "?" : String(passes.value).trim().toLowerCase();
  const ticked = Object.hasOwn(TICKS, word) ? TICKS[word] : undefined;
  if (ticked === undefined && !Object.values(TICKS).includes(word)) {
    const value = oneLine(JSON.stringify(getNodeValue(passes)), 40);
    throw refuse(passes, `"passes" is ${value}, which is neither true nor false.`, "Write true or false.");
  }
  const text = passes.type === "string" ? `"${ticked}"` : String(ticked);
  return {
    done: ticked === undefined,
    tick: { start: passes.offset, end: passes.offset + passes.length, text },
  };
}
