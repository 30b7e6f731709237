/** Finding secrets in work before it is committed, and masking them in what is stored or shown. */
import { readFileSync } from "node:fs";
import { parseEnv } from "node:util";
import type { Git } from "../../repo/git/git.ts";
import { printable } from "../process/output.ts";
import { decode } from "../text-file.ts";
import {
  assignedSecrets,
  disguisesOf,
  type Found,
  isSecretVariable,
  keysIn,
  lint,
  suspectsIn,
  tokensIn,
} from "./forms.ts";

const MASK = "[masked]";
/** Fields that a run steers by. A command may print a commit as "token: …". */
const GIT_IDS = ["commit", "base", "tree"];
/** The address of a service on the developer's own machine, as in every compose file. */
const LOCAL_ADDRESS =
  /@(localhost|127\.0\.0\.1|[\w-]+|([\w.-]+\.)?(example(\.\w+)?|test|invalid))(:\d+)?(\/|$)/;

export class Secrets {
  /** Values from the environment and from copied files. No pattern is needed to know these. */
  readonly #known = new Set<string>();

  /** Whether each known value is already committed. */
  readonly #checked = new Map<string, boolean>();

  constructor(...environments: Readonly<Record<string, string | undefined>>[]) {
    for (const environment of environments) this.#learnVariables(environment);
  }

  /** Learns the secrets in a file such as .env. */
  learn(path: string): void {
    const { text } = decode(readFileSync(path));
    for (const value of assignedSecrets(text)) this.#known.add(value);
    this.#learnVariables(parseEnv(text.replace(/\r\n?/g, "\n")) as Record<string, string>);
  }

  #learnVariables(variables: Readonly<Record<string, string | undefined>>): void {
    for (const [name, value = ""] of Object.entries(variables)) {
      if (isSecretVariable(name, value)) this.#known.add(value);
    }
  }

  /** A value that the repository already holds, such as a development password, is no secret. */
  async forgetCommitted(git: Git): Promise<void> {
    const unchecked = [...this.#known].filter((value) => !this.#checked.has(value) && !value.includes("\n"));
    if (unchecked.length === 0) return;
    const found = await git.runOrNull(
      ["grep", "-ohIF", "--no-color", "--no-line-number", "-f", "-", "HEAD", "--"],
      { input: unchecked.join("\n") },
    );
    for (const value of unchecked) this.#checked.set(value, found?.split("\n").includes(value) ?? false);
  }

  /** The kind of secret that a file's new text holds. It answers only when sure, since it stops a commit. */
  async kindIn(path: string, text: string): Promise<string | undefined> {
    if (/(^|\/)\.env(\.(?!example|sample|template|test)\w+)?$/.test(path) && assignedSecrets(text).length > 0)
      return "a key in an environment file";
    return (await this.#find(text))[0]?.kind;
  }

  /** A copy of any JSON value, with what would stop a commit masked and all else as it was. */
  async withhold<Value>(value: Value): Promise<Value> {
    const secrets = (await this.#find(textsIn(value))).map((found) => found.value).filter(Boolean);
    return (secrets.length === 0 ? value : mapTexts(value, (text) => masked(text, secrets))) as Value;
  }

  /**
   * A copy of any JSON value with its secrets masked. It masks on suspicion, since that stops nothing.
   * Control characters go first: one inside a secret would hide it here, and not on a terminal.
   */
  async mask<Value>(value: Value): Promise<Value> {
    const plain = mapTexts(value, printable);
    const secrets = await this.#suspectsIn(textsIn(plain));
    return (secrets.size === 0 ? plain : mapTexts(plain, (text) => masked(text, secrets))) as Value;
  }

  /** For text that cannot wait for secretlint to load. It knows fewer vendors' keys. */
  maskNow(text: string): string {
    const plain = printable(text);
    return masked(plain, this.#plainSuspectsIn(plain));
  }

  /** Masks only what is surely a secret, so that it may be given a user's own words. */
  maskSure(text: string): string {
    return masked(text, [...this.#plainFind(text).map(({ value }) => value), ...tokensIn(text)]);
  }

  /** One part of a long text, masked. A secret that begins before it, or ends after it, is masked too. */
  async maskPart(before: string, part: string, after: string): Promise<string> {
    const whole = before + part + after;
    return masked(whole, await this.#suspectsIn(whole), before.length, before.length + part.length);
  }

  async #suspectsIn(whole: string): Promise<Set<string>> {
    const linted = await lint(whole);
    return new Set([...this.#plainSuspectsIn(whole), ...linted.map(({ value }) => value)].filter(Boolean));
  }

  #plainSuspectsIn(whole: string): Set<string> {
    const suspects = [
      ...this.#plainFind(whole).map(({ value }) => value),
      ...[...this.#known].flatMap((value) => disguisesOf(value, whole)),
      ...suspectsIn(whole),
    ];
    return new Set(suspects.filter(Boolean));
  }

  async #find(text: string): Promise<Found[]> {
    return [...this.#plainFind(text), ...(await lint(text))].filter(
      ({ value }) => !LOCAL_ADDRESS.test(value) && !this.#checked.get(value),
    );
  }

  #plainFind(text: string): Found[] {
    return [
      ...[...this.#known]
        .filter((value) => text.includes(value))
        .map((value) => ({ kind: "one of your own keys", value })),
      ...keysIn(text),
    ];
  }
}

/** Finds can overlap, and replacing one at a time would leave the rest of another in plain sight. */
function masked(text: string, secrets: Iterable<string>, from = 0, to = text.length): string {
  const spans: [start: number, end: number][] = [];
  for (const secret of secrets) {
    for (let at = text.indexOf(secret); at >= 0; at = text.indexOf(secret, at + secret.length))
      spans.push([at, at + secret.length]);
  }
  let [result, reached] = ["", from];
  for (const [start, end] of spans.toSorted(([a], [b]) => a - b)) {
    if (end <= from || start >= to) continue;
    if (start >= reached || reached === from) result += text.slice(reached, start) + MASK;
    reached = Math.max(reached, end);
  }
  return result + text.slice(reached, to);
}

function textsIn(value: unknown): string {
  const texts: string[] = [];
  mapTexts(value, (text) => String(texts.push(text)));
  return texts.join("\n");
}

function mapTexts(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((each) => mapTexts(each, change));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, each]) => [key, GIT_IDS.includes(key) ? each : mapTexts(each, change)]),
  );
}
