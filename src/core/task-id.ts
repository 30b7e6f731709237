/** Makes ids from titles, and names that are safe in a path or a ref from ids. */
import { shortHash } from "./hash.ts";
import { oneLine } from "./text.ts";

const MAX_SLUG = 40;

function slug(text: string): string {
  const words = text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .replace(/^-|-$/g, "");
  return words.length <= MAX_SLUG ? words : words.slice(0, MAX_SLUG + 1).replace(/-[^-]*$/, "");
}

/** An id goes into branches and commits for good, so it must hold no word that could be a key or a password. */
function couldBeKey(word: string): boolean {
  const runs = word.match(/[A-Za-z\d]{12,}/g) ?? [];
  return (
    runs.some((run) => run.length >= 24 || (/\d/.test(run) && /[A-Za-z]/.test(run))) ||
    /(?:token|secret|pass(?:word)?|key)=.|:\/\/[^/:]*:[^/]*@/i.test(word)
  );
}

/** A readable id that depends on the title alone. A hash stands in for whatever the slug loses. */
export function idFromTitle(title: string): string {
  const line = oneLine(title).normalize("NFC");
  const words = slug(line.replace(/\S+/g, (word) => (couldBeKey(word) ? "" : word)));
  if (words === line.toLowerCase().replaceAll(" ", "-")) return words;
  return `${words || "task"}-${shortHash(line)}`;
}

/** The id in a form that is safe as a file name and in a git ref. */
export function safeName(id: string): string {
  const safe = /^[A-Za-z0-9]+(?:[._-][A-Za-z0-9]+)*$/.test(id) && id.length <= 64 && !id.endsWith(".lock");
  return safe ? id : `${slug(id) || "task"}-${shortHash(id)}`;
}
