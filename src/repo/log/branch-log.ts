/** Reads the entries on the log's branch, from all of its copies, as they stand for one tip of the base. */
import { pendingPaths } from "../../core/log/branch.ts";
import { type LoggedEntry, oldestFirst } from "../../core/log/entry.ts";
import type { Repository } from "../repository.ts";
import type { CommittedLog, CommittedLogReader } from "./committed-log.ts";
import type { BranchCopy, LogBranch } from "./log-branch.ts";
import { PendingEntries, type PendingEntry } from "./pending-entries.ts";

/** A commit's own entries together with the branch's. `entries` includes `landed`. */
export interface JoinedLog extends CommittedLog {
  pending: PendingEntry[];
  /** The pending entries whose work the commit has. */
  landed: LoggedEntry[];
}

const NO_LOG: CommittedLog = { entries: [], paths: new Set(), damage: [] };

export class BranchLog {
  readonly #repository: Repository;
  readonly #branch: LogBranch;
  readonly #committed: CommittedLogReader;
  readonly #pending: PendingEntries;
  readonly #isWanted: (entry: LoggedEntry) => boolean;
  #last: { key: string; log: JoinedLog } | undefined;

  constructor(repository: Repository, branch: LogBranch, committed: CommittedLogReader, asOf?: string) {
    this.#isWanted = ({ at }) => asOf === undefined || at <= asOf;
    this.#repository = repository;
    this.#branch = branch;
    this.#committed = committed;
    this.#pending = new PendingEntries(repository);
  }

  /** `commit` is null in a repository that has none. */
  async readWith(commit: string | null): Promise<JoinedLog> {
    const copies = await this.#branch.listCopies();
    const key = [commit, ...copies.map(({ tip }) => tip)].join();
    const log = this.#last?.key === key ? this.#last.log : await this.#join(commit, copies);
    this.#last = { key, log };
    return log;
  }

  async #join(commit: string | null, copies: readonly BranchCopy[]): Promise<JoinedLog> {
    const own = commit === null ? NO_LOG : await this.#committed.read(commit);
    if (copies.length === 0) return { ...own, pending: [], landed: [] };
    const byPath = new Map(own.entries.map((entry) => [entry.path, entry]));
    const [paths, damage] = [new Set(own.paths), [...own.damage]];
    for (const copy of copies) {
      const log = await this.#committed.read(copy.tip);
      for (const entry of log.entries.filter(this.#isWanted))
        if (!byPath.has(entry.path)) byPath.set(entry.path, entry);
      for (const each of log.damage) if (!paths.has(each.path)) damage.push({ ...each, branch: copy.name });
      for (const path of log.paths) paths.add(path);
    }
    const settled = [...byPath.values()];
    const pending = await this.#pending.list(copies);
    const open = pending.filter(({ entry }) => !paths.has(entry.path) && this.#isWanted(entry));
    const landed = commit === null ? [] : await this.#pending.findLanded(open, commit, settled);
    for (const { path } of landed) paths.add(path);
    return { entries: oldestFirst([...settled, ...landed]), paths, damage, pending, landed };
  }

  /** The pending entries that wait on tasks' branches to be merged into `tip`. */
  async readOffered(tip: string): Promise<LoggedEntry[]> {
    return this.#pending.findOffered((await this.readWith(tip)).pending, tip);
  }

  /** An entry's file as git names it, such as `lineage/log:.lineage/log/NAME.md`. Undefined if no copy has it. */
  async locate(path: string): Promise<string | undefined> {
    for (const file of [path, pendingPaths(path).text])
      for (const { name, tip } of await this.#branch.listCopies())
        if (await this.#repository.readFile(tip, file)) return `${name}:${file}`;
    return undefined;
  }
}
