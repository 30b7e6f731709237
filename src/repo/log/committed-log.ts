/** Reads the work log as a commit has it. Commits share most entries, so each file is parsed only once. */
import { join } from "node:path";
import { LOG_FOLDER, type LoggedEntry, oldestFirst } from "../../core/log/entry.ts";
import { type EntryDamage, type ParsedEntry, parseEntry } from "../../core/log/entry-schema.ts";
import { type Abridgement, abridgedEntry, abridgementOf, isAbridged } from "../../core/log/outline.ts";
import { RECENT } from "../../core/log/summary.ts";
import { readCache, writeCache } from "../../system/cache-file.ts";
import { InputError } from "../../system/input-error.ts";
import { Queue } from "../../system/queue.ts";
import { decode } from "../../system/text-file.ts";
import type { Repository } from "../repository.ts";

export interface CommittedLog {
  /** Oldest first. */
  entries: LoggedEntry[];
  /** The path of every entry's file, whether or not it could be read. */
  paths: ReadonlySet<string>;
  damage: EntryDamage[];
}

/** Every sound entry that has been read, with the id of its blob. So it cannot go stale. */
interface EntryIndex {
  abridged: [blob: string, entry: Abridgement][];
  whole: [blob: string, entry: LoggedEntry][];
}

interface EntryFile {
  blob: string;
  path: string;
}

/** How many files are asked of git at once. */
const BATCH = 200;
/** Parsing fewer new entries than this is quicker than writing the index. */
const WORTH_SAVING = 50;

export class CommittedLogReader {
  readonly #repository: Repository;
  /** Set when old entries are abridged. */
  readonly #indexFile: string | undefined;
  /** By blob id. */
  readonly #parsed = new Map<string, ParsedEntry>();
  readonly #reads = new Queue();
  #unsaved = 0;
  #last: { commit: string; log: CommittedLog } | undefined;

  /** With `abridges`, a landed entry is abridged unless it is among the newest, and an index on disk spares parsing. */
  constructor(repository: Repository, { abridges = false } = {}) {
    this.#repository = repository;
    this.#indexFile = abridges ? join(repository.records, "entries.cache") : undefined;
    const index = this.#indexFile === undefined ? undefined : readCache<EntryIndex>(this.#indexFile);
    for (const [blob, entry] of index?.abridged ?? [])
      this.#parsed.set(blob, { entry: abridgedEntry(entry) });
    for (const [blob, entry] of index?.whole ?? []) this.#parsed.set(blob, { entry });
  }

  /** `commit` is a full id, of any branch. An entry in a newer format throws an InputError. */
  read(commit: string): Promise<CommittedLog> {
    // One at a time, or tasks that start together would each parse the whole log.
    return this.#reads.join(async () => {
      if (this.#last?.commit !== commit) this.#last = { commit, log: await this.#readAnew(commit) };
      return this.#last.log;
    });
  }

  async #readAnew(commit: string): Promise<CommittedLog> {
    const files = (await this.#repository.objects.listFiles(commit, LOG_FOLDER))
      .filter(({ name }) => name.endsWith(".md"))
      .map(({ name, blob }) => ({ blob, path: `${LOG_FOLDER}/${name}` }));
    const log = { entries: [] as LoggedEntry[], paths: new Set<string>(), damage: [] as EntryDamage[] };
    const add = ({ entry, damage }: ParsedEntry): void => {
      if (entry) log.entries.push(entry);
      if (damage) log.damage.push(damage);
    };
    const unknown: EntryFile[] = [];
    for (const file of files) {
      const known = this.#parsed.get(file.blob);
      const path = (known?.entry ?? known?.damage)?.path;
      // A file may have been renamed or copied.
      if (known && path === file.path) add(known);
      else unknown.push(file);
      log.paths.add(path === file.path ? path : file.path);
    }
    const abridge = this.#indexFile !== undefined && unknown.length > RECENT;
    for (let start = 0; start < unknown.length; start += BATCH) {
      const batch = unknown.slice(start, start + BATCH);
      for (const parsed of await Promise.all(batch.map((file) => this.#parse(file, abridge)))) add(parsed);
    }
    this.#unsaved += unknown.length;

    const entries = oldestFirst(log.entries);
    const recent = await Promise.all(entries.splice(-RECENT).map((entry) => this.#unabridge(entry, files)));
    this.#saveIndex(recent);
    return { ...log, entries: [...entries, ...recent] };
  }

  async #parse({ blob, path }: EntryFile, abridge: boolean): Promise<ParsedEntry> {
    const object = await this.#repository.objects.read(blob);
    const parsed = object ? parseEntry(path, decode(object.content).text) : {};
    if (parsed.refusal) throw new InputError({ file: path, ...parsed.refusal });
    if (abridge && parsed.entry?.kind === "landed") parsed.entry = abridgedEntry(abridgementOf(parsed.entry));
    this.#parsed.set(blob, parsed);
    return parsed;
  }

  async #unabridge(entry: LoggedEntry, files: readonly EntryFile[]): Promise<LoggedEntry> {
    const file = isAbridged(entry) && files.findLast(({ path }) => path === entry.path);
    return (file && (await this.#parse(file, false)).entry) || entry;
  }

  #saveIndex(recent: readonly LoggedEntry[]): void {
    if (this.#indexFile === undefined || this.#unsaved < WORTH_SAVING) return;
    const index: EntryIndex = { abridged: [], whole: [] };
    for (const [blob, { entry, damage }] of this.#parsed) {
      if (!entry || damage) continue;
      if (entry.kind === "landed" && !recent.includes(entry))
        index.abridged.push([blob, abridgementOf(entry)]);
      else index.whole.push([blob, entry]);
    }
    writeCache(this.#indexFile, index);
    this.#unsaved = 0;
  }
}
