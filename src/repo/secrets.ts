/** Finding secrets in work before it is committed, and masking them in what is stored or shown. */
import { readFileSync } from "node:fs";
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
const ASSIGNMENT = /\b([A-Za-z_][\w-]*)["']?[ \t]*[=:][ \t]*["']?([^\s"'`,;()<>{}[\]$\\]{8,})/g;
/** The address of a service on the developer's own machine, as in every compose file. */
const LOCAL_ADDRESS =
  /@(localhost|127\.0\.0\.1|[\w-]+|([\w.-]+\.)?(example(\.\w+)?|test|invalid))(:\d+)?(\/|$)/;

/** Sure signs that secretlint's preset passes over. */
const PATTERNS: Record<string, RegExp> = {
  "an Anthropic key": /\bsk-ant-[a-z]+\d+-[\w-]{20,}/g,
  "an AWS access key": /\b(?:AKIA|ASIA)(?!\w*EXAMPLE)[0-9A-Z]{16}\b/g,
  "a Stripe key": /\b[rs]k_live_\w{20,}/g,
  "a private key":
    /-----BEGIN [A-Z ]*PRIVATE KEY-----\s+[\w+/=\s]{40,}(?:-----END [A-Z ]*PRIVATE KEY-----)?/g,
};

/** Too common in tests and examples to stop a commit, and still masked. The first group is the secret. */
const SUSPECTS = [
  /\b(?:Bearer|Basic)\s+((?=\S*[\d=])[\w.~+/=-]{12,})/g,
  /\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})/g,
  /\b(AIza[\w-]{30,})/g,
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
    for (const [name, value = ""] of environments.flatMap((environment) => Object.entries(environment))) {
      if (SECRET_NAME.test(name) && (looksRandom(value) || /^[\w-]{16,}$/.test(value)))
        this.#known.add(value);
    }
  }

  /** Learns the secrets in a file such as .env. */
  learn(path: string): void {
    for (const value of assignedSecrets(readFileSync(path, "utf8"))) this.#known.add(value);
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

  /** A copy of any JSON value with its secrets masked. It masks on suspicion, since that stops nothing. */
  async mask<Value>(value: Value): Promise<Value> {
    const texts: string[] = [];
    mapTexts(value, (text) => String(texts.push(text)));
    const secrets = await this.#suspectsIn(texts.join("\n"));
    return secrets.size === 0 ? value : (mapTexts(value, (text) => masked(text, secrets)) as Value);
  }

  /** One part of a long text, masked. A secret that begins before it, or ends after it, is masked too. */
  async maskPart(before: string, part: string, after: string): Promise<string> {
    const whole = before + part + after;
    return masked(whole, await this.#suspectsIn(whole), before.length, before.length + part.length);
  }

  async #suspectsIn(whole: string): Promise<Set<string>> {
    const suspects = SUSPECTS.flatMap((pattern) =>
      [...whole.matchAll(pattern)].map(([, secret = ""]) => secret),
    );
    const secrets = new Set([
      ...(await this.#find(whole)).map((found) => found.value),
      ...assignedSecrets(whole),
      ...suspects,
    ]);
    secrets.delete("");
    return secrets;
  }

  async #find(text: string): Promise<Found[]> {
    if (text.trim() === "") return [];
    linter ??= loadLinter();
    return [
      ...[...this.#known]
        .filter((value) => text.includes(value))
        .map((value) => ({ kind: "one of your own keys", value })),
      ...Object.entries(PATTERNS).flatMap(([kind, pattern]) =>
        (text.match(pattern) ?? []).map((value) => ({ kind, value })),
      ),
      ...(await (await linter)(text)),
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

function mapTexts(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((each) => mapTexts(each, change));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, each]) => [key, GIT_IDS.includes(key) ? each : mapTexts(each, change)]),
  );
}
