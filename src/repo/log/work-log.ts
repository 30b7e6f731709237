/** Reads the work log's entries from a commit, the log's branch, the user's checkout, and unmerged tasks' branches. */

import { join } from "node:path";
import { TASK_BRANCHES } from "../../core/log/branch.ts";
import { LOG_FOLDER, type LoggedEntry, oldestFirst } from "../../core/log/entry.ts";
import { type EntryDamage, isEntryPath, type ParsedEntry, parseEntry } from "../../core/log/entry-schema.ts";
import type { EntryOutline } from "../../core/log/outline.ts";
import { proposedKeepsOf, stillProposed } from "../../core/proposal/proposal.ts";
import { branchOf } from "../../core/task.ts";
import { InputError } from "../../system/input-error.ts";
import { listFolder } from "../../system/paths.ts";
import { decode, readText } from "../../system/text-file.ts";
import type { Repository } from "../repository.ts";
import { BranchLog } from "./branch-log.ts";
import { type CommittedLog, CommittedLogReader } from "./committed-log.ts";
import { LogBranch } from "./log-branch.ts";
import { unreadableEntriesError } from "./unreadable.ts";

const MAX_ENTRY_BYTES = 2_000_000;

interface WorkLogOptions {
  /** Finished tasks wait on branches, so those are read too. */
  proposes?: boolean;
  /** The remote that the log's branch is shared through. */
  remoteName?: string;
  base?: string | null;
  /** A time. What the log's branch has gained since then is left out. */
  asOf?: string;
  abridges?: boolean;
  /** Another view's branch, so that both know the same remote. */
  branch?: LogBranch;
  /** Another view's reader, so that no entry is parsed twice. */
  committed?: CommittedLogReader;
}

export class WorkLog {
  readonly branch: LogBranch;
  readonly onBranch: BranchLog;
  readonly #repository: Repository;
  readonly #onDamage: (damage: EntryDamage) => void;
  readonly #proposedEntries: ProposedEntries | null;
  readonly #committed: CommittedLogReader;
  readonly #reported = new Set<string>();
  #refusesUnreadable = false;
  readonly #options: WorkLogOptions;
  #abridged: WorkLog | undefined;

  /**
   * `onDamage` is called once for each damaged entry, and the others are still read. An entry in a newer
   * format throws an InputError.
   */
  constructor(repository: Repository, onDamage: (damage: EntryDamage) => void, options: WorkLogOptions = {}) {
    const { proposes = false, remoteName = "origin", base = null, asOf } = options;
    this.#repository = repository;
    this.#committed = options.committed ?? new CommittedLogReader(repository, options);
    this.branch = options.branch ?? new LogBranch(repository, remoteName, base);
    this.onBranch = new BranchLog(repository, this.branch, this.#committed, asOf);
    this.#proposedEntries = proposes ? new ProposedEntries(repository, this.onBranch, onDamage) : null;
    this.#onDamage = onDamage;
    this.#options = options;
  }

  /** The same log with its old landed entries as `abridgedEntry` leaves them. It is quick to read, however long. */
  get abridged(): WorkLog {
    if (this.#options.abridges) return this;
    this.#abridged ??= new WorkLog(this.#repository, (damage) => this.#report(damage), {
      ...this.#options,
      abridges: true,
      branch: this.branch,
      committed: undefined,
    });
    if (this.#refusesUnreadable) this.#abridged.refuseUnreadable();
    return this.#abridged;
  }

  /** This log, spared the parsing that `earlier` has done. It still reports all the damage that it meets. */
  withParsedBy(earlier: WorkLog): WorkLog {
    return new WorkLog(this.#repository, this.#onDamage, { ...this.#options, committed: earlier.#committed });
  }

  /** From now on, a read that would leave an entry out throws an InputError. Whatever enforces keeps calls this. */
  refuseUnreadable(): void {
    this.#refusesUnreadable = true;
  }

  /** The entries that a commit has, with those of the log's branch, oldest first. */
  async readCommitted(commit: string): Promise<LoggedEntry[]> {
    return (await this.#readLogAt(commit)).entries;
  }

  async #readLogAt(commit: string | null): Promise<CommittedLog> {
    const log = await this.onBranch.readWith(commit);
    await this.#answer(log.damage);
    return log;
  }

  /**
   * The commit's entries, plus any others in the user's checkout, since a handoff counts before it is
   * committed. The keeps of unmerged proposals are included.
   */
  async readAll(commit: string | null): Promise<LoggedEntry[]> {
    const log = await this.#readLogAt(commit);
    const committed = log.entries;
    const { entries: more, damage } = this.#parseCheckout((path) => !log.paths.has(path));
    await this.#answer(damage);
    return this.#addProposedKeeps(commit, more.length > 0 ? oldestFirst([...committed, ...more]) : committed);
  }

  /** The entries of proposals that are not yet merged into `commit`. `entries` is the log at that commit. */
  async readProposed(commit: string | null, entries: readonly EntryOutline[]): Promise<LoggedEntry[]> {
    return commit === null ? [] : ((await this.#proposedEntries?.readUnmerged(commit, entries)) ?? []);
  }

  async #addProposedKeeps(commit: string | null, entries: LoggedEntry[]): Promise<LoggedEntry[]> {
    const keeps = (await this.readProposed(commit, entries)).flatMap(proposedKeepsOf);
    return keeps.length > 0 ? oldestFirst([...entries, ...keeps]) : entries;
  }

  /**
   * The log for someone working by hand. It is read from the checkout's files, so that a bad edit to an entry
   * is reported at once. An entry that was deleted or broken there is read from HEAD, so its keeps still
   * hold.
   */
  async readCurrent(): Promise<LoggedEntry[]> {
    const head = await this.#repository.resolveCommit("HEAD");
    const here = await this.#readCheckoutOrHead();
    if ((await this.branch.listCopies()).length === 0) return this.#addProposedKeeps(head, here);
    const paths = new Set(here.map(({ path }) => path));
    const { entries, damage } = await this.onBranch.readWith(head);
    await this.#answer(damage.filter(({ path }) => !paths.has(path)));
    const others = entries.filter(({ path }) => !paths.has(path));
    return this.#addProposedKeeps(head, oldestFirst([...here, ...others]));
  }

  async #readCheckoutOrHead(): Promise<LoggedEntry[]> {
    const { entries, damage } = this.#parseCheckout(() => true);
    const diff = ["diff", "--name-only", "-z", "--no-renames", "--diff-filter=DM", "HEAD", "--", LOG_FOLDER];
    const read = new Set(entries.map(({ path }) => path));
    const changed = (await this.#repository.git.runOrNull(diff))?.split("\0");
    const missing = [...(changed ?? []), ...damage.map(({ path }) => path)];
    const lost = new Set(missing.filter((path) => path && !read.has(path)));
    const head = lost.size > 0 ? await this.#repository.resolveCommit("HEAD") : null;
    const committed = head ? (await this.#committed.read(head)).entries : [];
    const restored = committed.filter(({ path }) => lost.has(path));
    const whole = new Set(restored.map(({ path }) => path));
    await this.#answer(
      damage.map((each) => (whole.has(each.path) ? { ...each, unreadable: undefined } : each)),
    );
    for (const path of whole)
      this.#report({ path, line: 1, cause: "it was deleted, and is read as it was committed" });
    return oldestFirst([...entries, ...restored]);
  }

  /** The entries as the user's checkout has them, oldest first. It never refuses one that is unreadable. */
  readCheckout(): LoggedEntry[] {
    const { entries, damage } = this.#parseCheckout(() => true);
    for (const each of damage) this.#report(each);
    return entries;
  }

  #parseCheckout(wanted: (path: string) => boolean): Pick<CommittedLog, "entries" | "damage"> {
    const { root } = this.#repository;
    const parsed = listFolder(join(root, LOG_FOLDER))
      .map((name) => `${LOG_FOLDER}/${name}`)
      .filter((path) => path.endsWith(".md") && wanted(path))
      .map((path) => parseEntryFile(root, path));
    return {
      entries: oldestFirst(parsed.flatMap(({ entry }) => entry ?? [])),
      damage: parsed.flatMap(({ damage }) => damage ?? []),
    };
  }

  /** Reports the damage that a read has met, or refuses it. */
  async #answer(damage: readonly EntryDamage[]): Promise<void> {
    const refused = damage.filter(({ unreadable }) => unreadable && this.#refusesUnreadable);
    if (refused.length > 0) throw await unreadableEntriesError(this.#repository, refused);
    for (const each of damage) this.#report(each);
  }

  #report(damage: EntryDamage): void {
    if (!this.#reported.has(damage.path)) this.#onDamage(damage);
    this.#reported.add(damage.path);
  }
}

export function parseEntryFile(root: string, path: string): ParsedEntry {
  let content: string;
  try {
    content = readText(join(root, path), path, MAX_ENTRY_BYTES) ?? "";
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const cause = `it is left out. ${error.complaints[0]?.cause.replace(/\.$/, "")}`;
    return { damage: { path, line: 1, cause, ...(isEntryPath(path) && { unreadable: true }) } };
  }
  const parsed = parseEntry(path, content);
  if (parsed.refusal) throw new InputError({ file: path, ...parsed.refusal });
  return parsed;
}

const LIST_ADDED_FILES =
  "log --format= --no-show-signature --full-history --raw --no-abbrev --no-renames --diff-filter=A".split(
    " ",
  );

/** Reads the entries on tasks' unmerged branches, whether local or fetched from a remote. */
class ProposedEntries {
  readonly #repository: Repository;
  readonly #onBranch: BranchLog;
  readonly #onDamage: (damage: EntryDamage) => void;
  /** Parsed entries by blob id. */
  readonly #parsed = new Map<string, LoggedEntry | undefined>();

  constructor(repository: Repository, onBranch: BranchLog, onDamage: (damage: EntryDamage) => void) {
    this.#onDamage = onDamage;
    this.#repository = repository;
    this.#onBranch = onBranch;
  }

  /** At most one entry a task, each with the `branch` that it is on. `log` is the work log at `tip`. */
  async readUnmerged(tip: string, log: readonly EntryOutline[]): Promise<LoggedEntry[]> {
    const { git } = this.#repository;
    const format = "--format=%(refname:lstrip=2)";
    const refs = await git.run(["for-each-ref", format, "refs/heads/lineage/", "refs/remotes/*/lineage/*"]);
    if (refs === "") return [];
    const branches = new Map(
      refs
        .split("\n")
        .toReversed()
        .map((ref) => [ref.slice(ref.lastIndexOf("lineage/")), ref]),
    );
    const added = await git.run([...LIST_ADDED_FILES, ...TASK_BRANCHES, `^${tip}`, "--", `${LOG_FOLDER}/`]);
    const known = new Set(log.flatMap(({ kind, path }) => (kind === "landed" ? [path] : [])));
    const found: (LoggedEntry | undefined)[] = await this.#onBranch.readOffered(tip);
    for (const [, blob = "", path = ""] of added.matchAll(/ (\w+) A\t(.*-landed\.md)$/gm))
      if (!known.has(path)) found.push(await this.#read(blob, path));
    const entries: LoggedEntry[] = [];
    for (const entry of found) {
      // A branch that began on another base holds other tasks' entries too.
      const branch = entry?.task && branches.get(branchOf(entry.task));
      if (entry && branch) entries.push({ ...entry, branch });
    }
    return stillProposed(
      entries.toSorted((a, b) => Date.parse(a.at) - Date.parse(b.at)),
      log,
    );
  }

  async #read(blob: string, path: string): Promise<LoggedEntry | undefined> {
    if (!this.#parsed.has(blob)) {
      const object = await this.#repository.objects.read(blob);
      const { entry, refusal, damage } = object ? parseEntry(path, decode(object.content).text) : {};
      if (refusal) throw new InputError({ file: `${path}, on a task's branch`, ...refusal });
      if (damage) this.#onDamage({ ...damage, path: `${path}, on a task's branch` });
      this.#parsed.set(blob, entry);
    }
    return this.#parsed.get(blob);
  }
}
