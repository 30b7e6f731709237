/** Times in the user's own zone. */
import { InputError } from "../../system/input-error.ts";

/**
 * Returns a function from a time to its local day, as YYYY-MM-DD. It caches the last day, since requests
 * come in order.
 */
export function localDays(): (at: number) => string {
  let [from, to, day] = [0, 0, ""];
  return (at) => {
    if (at >= from && at < to) return day;
    from = new Date(at).setHours(0, 0, 0, 0);
    to = new Date(at).setHours(24, 0, 0, 0);
    day = localTime(at).slice(0, 10);
    return day;
  };
}

/** "2026-01-31 09:05". */
export function localTime(at: number): string {
  const shifted = new Date(at - new Date(at).getTimezoneOffset() * 60_000);
  return shifted.toISOString().slice(0, 16).replace("T", " ");
}

/** The time that `--since` names: a span back from now, or a date, which starts at local midnight. */
export async function parseSince(given: string): Promise<number> {
  const [, year, month, day, clock = "00:00"] =
    /^(\d{4})-?(\d\d)-?(\d\d)(?:[T ](\d\d:.+))?$/.exec(given) ?? [];
  const date = `${year}-${month}-${day}`;
  const at = Date.parse(`${date}T${clock}`);
  // The parser takes 30 February for a day in March.
  if (!Number.isNaN(at) && new Date(date).toISOString().startsWith(date)) return at;
  const seconds = (await import("../../project/config/values.ts")).duration.safeParse(given).data;
  if (seconds !== undefined) return Math.max(0, Date.now() - seconds * 1000);
  throw new InputError({
    cause: `"${given}" is not a time to audit since.`,
    fix: "Give a span, such as 12h, 7d or 4w, or a date, such as 2026-01-31 or 2026-01-31T09:00.",
  });
}
