/** Opens the files that a test command wrote. The command could have left anything in their place. */
import { closeSync, constants, lstatSync, openSync } from "node:fs";
import { TextLineSplitter } from "../lines.ts";

const MAX_MEGABYTES = 256;

/** Thrown for a file that cannot be trusted, from any depth of a parser. Its message is a clause. */
export class UnreadableFile extends Error {}

/** Returns a descriptor, which the caller closes. `label` is what a cause calls the file. */
export function openResultFile(path: string, label: string): number {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats) throw new UnreadableFile(`${label} is missing`);
  if (stats.isSymbolicLink()) throw new UnreadableFile(`${label} is a symbolic link`);
  if (!stats.isFile()) throw new UnreadableFile(`${label} is not a regular file`);
  if (stats.size > MAX_MEGABYTES * 1e6)
    throw new UnreadableFile(`${label} is larger than ${MAX_MEGABYTES} MB`);
  return openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
}

/** Gives each line that is not empty. */
export function readResultLines(path: string, label: string, onLine: (line: string) => void): void {
  const descriptor = openResultFile(path, label);
  try {
    const lines = new TextLineSplitter(onLine);
    lines.addFile(descriptor);
    lines.flush();
  } finally {
    closeSync(descriptor);
  }
}
