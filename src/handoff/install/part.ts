/** One thing that `lineage install` puts in a file, and the writing of several. */
import { lstatSync, readdirSync, rmdirSync, rmSync } from "node:fs";
import { dirname, resolve, sep } from "node:path";
import { InputError, messageOf } from "../../system/input-error.ts";
import { decode, readBytes, replaceFile } from "../../system/text-file.ts";

export interface Part {
  /** As in "Added the hooks". */
  name: string;
  /** A path from the project's root, or a full one. */
  file: string;
  /** The file's new text, or a sentence for the user when something of their own is in the way. */
  add(text: string): string | { inTheWay: string };
  remove(text: string): string;
}

export interface Outcome {
  changed: Part[];
  /** Why each part that was not added was left out. */
  skipped: string[];
}

/** Every file is read and checked before any is written. A file or folder under `root` that this empties is deleted. */
export function writeParts(
  root: string,
  parts: readonly Part[],
  change: "add" | "remove",
  newFiles: { mode?: number } = {},
): Outcome {
  const files = new Map<string, ReturnType<typeof decode>>();
  const outcome: Outcome = { changed: [], skipped: [] };
  for (const part of parts) {
    const path = resolve(root, part.file);
    const { text, encode } = files.get(path) ?? decode(readBytes(path, part.file) ?? Buffer.alloc(0));
    const edited = part[change](text);
    if (typeof edited !== "string") outcome.skipped.push(edited.inTheWay);
    else if (edited !== text) {
      files.set(path, { text: edited, encode });
      outcome.changed.push(part);
    }
  }
  for (const [path, { text, encode }] of files) {
    try {
      if (text === "" && !lstatSync(path).isSymbolicLink()) deleteFile(root, path);
      else replaceFile(path, encode(text), newFiles);
    } catch (error) {
      throw new InputError({
        file: path,
        cause: `The file cannot be written: ${messageOf(error)}`,
        fix: "Check the path and its permissions, and run this again.",
      });
    }
  }
  return outcome;
}

function deleteFile(root: string, path: string): void {
  rmSync(path);
  const isEmptied = (folder: string): boolean =>
    folder.startsWith(root + sep) && lstatSync(folder).isDirectory() && readdirSync(folder).length === 0;
  for (let folder = dirname(path); isEmptied(folder); folder = dirname(folder)) rmdirSync(folder);
}
