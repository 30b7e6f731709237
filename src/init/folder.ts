import { readdirSync } from "node:fs";
import { decode } from "../input/text-file.ts";
import { bytesIn } from "./find-backlog.ts";

export interface Folder {
  names: string[];
  /** Empty for a file that is not there. */
  text: (name: string) => string;
  /** The repository's root, where this is a folder within it. */
  top?: Folder;
}

/** What one ecosystem makes of a folder. Undefined when the folder is not of its kind. */
export type Commands = { test?: string; setup?: string } | undefined;

export function folderAt(path: string): Folder {
  return { names: readdirSync(path), text: (name) => decode(bytesIn(path, name) ?? Buffer.alloc(0)).text };
}
