/**
 * Masking secrets, and finding one that must stop a commit. Masking belongs where text leaves Lineage, and
 * docs/architecture.md lists those places. Code that only passes text on to one of them needs no call.
 */
import { stripVTControlCharacters } from "node:util";
import { assignedSecrets, type FoundSecret, keysIn, suspectsIn } from "./forms.ts";
import { isCommitted, isKnownSetting, isKnownWord, knownSpansIn, spansOf, sureKnownIn } from "./known.ts";
import { couldBeInName } from "./variables.ts";

const MASK = "[masked]";
/** The fields that a run steers by. They hold ids and paths, which masking would break. No agent writes one. */
const STEERING_FIELDS = new Set(
  "task dependsOn journey session step to from commit base tree branch entry directory".split(" "),
);
/** These hold ids and paths too, but in a report an agent may put any text there. */
const NAME_FIELDS = new Set(["id", "files", "paths", "conflicts"]);
/** The address of a service on the developer's own machine, as in every compose file. */
const LOCAL_ADDRESS =
  /@(localhost|127\.0\.0\.1|[\w-]+|([\w.-]+\.)?(example(\.\w+)?|test|invalid))(:\d+)?(\/|$)/;
/** Control characters other than tab and line feed, and the marks that reorder text. */
const UNPRINTABLE = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Text with no escape sequence or control character that could drive a terminal. */
export function printable(text: string): string {
  if (text.search(UNPRINTABLE) < 0) return text;
  return stripVTControlCharacters(text).replace(/\r\n?/g, "\n").replace(UNPRINTABLE, "");
}

/**
 * Masks whatever may be a secret, and changes nothing else. With `from` and `to` it returns only that part
 * of the text, in which a secret that begins before it or ends after it is masked too.
 */
export function maskText(text: string, from = 0, to = text.length): string {
  return replaceSpans(text, [...knownSpansIn(text), ...spansOf(formsIn(text), text)], from, to);
}

/**
 * Any JSON value, printable and masked. It is copied if that changes it. Control characters go first, since one inside
 * a secret would hide it here and not on a terminal.
 */
export function mask<Value>(value: Value): Value {
  return maskFields(value, () => false);
}

/** As `mask`, but a task stays as it was written: its agent needs the words, and a tick finds its line by them. */
export function maskForJournal<Value>(value: Value): Value {
  return maskFields(value, isTaskText);
}

/** As `maskForJournal`, but a task loses what is surely a secret, since it is leaving the machine. */
export function maskForRemote<Value>(value: Value): Value {
  return mapTexts(maskForJournal(value), (text, field) => (isTaskText(field) ? maskSure(text) : text));
}

/** Masks only what is surely a secret, for text that is the user's own. */
export function maskSure(text: string): string {
  const secrets = sureSecretsIn(text).map(({ value }) => value);
  return replaceSpans(text, spansOf(secrets, text));
}

/** The kind of secret that a file's new text holds. It answers only when sure, since that stops a commit. */
export function secretKindIn(path: string, text: string): string | undefined {
  if (/(^|\/)\.env(\.(?!example|sample|template|test)\w+)?$/.test(path) && assignedSecrets(text).length > 0)
    return "a key in an environment file";
  return sureSecretsIn(text).find(({ value }) => !isKnownSetting(value))?.kind;
}

function sureSecretsIn(text: string): FoundSecret[] {
  const own = sureKnownIn(text).map((value) => ({ kind: "one of your own keys", value }));
  return [...own, ...keysIn(text)].filter(({ value }) => !LOCAL_ADDRESS.test(value) && !isCommitted(value));
}

function formsIn(text: string): Set<string> {
  return new Set([...keysIn(text).map(({ value }) => value), ...suspectsIn(text)]);
}

/** Only a task has fields of these names. */
function isTaskText(field: string): boolean {
  return field === "title" || field === "description";
}

/** A secret that is recognised in one field, as in `TOKEN=…`, is masked in all the others too. */
function maskFields<Value>(value: Value, isSpared: (field: string) => boolean): Value {
  const texts = new Set<string>();
  visitTexts(value, "", (text, field) => {
    if (!isSpared(field)) texts.add(text);
  });
  const given = [...texts].join("\n");
  const isPlain = given.search(UNPRINTABLE) < 0;
  const plain = isPlain
    ? value
    : mapTexts(value, (text, field) => (isSpared(field) ? text : printable(text)));
  const whole = isPlain ? given : [...texts].map(printable).join("\n");
  const forms = formsIn(whole);
  if (forms.size === 0 && knownSpansIn(whole).length === 0) return plain;
  return mapTexts(plain, (text, field) => {
    const spans = isSpared(field) ? [] : [...knownSpansIn(text), ...spansOf(forms, text)];
    return spans.length === 0 || isName(text, field) ? text : replaceSpans(text, spans);
  });
}

/** Whether a field holds an id, a path or a keyword such as an outcome, which is only spelt like a password. */
function isName(text: string, field: string): boolean {
  if (!NAME_FIELDS.has(field)) return !["", "output", "evidence"].includes(field) && isKnownWord(text);
  if (!/^[\w./*-]+$/.test(text) || suspectsIn(text).includes(text)) return false;
  return sureSecretsIn(text).every(({ value }) => couldBeInName(value));
}

/** As `mapTexts`, but it only looks, which is much quicker for a large value. */
function visitTexts(value: unknown, field: string, visit: (text: string, field: string) => void): void {
  if (typeof value === "string" && !STEERING_FIELDS.has(field)) visit(value, field);
  else if (Array.isArray(value)) for (const each of value) visitTexts(each, field, visit);
  else if (typeof value === "object" && value !== null)
    for (const name of Object.keys(value)) visitTexts((value as Record<string, unknown>)[name], name, visit);
}

/** Changes every text outside the steering fields. `field` is the name of the one that holds it, if any. */
function mapTexts<Value>(value: Value, change: (text: string, field: string) => string, field = ""): Value {
  if (typeof value === "string") return (STEERING_FIELDS.has(field) ? value : change(value, field)) as Value;
  if (Array.isArray(value)) return value.map((each) => mapTexts(each, change, field)) as Value;
  if (typeof value !== "object" || value === null) return value;
  const fields = Object.entries(value).map(([name, each]) => [name, mapTexts(each, change, name)]);
  return Object.fromEntries(fields) as Value;
}

/** Spans can overlap, and replacing one at a time would leave the rest of another in plain sight. */
function replaceSpans(
  text: string,
  spans: [start: number, end: number][],
  from = 0,
  to = text.length,
): string {
  let [result, reached] = ["", from];
  for (const [start, end] of spans.toSorted(([a], [b]) => a - b)) {
    if (end <= from || start >= to) continue;
    if (start >= reached || reached === from) result += text.slice(reached, start) + MASK;
    reached = Math.max(reached, end);
  }
  return result + text.slice(reached, to);
}
