/**
 * Masking secrets, and finding one that must stop a commit. Masking belongs where text leaves Lineage, and
 * docs/architecture.md lists those places. Code that only passes text on to one of them needs no call.
 */
import { stripVTControlCharacters } from "node:util";
import { assignedSecrets, type FoundSecret, keysIn, suspectsIn } from "./forms.ts";
import { isCommitted, isKnownWord, knownSpansIn, spansOf, sureKnownIn } from "./known.ts";

const MASK = "[masked]";
/** Fields that a run steers by. A command may print a commit as "token: …". */
const STEERING_FIELDS = ["commit", "base", "tree", "directory"];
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
 * A copy of any JSON value, printable and masked. Control characters go first, since one inside a secret
 * would hide it here and not on a terminal.
 */
export function mask<Value>(value: Value): Value {
  return maskAround(value, undefined);
}

/** As `mask`, but a task stays as it was written: its agent needs the words, and a tick finds its line by them. */
export function maskForJournal<Value>(value: Value): Value {
  return maskAround(value, (task) => task);
}

/** As `maskForJournal`, but a task loses what is surely a secret, since it is leaving the machine. */
export function maskForRemote<Value>(value: Value): Value {
  return maskAround(value, (task) => mapTexts(task, maskSure, undefined));
}

/** Masks only what would stop a commit, for text that is the user's own. */
export function maskSure(text: string): string {
  const secrets = sureSecretsIn(text).map(({ value }) => value);
  return replaceSpans(text, spansOf(secrets, text));
}

/** The kind of secret that a file's new text holds. It answers only when sure, since that stops a commit. */
export function secretKindIn(path: string, text: string): string | undefined {
  if (/(^|\/)\.env(\.(?!example|sample|template|test)\w+)?$/.test(path) && assignedSecrets(text).length > 0)
    return "a key in an environment file";
  return sureSecretsIn(text)[0]?.kind;
}

function sureSecretsIn(text: string): FoundSecret[] {
  const own = sureKnownIn(text).map((value) => ({ kind: "one of your own keys", value }));
  return [...own, ...keysIn(text)].filter(({ value }) => !LOCAL_ADDRESS.test(value) && !isCommitted(value));
}

function formsIn(text: string): Set<string> {
  return new Set([...keysIn(text).map(({ value }) => value), ...suspectsIn(text)]);
}

type ChangeTask = ((task: object) => unknown) | undefined;

/** A secret that is recognised in one field, as in `TOKEN=…`, is masked in all the others too. */
function maskAround<Value>(value: Value, changeTask: ChangeTask): Value {
  const texts: string[] = [];
  const collect = (text: string): string => texts[texts.push(printable(text)) - 1] ?? "";
  const plain = mapTexts(value, collect, changeTask);
  const whole = texts.join("\n");
  const forms = formsIn(whole);
  if (forms.size === 0 && knownSpansIn(whole).length === 0) return plain as Value;
  // A field that is just a word may be a task's id or an outcome, whatever password is spelt the same.
  const change = (text: string, field: string | undefined): string =>
    field !== undefined && field !== "output" && isKnownWord(text)
      ? text
      : replaceSpans(text, [...knownSpansIn(text), ...spansOf(forms, text)]);
  return mapTexts(plain, change, changeTask && ((task) => task)) as Value;
}

function mapTexts(
  value: unknown,
  change: (text: string, field: string | undefined) => string,
  changeTask: ChangeTask,
  field?: string,
): unknown {
  if (typeof value === "string") return change(value, field);
  if (Array.isArray(value)) return value.map((each) => mapTexts(each, change, changeTask, field));
  if (typeof value !== "object" || value === null) return value;
  if (changeTask && "title" in value && "description" in value) return changeTask(value);
  return Object.fromEntries(
    Object.entries(value).map(([key, each]) => [
      key,
      STEERING_FIELDS.includes(key) ? each : mapTexts(each, change, changeTask, key),
    ]),
  );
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
