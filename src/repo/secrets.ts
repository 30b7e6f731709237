/** Finding secrets in work before it is committed, and masking them in what is stored or shown. */
import { readFileSync } from "node:fs";
import { parseEnv } from "node:util";
import { decode } from "../input/text-file.ts";
import { printable } from "../process/output.ts";
import type { Git } from "./git.ts";

interface Found {
  kind: string;
  value: string;
}

const MASK = "[masked]";
/** Fields that a run steers by. A command may print a commit as "token: …". */
const GIT_IDS = ["commit", "base", "tree"];
const SECRET_NAME =
  /(TOKEN|SECRET|PASSWORD|PASSWD|_PASS|API_?KEY|ACCESS_?KEY|PRIVATE_?KEY|CREDENTIALS?)$|SECRET_KEY/i;
/** In the environment, any key is taken for a secret unless its name says that it is not. */
const KEY_NAME = /^(?!.*(PUBLIC|PUBLISHABLE|ANON|SITE|CACHE)).*_KEY$/i;
/** Text is cut to length before it is masked. This much of a known secret, at a cut, is masked too. */
const FRAGMENT = 8;
const ASSIGNMENT = /\b([A-Za-z_][\w-]*)["']?[ \t]*[=:][ \t]*["']?([^\s"'`,;()<>{}[\]$\\]{8,})/g;
/** The address of a service on the developer's own machine, as in every compose file. */
const LOCAL_ADDRESS =
  /@(localhost|127\.0\.0\.1|[\w-]+|([\w.-]+\.)?(example(\.\w+)?|test|invalid))(:\d+)?(\/|$)/;

/** Sure signs that secretlint's preset passes over. */
const PATTERNS: Record<string, RegExp> = {
  "an Anthropic key": /\bsk-ant-[a-z]+\d+-[\w-]{20,}/g,
  "an AWS access key": /\b(?:AKIA|ASIA)(?!\w*EXAMPLE)[0-9A-Z]{16}\b/g,
  "a Stripe key": /\b[rs]k_live_\w{20,}/g,
  // In a diff that removes one, each line begins with "-".
  "a private key":
    /-----BEGIN [A-Z ]*PRIVATE KEY-----(?=\s)(?:\n-(?!----END)|[\w+/=\s]){40,}(?:-----END [A-Z ]*PRIVATE KEY-----)?/g,
};

/** Too common in tests and examples to stop a commit, and still masked. The first group is the secret. */
const SUSPECTS = [
  /\b(?:Bearer|Basic)\s+((?=\S*[\d=])[\w.~+/=-]{12,})/g,
  /\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})/g,
  /\b((?:AIza|gh[pousr]_|github_pat_|glpat-|npm_(?![a-z]+_)|xox[a-z]-|sk-(?=[\w-]*\d))[\w-]{20,})/g,
  /:\/\/[^\s:/@]*(:[^\s/@]+@)/g,
  /\b[A-Z_]*(?:TOKEN|SECRET|PASSWORD|_PASS|_KEY)=["']?([^\s"'`$<]{8,})/g,
];

/** Words, paths and names in code are not keys, whatever they are assigned to. */
function looksRandom(value: string): boolean {
  return value.length >= 8 && /\d/.test(value) && /[A-Za-z]/.test(value) && !/^[/.~]/.test(value);
}

function assignedSecrets(text: string): string[] {
  return [...text.matchAll(ASSIGNMENT)].flatMap(([, name = "", value = ""]) =>
    SECRET_NAME.test(name.replaceAll("-", "_")) && looksRandom(value) ? [value] : [],
  );
}

let linter: Promise<(text: string) => Promise<Found[]>> | undefined;

async function loadLinter(): Promise<(text: string) => Promise<Found[]>> {
  const [{ lintSource }, preset, { secretLintProfiler }] = await Promise.all([
    import("@secretlint/core"),
    import("@secretlint/secretlint-rule-preset-recommend"),
    import("@secretlint/profiler"),
  ]);
  // It keeps every timing mark for the life of the process, and slows down with each.
  secretLintProfiler.mark = () => {};
  // With this rule, a "secretlint-disable" comment in the text would switch the scan off.
  const rules = preset.rules
    .filter(({ meta }) => !meta.id.endsWith("filter-comments"))
    .map((rule) => ({ id: rule.meta.id, rule }));
  return async (content) => {
    const source = { content, filePath: "text", contentType: "text" } as const;
    const { messages } = await lintSource({ source, options: { config: { rules }, noPhysicFilePath: true } });
    return messages.map(({ messageId, range }) => ({ kind: messageId, value: content.slice(...range) }));
  };
}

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
      const named = SECRET_NAME.test(name);
      if (
        looksRandom(value)
          ? named || (KEY_NAME.test(name) && value.length >= 16)
          : named && /^[\w-]{16,}$/.test(value)
      )
        this.#known.add(value);
    }
  }

  /** A value that the repository already holds, such as a development password, is no secret. */
  async forgetCommitted(git: Git): Promise<void> {
    const unchecked = [...this.#known].filter((value) => !this.#checked.has(value) && !value.includes("\n"));
    if (unchecked.length === 0) return;
    const found = await git.ask(
      ["grep", "-ohIF", "--no-color", "--no-line-number", "-f", "-", "HEAD", "--"],
      { input: unchecked.join("\n") },
    );
    for (const value of unchecked) this.#checked.set(value, found?.split("\n").includes(value) ?? false);
  }

  /** The kind of secret that a file's new text holds. It answers only when sure, since it stops a commit. */
  async kindIn(path: string, text: string): Promise<string | undefined> {
    if (/(^|\/)\.env(\.(?!example|sample|template|test)\w+)?$/.test(path) && assignedSecrets(text).length > 0)
      return "a key in an environment file";
    return (await this.#find(text)).find(
      ({ value }) => !LOCAL_ADDRESS.test(value) && !this.#checked.get(value),
    )?.kind;
  }

  /**
   * A copy of any JSON value with its secrets masked. It masks on suspicion, since that stops nothing.
   * Control characters go first: one inside a secret would hide it here, and not on a terminal.
   */
  async mask<Value>(value: Value): Promise<Value> {
    const texts: string[] = [];
    const plain = mapTexts(value, (text) => texts[texts.push(printable(text)) - 1] ?? "");
    const secrets = await this.#suspectsIn(texts.join("\n"));
    return (secrets.size === 0 ? plain : mapTexts(plain, (text) => masked(text, secrets))) as Value;
  }

  /** For text that cannot wait for secretlint to load. It knows fewer vendors' keys. */
  maskNow(text: string): string {
    const plain = printable(text);
    return masked(plain, this.#plainSuspectsIn(plain));
  }

  /** Masks only what is surely a secret, so that it may be given a user's own words. */
  maskSure(text: string): string {
    return masked(
      text,
      this.#plainFind(text).map(({ value }) => value),
    );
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
      ...assignedSecrets(whole),
      ...SUSPECTS.flatMap((pattern) => [...whole.matchAll(pattern)].map(([, secret = ""]) => secret)),
    ];
    return new Set(suspects.filter(Boolean));
  }

  async #find(text: string): Promise<Found[]> {
    return [...this.#plainFind(text), ...(await lint(text))];
  }

  #plainFind(text: string): Found[] {
    return [
      ...[...this.#known]
        .filter((value) => text.includes(value))
        .map((value) => ({ kind: "one of your own keys", value })),
      ...Object.entries(PATTERNS).flatMap(([kind, pattern]) =>
        (text.match(pattern) ?? []).map((value) => ({ kind, value })),
      ),
    ];
  }
}

async function lint(text: string): Promise<Found[]> {
  if (text.trim() === "") return [];
  linter ??= loadLinter();
  return (await linter)(text);
}

/** A known secret as the text has it: escaped for JSON, or with its start or its end cut off. */
function disguisesOf(secret: string, text: string): string[] {
  const found = [JSON.stringify(secret).slice(1, -1)].filter((escaped) => text.includes(escaped));
  for (let length = FRAGMENT; length < secret.length && text.includes(secret.slice(0, length)); length++) {
    if (text.includes(`${secret.slice(0, length)}…`)) found.push(`${secret.slice(0, length)}…`);
  }
  for (let length = FRAGMENT; length < secret.length && text.includes(secret.slice(-length)); length++)
    found.push(secret.slice(-length));
  return found;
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

function mapTexts(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((each) => mapTexts(each, change));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, each]) => [key, GIT_IDS.includes(key) ? each : mapTexts(each, change)]),
  );
}
