/**
 * The user's own secrets, known by their values. They are kept for the whole process, like the environment
 * that most come from, so that every output can mask them without being handed anything.
 */
import { couldBeInName, couldBeSetting, isWordLike, looksGenerated, secretsInVariable } from "./variables.ts";

interface KnownSecret {
  value: string;
  /** The variables that hold it. */
  names: Set<string>;
  /** Matches it as it is, escaped for JSON or a URL, or wrapped across lines. */
  pattern: RegExp;
  /** Whether the repository holds it already. Undefined until that has been looked up. */
  committed?: boolean;
}

/** Text may be cut to length before it is masked. This much of a secret, at a cut, is masked too. */
const MIN_FRAGMENT = 8;

/** A word does not start inside another, a path or an id. It does after JSON's \n, a colour code or `-p`. */
const WORD_START = String.raw`^|[^\w/-]|\\[nt]|\[[\d;]*m|\s-p`;

const known = new Map<string, KnownSecret>();

export function learnVariables(variables: Readonly<Record<string, string | undefined>>): void {
  for (const [name, content = ""] of Object.entries(variables)) {
    for (const value of secretsInVariable(name, content)) {
      const secret = known.get(value) ?? { value, names: new Set(), pattern: patternFor(value) };
      secret.names.add(name);
      known.set(value, secret);
    }
  }
}

learnVariables(process.env);

function patternFor(value: string): RegExp {
  const forms = new Set([value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value)]);
  const any = [...forms]
    .map((form) => form.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+"))
    .join("|");
  if (isWordLike(value)) return new RegExp(`(?<=${WORD_START})(?:${any})(?![\\w/-]|\\.\\w)`, "g");
  // A task's id is printed, and read back from a commit's trailer.
  return new RegExp(couldBeInName(value) ? `(?<![a-z\\d]-)(?:${any})(?!-[a-z\\d])` : any, "g");
}

/** Looks up which secrets the repository holds. `search` returns those of the values that it finds there. */
export async function markCommitted(search: (values: string[]) => Promise<string[]>): Promise<void> {
  const unchecked = [...known.values()].filter(
    ({ value, committed }) => committed === undefined && !value.includes("\n"),
  );
  if (unchecked.length === 0) return;
  const found = await search(unchecked.map(({ value }) => value));
  for (const secret of unchecked) secret.committed = found.includes(secret.value);
}

/** Whether the repository already holds this value, as it may a development password. */
export function isCommitted(value: string): boolean {
  return known.get(value)?.committed ?? false;
}

/** A committed value that could be ordinary text, such as the project's own name, is left readable. */
function secretsToMask(): KnownSecret[] {
  return [...known.values()].filter(({ value, committed }) => !committed || looksGenerated(value));
}

/** The names of the variables whose values are masked. */
export function maskedNames(): string[] {
  return [...new Set(secretsToMask().flatMap(({ names }) => [...names]))].toSorted();
}

/** Whether the text is just a secret that is also an ordinary word. */
export function isKnownWord(text: string): boolean {
  return known.has(text) && isWordLike(text);
}

/** Where the text has a known secret, whole or cut short. */
export function knownSpansIn(text: string): [start: number, end: number][] {
  return secretsToMask().flatMap(({ value, pattern }) => [
    ...[...text.matchAll(pattern)].map(({ 0: match, index }): [number, number] => [
      index,
      index + match.length,
    ]),
    // The end of a whole secret is no fragment: the pattern has decided about that one.
    ...spansOf(fragmentsIn(text, value), text).filter(([, end]) => !text.endsWith(value, end)),
  ]);
}

/** The known secrets that the text holds, and that could be no ordinary word. */
export function sureKnownIn(text: string): string[] {
  return [...known.keys()].filter((value) => !isWordLike(value) && text.includes(value));
}

/** Whether a value is known only from variables that may hold a mere setting. */
export function isKnownSetting(value: string): boolean {
  const secret = known.get(value);
  return secret !== undefined && [...secret.names].every((name) => couldBeSetting(name, value));
}

export function spansOf(parts: Iterable<string>, text: string): [start: number, end: number][] {
  const spans: [number, number][] = [];
  for (const part of parts) {
    for (let at = text.indexOf(part); at >= 0 && part; at = text.indexOf(part, at + part.length))
      spans.push([at, at + part.length]);
  }
  return spans;
}

/** The start of a secret before an ellipsis, and its end with the start cut off. */
function fragmentsIn(text: string, secret: string): string[] {
  const found: string[] = [];
  for (let length = MIN_FRAGMENT; length < secret.length && text.includes(secret.slice(0, length)); length++)
    found.push(`${secret.slice(0, length)}…`);
  for (let length = MIN_FRAGMENT; length < secret.length && text.includes(secret.slice(-length)); length++) {
    // A password may end in an ordinary word.
    if (length >= 2 * MIN_FRAGMENT || looksGenerated(secret.slice(-length)))
      found.push(secret.slice(-length));
  }
  return found;
}
