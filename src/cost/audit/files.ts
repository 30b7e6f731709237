/** Finds transcript files. */
import { readdirSync, type Stats, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { TRANSCRIPT_AGENTS, transcriptSourceOf } from "../../agents/registry.ts";
import { errorCode, InputError, messageOf } from "../../system/input-error.ts";

export interface TranscriptFile {
  path: string;
  bytes: number;
  modifiedAt: number;
  /** Differs after any write to the file, even one that puts its size and time back. */
  stamp: string;
}

export type Notice = (text: string) => void;

const NEVER_ENTERED = new Set([".git", "node_modules"]);

export function everySessionFolder(): string[] {
  return TRANSCRIPT_AGENTS.flatMap((agent) => transcriptSourceOf(agent).folders());
}

/** The .jsonl files under these folders, each once. A folder that is missing has none. */
export function findFilesUnder(folders: readonly string[], notice: Notice): TranscriptFile[] {
  const files: TranscriptFile[] = [];
  // Links can lead to a file twice, or round in a circle.
  const seen = new Set<string>();
  const visit = (path: string): void => {
    try {
      const stat = statSync(path);
      const identity = stat.ino ? `${stat.dev} ${stat.ino}` : path;
      if (seen.has(identity)) return;
      if (stat.isDirectory()) {
        seen.add(identity);
        for (const name of readdirSync(path).sort()) if (!NEVER_ENTERED.has(name)) visit(join(path, name));
      } else if (stat.isFile() && path.endsWith(".jsonl")) {
        seen.add(identity);
        files.push(fileOf(path, stat));
      } else if (/\.jsonl\.(zst|gz)$/.test(path)) notice(`${path} is left out: it is compressed.`);
    } catch (error) {
      if (errorCode(error) === undefined) throw error;
      if (errorCode(error) !== "ENOENT") notice(`${path} is left out: ${messageOf(error)}`);
    }
  };
  for (const folder of folders) visit(folder);
  return files;
}

/** The files that a user named, whatever their endings, and those under the folders that they named. */
export function findNamedFiles(
  directory: string,
  paths: readonly string[],
  notice: Notice,
): TranscriptFile[] {
  const files = paths.flatMap((given) => {
    const path = resolve(directory, given);
    const stat = statSync(path, { throwIfNoEntry: false });
    if (stat?.isFile()) return fileOf(path, stat);
    if (stat?.isDirectory()) return findFilesUnder([path], notice);
    throw new InputError({
      file: given,
      cause: stat ? "It is not a file or a folder." : "There is no such file or folder.",
      fix: "Name a transcript (.jsonl) or a folder of them, or give no path for this project's.",
    });
  });
  return [...new Map(files.map((file) => [file.path, file])).values()];
}

function fileOf(path: string, { size, mtimeMs, ctimeMs, ino }: Stats): TranscriptFile {
  return {
    path,
    bytes: size,
    modifiedAt: Math.round(mtimeMs),
    stamp: `${size} ${mtimeMs} ${ctimeMs} ${ino}`,
  };
}
