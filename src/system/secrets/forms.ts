/** Secrets that are known by their form, such as a vendor's key, with no need to have seen them before. */
import { isSecretName, looksGenerated } from "./variables.ts";

export interface FoundSecret {
  kind: string;
  value: string;
}

const ASSIGNMENT = /\b([A-Za-z_][\w-]{0,100})["']?[ \t]*[=:][ \t]*["']?([^\s"'`,;()<>{}[\]$\\]{8,})/g;

/** Keys that secretlint's preset passes over. */
const KEYS: Record<string, RegExp> = {
  "an Anthropic key": /\bsk-ant-[a-z]+\d+-[\w-]{20,}/g,
  "an AWS access key": /\b(?:AKIA|ASIA)(?!\w*EXAMPLE)[0-9A-Z]{16}\b/g,
  "a Stripe key": /\b[rs]k_live_\w{20,}/g,
  // In a diff that removes one, each line begins with "-".
  "a private key":
    /-----BEGIN [A-Z ]*PRIVATE KEY-----(?=\s)(?:\n-(?!----END)|[\w+/=\s]){40,}(?:-----END [A-Z ]*PRIVATE KEY-----)?/g,
};

/** Forms that are too common in tests and examples to stop a commit. The first group is the secret. */
const SUSPECTS = [
  /\b(?:Bearer|Basic)\s+((?=\S*[\d=])[\w.~+/=-]{12,})/g,
  // The bound keeps a long run of these letters quick to scan.
  /(eyJ[\w-]{8,2000}\.[\w-]{8,}\.[\w-]{8,})/g,
  // A capital or a long run tells a vendor's token from a task's id, such as "sk-2-fix-the-login-page-layout".
  // A token does not start inside a word, but it does after JSON's \n.
  /(?<!(?<!\\)\w-?)((?:AIza|gh[pousr]_|github_pat_|glpat-|npm_(?![a-z]+_)|xox[a-z]-|sk-(?=[\w-]*\d))(?=[\w-]*(?:[A-Z]|[a-z\d]{16}))[\w-]{20,})/g,
  /:\/\/[^\s:/@]*(:[^\s/@"\\]+@)/g,
  /\b[A-Z_]*(?:TOKEN|SECRET|PASSWORD|_PASS|_KEY)=["']?((?!\[)[^\s"'`$<\\]{8,})/g,
];

let vendorRules: ((text: string) => FoundSecret[]) | undefined;

/**
 * Adds secretlint's rules for some two dozen vendors. They are called directly, since its own runner is
 * asynchronous and text is masked as it is written.
 */
export async function loadVendorRules(): Promise<void> {
  const { rules } = await import("@secretlint/secretlint-rule-preset-recommend");
  let reports: { message: string; range: [number, number] }[] = [];
  const context = {
    createTranslator: () => (messageId: string) => messageId,
    report: (report: (typeof reports)[number]) => reports.push(report),
  };
  // With the filter rule, a "secretlint-disable" comment in the text would switch the scan off.
  const scanners = rules
    .filter(({ meta }) => !meta.id.endsWith("filter-comments"))
    .map((rule) => rule.create(context as never, {}));
  vendorRules = (content) => {
    reports = [];
    // Only the rule for .p12 files returns a promise, and this text has no extension.
    for (const scanner of scanners) void scanner.file?.({ content, filePath: "text", ext: "" } as never);
    return reports.map(({ message, range }) => ({ kind: message, value: content.slice(...range) }));
  };
}

/** What is surely a key. */
export function keysIn(text: string): FoundSecret[] {
  const own = Object.entries(KEYS).flatMap(([kind, pattern]) =>
    (text.match(pattern) ?? []).map((value) => ({ kind, value })),
  );
  return [...own, ...(vendorRules?.(text) ?? [])];
}

/** What may well be a secret. */
export function suspectsIn(text: string): string[] {
  const matches = SUSPECTS.flatMap((pattern) => [...text.matchAll(pattern)]);
  return [...assignedSecrets(text).map(([, value]) => value), ...matches.map(([, secret = ""]) => secret)];
}

/** The generated values that follow a secret's name in any kind of file, as in `api_key: a1b2c3d4`. */
export function assignedSecrets(text: string): [name: string, value: string][] {
  return [...text.matchAll(ASSIGNMENT)].flatMap(([, name = "", value = ""]) =>
    isSecretName(name) && looksGenerated(value) && !/^[/.~]/.test(value) ? [[name, value]] : [],
  );
}
