/** Reads the work log as a commit has it. Commits share most entries, so each file is parsed only once. */
import { LOG_FOLDER, type LoggedEntry, oldestFirst } from "../../core/log/entry.ts";
import { type EntryDamage, type ParsedEntry, parseEntry } from "../../core/log/entry-schema.ts";
import { InputError } from "../../system/input-error.ts";
import { decode } from "../../system/text-file.ts";
import type { Repository } from "../repository.ts";

export interface CommittedLog {
  /** Oldest first. */
  entries: LoggedEntry[];
  /** The path of every entry's file, whether or not it could be read. */
  paths: ReadonlySet<string>;
  damage: EntryDamage[];
}

export class CommittedLogReader {
  readonly #repository: Repository;
  /** By blob id and path. */
  readonly #parsed = new Map<string, ParsedEntry>();
  #last: { commit: string; log: CommittedLog } | undefined;

  constructor(repository: Repository) {
    this.#repository = repository;
  }

  /** `commit` is a full id, of any branch. An entry in a newer format throws an InputError. */
  async read(commit: string): Promise<CommittedLog> {
    if (this.#last?.commit === commit) return this.#last.log;
    const files = (await this.#repository.objects.listFiles(commit, LOG_FOLDER))
      .filter(({ name }) => name.endsWith(".md"))
      .map(({ name, blob }) => ({ blob, path: `${LOG_FOLDER}/${name}` }));
    const parsed = await Promise.all(files.map(({ blob, path }) => this.#parse(blob, path)));
    const log = {
      entries: oldestFirst(parsed.flatMap(({ entry }) => entry ?? [])),
      paths: new Set(files.map(({ path }) => path)),
      damage: parsed.flatMap(({ damage }) => damage ?? []),
    };
    this.#last = { commit, log };
    return log;
  }

  async #parse(blob: string, path: string): Promise<ParsedEntry> {
    const key = `${blob} ${path}`;
    const known = this.#parsed.get(key);
    if (known) return known;
    const object = await this.#repository.objects.read(blob);
    const parsed = object ? parseEntry(path, decode(object.content).text) : {};
    if (parsed.refusal) throw new InputError({ file: path, ...parsed.refusal });
    this.#parsed.set(key, parsed);
    return parsed;
  }
}
