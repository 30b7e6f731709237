/** Which variables hold a secret. A name such as `DB_PASSWORD` is trusted more than what its value looks like. */
import { existsSync } from "node:fs";

const SECRET_WORD =
  "(?:TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|(?<![A-Z])PASS|_PWD|CREDENTIALS?|(?:API|ACCESS|PRIVATE|SECRET|MASTER|SIGNING|ENCRYPTION)_?KEY)";
const ENVIRONMENT = "(?:PROD|PRODUCTION|LIVE|STAGING|DEV|DEVELOPMENT|TEST|LOCAL|OLD|NEW|BASE|V?\\d+)";
/** Says that its value is a secret: `SMTP_PASSWORD`, `API_TOKEN_PROD`. */
const SURE_NAME = new RegExp(`${SECRET_WORD}(?:_?${ENVIRONMENT})*$`);
/** May hold a secret, or only say something about one: `STRIPE_KEY`, `TOKEN_GITHUB`, `TOKEN_ISSUER`. */
const POSSIBLE_NAME = new RegExp(`${SECRET_WORD}_|(?:^|_)(?:KEY|SALT|PAT|AUTH)(?:_|$)`);
/** A key that is meant to be seen. */
const PUBLIC_NAME = /PUBLIC|PUBLISHABLE|ANON|SITE|CACHE/;

/** What people put in a secret's place. Masking these would hide ordinary words, and protect nothing. */
const PLACEHOLDER =
  /^(?:true|false|null|none|undefined|development|production|staging|testing|localhost|default|example|sample|dummy|placeholder|change[-_]?me|password|secret|token|admin|postgres|mysql|redis|guest|local|enabled|disabled|required|optional|x+|\*+|\d{1,5}|<.*>|\$\{?[A-Z_]+\}?|your[-_ ].*)$/i;
const MIN_LENGTH = 5;
const PASSWORD_IN_URL = /^[\w+.-]+:\/\/[^\s:/@]*:([^\s/]+)@/;
/** A line of a private key. Output is masked a line at a time. */
const KEY_LINE = /^[\w+/=-]{32,}$/gm;

/** The secrets in one variable: its whole value, the password in its URL, or the lines of its private key. */
export function secretsInVariable(name: string, value: string): string[] {
  const upper = name.replaceAll(/[-.]/g, "_").toUpperCase();
  const password = PASSWORD_IN_URL.exec(value)?.[1];
  const isSecret = SURE_NAME.test(upper)
    ? !isPath(value)
    : POSSIBLE_NAME.test(upper) && !PUBLIC_NAME.test(upper) && looksLikeKey(value);
  const found = [
    ...(isSecret ? [value.trim(), ...(value.match(KEY_LINE) ?? [])] : []),
    ...(password ? [password, decodedFromUrl(password)] : []),
  ];
  return found.filter((secret) => secret.length >= MIN_LENGTH && !PLACEHOLDER.test(secret));
}

/** Whether a name in any text, such as `api-key` in a header, says that a secret follows. */
export function isSecretName(name: string): boolean {
  return SURE_NAME.test(name.replaceAll("-", "_").toUpperCase());
}

/** Whether a value has letters and digits, as a generated one does. Words and most names in code do not. */
export function looksGenerated(value: string): boolean {
  return value.length >= 8 && /\d/.test(value) && /[A-Za-z]/.test(value);
}

/** Whether a secret could also be an ordinary word, number or name in code, such as `sunflower`. */
export function isWordLike(secret: string): boolean {
  return secret.length < 8 || /^(?:[A-Za-z][a-z_-]{0,14}|\d{1,11})$/.test(secret);
}

function looksLikeKey(value: string): boolean {
  const mixed = looksGenerated(value) || /[a-z][A-Z].*[a-z][A-Z].*[a-z][A-Z]/.test(value);
  return mixed && value.length >= 12 && !/\s|:\/\//.test(value) && !isPath(value);
}

/** A key in base64 may start with a slash too, so an absolute path must exist or have an extension. */
function isPath(value: string): boolean {
  return (
    /^(?:~|\.\.?)\/|^[\w/.-]+\.(?:json|pem|key|p12|txt|ya?ml)$/.test(value) ||
    (value.startsWith("/") && existsSync(value))
  );
}

function decodedFromUrl(text: string): string {
  return (
    new URLSearchParams(`text=${text.replaceAll("+", "%2B").replaceAll("&", "%26")}`).get("text") ?? text
  );
}
