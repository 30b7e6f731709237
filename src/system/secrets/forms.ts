/** What a secret looks like: by the name that it is given, and by its own form. */

export interface Found {
  kind: string;
  value: string;
}

const SECRET_NAME =
  /(TOKEN|SECRET|PASSWORD|PASSWD|_PASS|API_?KEY|ACCESS_?KEY|PRIVATE_?KEY|CREDENTIALS?)$|SECRET_KEY/i;
/** In the environment, any key is taken for a secret unless its name says that it is not. */
const KEY_NAME = /^(?!.*(PUBLIC|PUBLISHABLE|ANON|SITE|CACHE)).*_KEY$/i;
/** Text is cut to length before it is masked. This much of a known secret, at a cut, is masked too. */
const FRAGMENT = 8;
const ASSIGNMENT = /\b([A-Za-z_][\w-]{0,100})["']?[ \t]*[=:][ \t]*["']?([^\s"'`,;()<>{}[\]$\\]{8,})/g;

/** Sure signs that secretlint's preset passes over. */
const PATTERNS: Record<string, RegExp> = {
  "an Anthropic key": /\bsk-ant-[a-z]+\d+-[\w-]{20,}/g,
  "an AWS access key": /\b(?:AKIA|ASIA)(?!\w*EXAMPLE)[0-9A-Z]{16}\b/g,
  "a Stripe key": /\b[rs]k_live_\w{20,}/g,
  // In a diff that removes one, each line begins with "-".
  "a private key":
    /-----BEGIN [A-Z ]*PRIVATE KEY-----(?=\s)(?:\n-(?!----END)|[\w+/=\s]){40,}(?:-----END [A-Z ]*PRIVATE KEY-----)?/g,
};

const JSON_WEB_TOKEN = /\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})/g;
const VENDOR_TOKEN =
  /\b((?:AIza|gh[pousr]_|github_pat_|glpat-|npm_(?![a-z]+_)|xox[a-z]-|sk-(?=[\w-]*\d))[\w-]{20,})/g;

/** Too common in tests and examples to stop a commit, and still masked. The first group is the secret. */
const SUSPECTS = [
  /\b(?:Bearer|Basic)\s+((?=\S*[\d=])[\w.~+/=-]{12,})/g,
  JSON_WEB_TOKEN,
  VENDOR_TOKEN,
  /:\/\/[^\s:/@]*(:[^\s/@]+@)/g,
  /\b[A-Z_]*(?:TOKEN|SECRET|PASSWORD|_PASS|_KEY)=["']?([^\s"'`$<]{8,})/g,
];

/** The suspects that no word, path or id of a task could be taken for. */
export function tokensIn(text: string): string[] {
  return [JSON_WEB_TOKEN, VENDOR_TOKEN]
    .flatMap((pattern) => text.match(pattern) ?? [])
    .filter((token) => /[A-Za-z\d]{16}/.test(token));
}

/** Words, paths and names in code are not keys, whatever they are assigned to. */
function looksRandom(value: string): boolean {
  return value.length >= 8 && /\d/.test(value) && /[A-Za-z]/.test(value) && !/^[/.~]/.test(value);
}

export function isSecretVariable(name: string, value: string): boolean {
  if (SECRET_NAME.test(name)) return looksRandom(value) || /^[\w-]{16,}$/.test(value);
  return KEY_NAME.test(name) && looksRandom(value) && value.length >= 16;
}

export function keysIn(text: string): Found[] {
  return Object.entries(PATTERNS).flatMap(([kind, pattern]) =>
    (text.match(pattern) ?? []).map((value) => ({ kind, value })),
  );
}

export function suspectsIn(text: string): string[] {
  const matches = SUSPECTS.flatMap((pattern) => [...text.matchAll(pattern)]);
  return [...assignedSecrets(text), ...matches.map(([, secret = ""]) => secret)];
}

export function assignedSecrets(text: string): string[] {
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

export async function lint(text: string): Promise<Found[]> {
  if (text.trim() === "") return [];
  linter ??= loadLinter();
  return (await linter)(text);
}

/** A known secret as the text has it: escaped for JSON, or with its start or its end cut off. */
export function disguisesOf(secret: string, text: string): string[] {
  const found = [JSON.stringify(secret).slice(1, -1)].filter((escaped) => text.includes(escaped));
  for (let length = FRAGMENT; length < secret.length && text.includes(secret.slice(0, length)); length++) {
    if (text.includes(`${secret.slice(0, length)}…`)) found.push(`${secret.slice(0, length)}…`);
  }
  for (let length = FRAGMENT; length < secret.length && text.includes(secret.slice(-length)); length++) {
    // A password may end in an ordinary word.
    if (length >= 2 * FRAGMENT || looksRandom(secret.slice(-length))) found.push(secret.slice(-length));
  }
  return found;
}
