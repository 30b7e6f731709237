import { readdirSync } from "node:fs";
import { isAbsolute, relative, sep } from "node:path";

/** Whether `path` is this folder, or inside it. */
export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

/** What a folder holds. One that is missing or cannot be read holds nothing. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
