/** Which variables hold a secret. A name such as `DB_PASSWORD` is trusted more than what its value looks like. */
import { existsSync } from "node:fs";
import { idFromTitle } from "../../core/task-id.ts";

const SECRET_WORD =
  "(?:TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|(?<!ASK|BY|COM)PASS|_PWD?|CREDENTIALS?|(?:API|ACCESS|PRIVATE|SECRET|MASTER|SIGNING|ENCRYPTION)_?KEYS?)";
const ENVIRONMENT = "(?:PROD|PRODUCTION|LIVE|STAGING|DEV|DEVELOPMENT|TEST|LOCAL|OLD|NEW|BASE|V?\\d+)";
/** Says that its value is a secret: `SMTP_PASSWORD`, `API_TOKEN_PROD`. */
const SURE_NAME = new RegExp(`${SECRET_WORD}(?:_?${ENVIRONMENT})*$`);
/** Holds a secret unless its value is a plain word: `DB_PASSWORD_ADMIN`, but not `PASSWORD_HASHER=argon2`. */
const LIKELY_NAME = /.PASSW(?:OR)?D(?!_(?:RESET|POLICY|HASH|MIN|MAX))|SECRET_KEY/;
/** Holds a secret if its value looks like a key: `STRIPE_KEY`, `TOKEN_GITHUB`. */
const POSSIBLE_NAME = new RegExp(`${SECRET_WORD}_|(?:^|_)(?:KEY|SALT|PAT|AUTH)(?:_|$)`);
/** Holds a key that is meant to be seen. */
const PUBLIC_NAME = /(?:^|_)(?:PUBLIC|PUBLISHABLE|ANON|SITE|CACHE)(?:_|$)/;
/** Only says something about a secret: `TOKEN_URL`. */
const DESCRIBING_NAME =
  /_(?:FILE|PATH|DIR|UR[IL]|ENDPOINT|HOST|DOMAIN|(?<!SECRET_)ID|NAME|TTL|EXPIR[A-Z]+|TIMEOUT|LENGTH|ALGORITHM|PREFIX|ISSUER|AUDIENCE|REGEX|PATTERN|MESSAGE|SUBJECT|PASSWORD_(?:ROUTE|LINK|FIELD|ENCRYPTION))$/;

/** What people put in a secret's place. Masking these would hide ordinary words, and protect nothing. */
const PLACEHOLDER =
  /^(?:true|false|null|none|undefined|development|production|staging|testing|localhost|default|example|sample|dummy|placeholder|change[-_]?me|password|secret|token|admin|postgres|mysql|redis|guest|local|enabled|disabled|required|optional|x+|\*+|\d{1,5}|<.*>|\{\w+\}|\$\{?[A-Z_]+\}?|your[-_ ].*)$/i;
const MIN_LENGTH = 5;
const PASSWORD_IN_URL = /^[\w+.-]+:\/\/[^\s:/@]*:(?<password>[^\s/]+)@/;
const PASSWORD_IN_CONNECTION =
  /(?:(?:^|[?&;])\s*(?:password|pwd|accountkey|sharedaccesskey)|\spassword)=(?<quote>["']?)(?<password>[^&;\s].*?)\k<quote>(?=[&;]|\s\w+=|\s?$)/i;
/** One key of a list, or one line of a private key. Either may be printed by itself. */
const KEY_PART = /(?<=^|,)[\w+/=-]{12,}(?=,|$)/gm;

/** The secrets in one variable: its whole value, its parts, or the password in its address. */
export function secretsInVariable(name: string, value: string): string[] {
  const password = (PASSWORD_IN_URL.exec(value) ?? PASSWORD_IN_CONNECTION.exec(value))?.groups?.password;
  const found = [
    ...(isSecretValue(wordsOf(name), value) ? [value.trim(), ...(value.match(KEY_PART) ?? [])] : []),
    ...(password ? [password, decodedFromUrl(password)] : []),
  ];
  return [...new Set(found)].filter((secret) => secret.length >= MIN_LENGTH && !PLACEHOLDER.test(secret));
}

function isSecretValue(name: string, value: string): boolean {
  if (SURE_NAME.test(name)) return !isPath(value);
  if (DESCRIBING_NAME.test(name)) return false;
  if (LIKELY_NAME.test(name)) return !/^(?:[a-z_-]{1,15}|\d+[a-z]?)$/.test(value) && !isPath(value);
  return POSSIBLE_NAME.test(name) && !PUBLIC_NAME.test(name) && looksLikeKey(value);
}

/** Whether a variable's secret may be a mere setting, as in `FORGOT_PASSWORD_PAGE=/forgot-password`. */
export function couldBeSetting(name: string, secret: string): boolean {
  return (
    !isSecretName(name) && LIKELY_NAME.test(wordsOf(name)) && !looksGenerated(secret) && !looksLikeKey(secret)
  );
}

/** Whether a name in any text, such as `api-key` in a header, says that a secret follows. */
export function isSecretName(name: string): boolean {
  return SURE_NAME.test(wordsOf(name));
}

/** `smtpPass` and `smtp.pass` as `SMTP_PASS`. */
function wordsOf(name: string): string {
  return name.replace(/(?<=[a-z])(?=[A-Z])|[-.]/g, "_").toUpperCase();
}

/** Whether a value has letters and digits, as a generated one does. Words and most names in code do not. */
export function looksGenerated(value: string): boolean {
  return value.length >= 8 && /\d/.test(value) && /[A-Za-z]/.test(value);
}

/** Whether a secret could also be an ordinary word, number or name in code, such as `sunflower`. */
export function isWordLike(secret: string): boolean {
  return secret.length < 8 || /^(?:[A-Za-z][a-z_-]{0,14}|\d{1,11})$/.test(secret);
}

/** Whether a secret could be part of an id or a path, as `shop2024` is of `rename-shop2024`. */
export function couldBeInName(secret: string): boolean {
  return isWordLike(secret) || /^[a-z\d_-]{1,11}$/.test(secret) || idFromTitle(secret) === secret;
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
