/** Wording shared by everything that writes for people and agents. */

/** Text on one line, cut to `max` characters with an ellipsis. */
export function oneLine(text: string, max = Number.POSITIVE_INFINITY): string {
  const line = text.replace(/\s{2,}|[^\S ]/g, " ").trim();
  if (line.length <= max) return line;
  return `${line.slice(0, max - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

export function count(n: number, noun: string, plural = `${noun}s`): string {
  return `${n} ${n === 1 ? noun : plural}`;
}

/** "a, b, c and 4 more". */
export function listed(items: readonly string[], max = 3): string {
  const shown = items.slice(0, max).join(", ");
  return items.length > max ? `${shown} and ${items.length - max} more` : shown;
}

/** The parts that have any text, with a blank line between them. */
export function paragraphs(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

/** The lines of a list under its heading. None when it has no item. */
export function headedList(heading: string, items: readonly string[]): string[] {
  const lines = items.filter(Boolean).map((item) => `- ${item}`);
  return lines.length > 0 ? [`${heading}:`, ...lines] : [];
}

/** Ends text with a full stop, unless it has its own ending. */
export function sentence(text: string): string {
  const trimmed = text.trim();
  return /[.!?…。]$/.test(trimmed) ? trimmed : `${trimmed}.`;
}

export function formatSeconds(seconds: number): string {
  if (seconds > 0 && seconds < 9.95) return `${Number(seconds.toFixed(1))}s`;
  const whole = Math.round(seconds);
  const pair = (big: number, bigUnit: string, small: number, smallUnit: string): string =>
    `${Math.floor(big)}${bigUnit}${small >= 1 ? ` ${Math.floor(small)}${smallUnit}` : ""}`;
  if (whole < 60) return `${whole}s`;
  if (whole < 3600) return pair(whole / 60, "m", whole % 60, "s");
  if (whole < 172_800) return pair(whole / 3600, "h", (whole % 3600) / 60, "m");
  return count(Math.floor(whole / 86_400), "day");
}

export function formatTokens(tokens: number): string {
  if (tokens < 1000) return String(Math.round(tokens));
  if (tokens < 999_500) return `${Number((tokens / 1000).toFixed(tokens < 10_000 ? 1 : 0))}k`;
  return `${Number((tokens / 1_000_000).toFixed(1))}M`;
}

export function formatUsd(usd: number): string {
  return `$${usd.toFixed(usd > 0 && usd < 0.01 ? 4 : 2)}`;
}

export function formatShare(share: number): string {
  return `${Math.round(share * 100)}%`;
}

/** A word as it must be typed in a shell. */
export function quoted(word: string): string {
  return /^[\w./:@+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
