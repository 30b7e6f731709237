/**
 * Reads JSON records whose format is undocumented. A field of the wrong type reads as absent.
 * A schema library would do the same, and take longer to load than most audits take to run.
 */

export type Fields = Readonly<Record<string, unknown>>;

const NONE: Fields = {};
/** A count beyond this is damage: no request is so large. */
export const MAX_TOKENS = 1e12;

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function fields(value: unknown): Fields {
  return isFields(value) ? value : NONE;
}

export function list(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : [];
}

/** Undefined for empty text too. */
export function text(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

/** 0 for a count that is absent, and NaN for one that is damaged. */
export function tokens(value: unknown): number {
  const count = typeof value === "string" ? Number(value) : (value ?? 0);
  return typeof count === "number" && count >= 0 && count < MAX_TOKENS ? Math.round(count) : Number.NaN;
}

/** Milliseconds since 1970. */
export function time(value: unknown): number | undefined {
  const at = typeof value === "string" ? Date.parse(value) : Number.NaN;
  return at > 0 ? at : undefined;
}

/** Undefined for text that is not a JSON object. */
export function parseFields(json: string): Fields | undefined {
  try {
    const value: unknown = JSON.parse(json);
    return isFields(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
