/** Reads the files of the work log as text, for a reader that will parse only a few. */
import { readdirSync, readFileSync, statSync } from "node:fs";
import { LOG_FOLDER, type LoggedEntry } from "../../core/log/entry.ts";
import { type ParsedEntry, parseEntry } from "../../core/log/entry-schema.ts";
import { InputError } from "../../system/input-error.ts";
import type { Repository } from "../repository.ts";
import type { LogBranch } from "./log-branch.ts";
import { parseEntryFile } from "./work-log.ts";

export interface EntryFile {
  path: string;
  /** The copy of the log's branch that has it, if the checkout does not. */
  branch?: string;
  /** Unchecked, and good only for ruling the file out. */
  text: string;
}

export interface LogSource {
  repository: Repository;
  log: { branch: LogBranch };
  notice: (text: string) => void;
}

const UTF_8 = { encoding: "utf8" } as const;

/** The checkout's files and those on the log's branch, oldest first. */
export async function readEntryFiles({ repository, log }: LogSource): Promise<EntryFile[]> {
  const files = new Map<string, EntryFile>();
  const folder = `${repository.root}/${LOG_FOLDER}`;
  const isThere = statSync(folder, { throwIfNoEntry: false })?.isDirectory();
  for (const file of isThere ? readdirSync(folder, { withFileTypes: true }) : []) {
    const { name } = file;
    // Not `readText`, whose two more calls to the system for each file would double the time.
    if (file.isFile() && name.endsWith(".md"))
      files.set(name, { path: `${LOG_FOLDER}/${name}`, text: readFileSync(`${folder}/${name}`, UTF_8) });
  }
  for (const { name: branch, tip } of await log.branch.listCopies()) {
    const listed = await repository.objects.listFiles(tip, LOG_FOLDER);
    const missing = listed.filter(({ name }) => name.endsWith(".md") && !files.has(name));
    const texts = await readBlobs(
      repository,
      missing.map(({ blob }) => blob),
    );
    for (const [index, { name }] of missing.entries())
      files.set(name, { path: `${LOG_FOLDER}/${name}`, branch, text: texts[index] ?? "" });
  }
  return [...files.keys()].sort().flatMap((name) => files.get(name) ?? []);
}

/** As one text, cut at git's headers. That takes half the time of reading thousands of objects one by one. */
async function readBlobs({ git }: Repository, blobs: readonly string[]): Promise<string[]> {
  if (blobs.length === 0) return [];
  const all = await git.run(["cat-file", "--buffer", "--batch=%(objectname)"], {
    input: `${blobs.join("\n")}\n`,
  });
  let from = 0;
  return blobs.map((blob, index) => {
    const start = from + blob.length + 1;
    const next = blobs[index + 1];
    from = next === undefined ? all.length : all.indexOf(`\n${next}`, start) + 1;
    return all.slice(start, from);
  });
}

/** Returns a parser that parses each file, and reports its damage, once. An entry in a newer format throws an InputError. */
export function createEntryParser({
  repository,
  notice,
}: LogSource): (file: EntryFile) => LoggedEntry | undefined {
  const known = new Map<EntryFile, ParsedEntry>();
  return (file) => {
    const { path, branch, text } = file;
    if (known.has(file)) return known.get(file)?.entry;
    const parsed = branch ? parseEntry(path, text) : parseEntryFile(repository.root, path);
    if (parsed.refusal) throw new InputError({ file: path, ...parsed.refusal });
    if (parsed.damage) notice(`${path}:${parsed.damage.line}: ${parsed.damage.cause}.`);
    known.set(file, parsed);
    return parsed.entry;
  };
}
