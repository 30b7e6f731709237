import { closest, distance } from "fastest-levenshtein";

/** The advice for an unknown name: the nearest known one, or all of them when none is near. */
export function suggest(name: string, known: readonly string[]): string {
  if (known.length === 0) return "None is defined.";
  const nearest = closest(name.toLowerCase(), known);
  const near = distance(name.toLowerCase(), nearest.toLowerCase()) <= Math.max(2, nearest.length / 3);
  if (near) return `Did you mean "${nearest}"?`;
  return `Use one of: ${known.slice(0, 24).join(", ")}${known.length > 24 ? ", …" : "."}`;
}
