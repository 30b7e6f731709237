/** What the page remembers through Back and Reload, for as long as its tab is open. */

/** A browser may refuse storage, and the page must work without. */
const unstored = new Map<string, string | null>();

export function readSaved(key: string): string | null {
  try {
    return unstored.has(key) ? (unstored.get(key) ?? null) : sessionStorage.getItem(key);
  } catch {
    return null;
  }
}

/** Null forgets it. */
export function save(key: string, value: string | null): void {
  try {
    if (value === null) sessionStorage.removeItem(key);
    else sessionStorage.setItem(key, value);
  } catch {
    unstored.set(key, value);
  }
}
