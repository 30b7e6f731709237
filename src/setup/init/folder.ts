/** What the detector of each ecosystem is given, and what it returns. */
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { isExecutable } from "../../system/process/environment.ts";
import { decode } from "../../system/text-file.ts";
import { tryReadBytes } from "./find-backlog.ts";

export interface Folder {
  path: string;
  names: string[];
  /** Empty for a file that is not there. */
  text: (name: string) => string;
  /** The repository's root, where this is a folder within it. */
  top?: Folder;
}

/** The commands that one ecosystem, such as Node or Go, has for a folder. */
export interface Toolchain {
  test?: string;
  setup?: string;
  /** The lint and the type check. They change no file, and exit. */
  lint?: string[];
  /** The programs that work on such a project needs. */
  tools: string[];
}

export function openFolder(path: string): Folder {
  return {
    path,
    names: readdirSync(path),
    text: (name) => decode(tryReadBytes(path, name) ?? Buffer.alloc(0)).text,
  };
}

/** The command that starts a script of the folder's. Undefined when there is none of that name. */
export function scriptCommand({ path, names }: Folder, name: string): string | undefined {
  if (!names.includes(name)) return undefined;
  return isExecutable(join(path, name)) ? `./${name}` : `bash ${name}`;
}
