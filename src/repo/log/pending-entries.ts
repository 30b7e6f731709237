/** Reads the pending entries on the log's branch, and the facts that show which of them have landed. */
import { z } from "zod";
import { underRecordedIds } from "../../backlog/backlog.ts";
import { ENTRY_TRAILER, PENDING_FOLDER, pendingPaths, TASK_BRANCHES } from "../../core/log/branch.ts";
import { citesEntry } from "../../core/log/citations.ts";
import { LOG_FOLDER, type LoggedEntry } from "../../core/log/entry.ts";
import { parseEntry } from "../../core/log/entry-schema.ts";
import { type BaseCommit, type Claim, landedOf } from "../../core/log/pending.ts";
import { InputError } from "../../system/input-error.ts";
import { parseJson } from "../../system/parse-json.ts";
import type { Repository } from "../repository.ts";
import type { BranchCopy } from "./log-branch.ts";

export interface PendingEntry {
  /** Its `path` is the one that it will have in the log. */
  entry: LoggedEntry;
  claim: Claim;
}

/** The ids are given to git, and anyone who can push can write them. */
const objectId = z.string().regex(/^[0-9a-f]{40,64}$/);
const claimSchema = z.object({
  commit: objectId,
  parent: objectId,
  blobs: z.record(z.string(), objectId),
  backlog: z.string().nullable(),
});

/** Other machines' clocks may be this far behind. */
const SKEW_MS = 86_400_000;
const LIST_COMMITS = [
  "log",
  "-z",
  "--raw",
  "--root",
  "--no-abbrev",
  "--no-renames",
  "--no-relative",
  "--reverse",
  "--no-show-signature",
  "--ignore-missing",
  "--format=%H%n%B",
];

/** Oldest first. */
async function listCommits({ git }: Repository, range: readonly string[]): Promise<BaseCommit[]> {
  const commits: { id: string; message: string; blobs: Record<string, string> }[] = [];
  // A commit's header is followed by two fields for each file: its modes and ids, and its path.
  const fields = await git.list([...LIST_COMMITS, ...range, "--"]);
  for (let at = 0; at < fields.length; at++) {
    const field = fields[at] ?? "";
    const blob = /^\n?:\d+ \d+ \w+ (\w+) /.exec(field)?.[1];
    const [last, newline] = [commits.at(-1), field.indexOf("\n")];
    if (blob && last) last.blobs[fields[++at] ?? ""] = blob;
    else commits.push({ id: field.slice(0, newline), message: field.slice(newline + 1), blobs: {} });
  }
  return commits;
}

/** Describes a commit that is about to be delivered. */
export async function readClaim(
  repository: Repository,
  { commit, parent }: Pick<Claim, "commit" | "parent">,
  backlog: string | null,
): Promise<Claim> {
  const changed = Object.entries((await listCommits(repository, ["-1", commit]))[0]?.blobs ?? {});
  const work = changed.filter(([path]) => path !== backlog);
  return {
    commit,
    parent,
    blobs: Object.fromEntries(work),
    backlog: work.length < changed.length ? backlog : null,
  };
}

export class PendingEntries {
  readonly #repository: Repository;
  /** What one tip has gained, by the parent that it is counted from. */
  #gained = { tip: "", since: new Map<string, Promise<BaseCommit[]>>() };

  constructor(repository: Repository) {
    this.#repository = repository;
  }

  /** Throws an InputError for one that cannot be read, since it may hold a keep. */
  async list(copies: readonly BranchCopy[]): Promise<PendingEntry[]> {
    const found = new Map<string, PendingEntry>();
    for (const copy of copies) {
      for (const { name } of await this.#repository.objects.listFiles(copy.tip, PENDING_FOLDER)) {
        const path = `${LOG_FOLDER}/${name}`;
        if (name.endsWith(".md") && !found.has(path)) found.set(path, await this.#read(copy, path));
      }
    }
    return [...found.values()];
  }

  async #read({ name, tip }: BranchCopy, path: string): Promise<PendingEntry> {
    const files = pendingPaths(path);
    const textOf = async (file: string): Promise<string> =>
      String((await this.#repository.readFile(tip, file)) ?? "");
    const { entry, refusal } = parseEntry(path, await textOf(files.text));
    if (refusal) throw new InputError({ file: `${name}:${files.text}`, ...refusal });
    const claim = parseJson(claimSchema, await textOf(files.claim));
    if (entry && claim) return { entry, claim };
    throw new InputError({
      file: `${name}:${entry ? files.claim : files.text}`,
      cause: "It cannot be read, and its entry may name code that must stay.",
      fix: `Restore it on that branch. \`git log ${name} -- ${PENDING_FOLDER}\` shows what changed it.`,
    });
  }

  /** Those whose work `tip` has, each with the commit that has it. `log` is the rest of the log. */
  async findLanded(
    pending: readonly PendingEntry[],
    tip: string,
    log: readonly LoggedEntry[],
  ): Promise<LoggedEntry[]> {
    const facts = [];
    for (const { entry, claim } of pending.toSorted((a, b) => a.entry.at.localeCompare(b.entry.at))) {
      const gained = await this.#listGained(tip, claim.parent, entry.at);
      const backlog =
        gained.length > 0 && claim.backlog && (await this.#repository.readFile(tip, claim.backlog));
      const ticked = underRecordedIds(backlog || null, [entry], undefined).some(
        ({ id, done }) => id === entry.task?.id && done === (entry.kind === "landed"),
      );
      facts.push({ entry, claim, gained, ticked });
    }
    return landedOf(facts, log);
  }

  /** The date bounds the search in a clone that lacks the parent, such as a shallow one. */
  #listGained(tip: string, parent: string, at: string): Promise<BaseCommit[]> {
    if (tip === parent) return Promise.resolve([]);
    if (this.#gained.tip !== tip) this.#gained = { tip, since: new Map() };
    const { since } = this.#gained;
    const list = async (): Promise<BaseCommit[]> => {
      const start = (await this.#repository.resolveCommit(parent))
        ? `^${parent}`
        : `--since=${new Date(Date.parse(at) - SKEW_MS).toISOString()}`;
      return listCommits(this.#repository, [start, tip]);
    };
    const commits = since.get(parent) ?? list();
    since.set(parent, commits);
    return commits;
  }

  /** Those that a commit on some task's branch cites, local or fetched, and that `tip` lacks. */
  async findOffered(pending: readonly PendingEntry[], tip: string): Promise<LoggedEntry[]> {
    if (pending.length === 0) return [];
    const messages = await this.#repository.git.list([
      "log",
      "-z",
      "--no-show-signature",
      "--format=%B",
      `--grep=${ENTRY_TRAILER}: `,
      ...TASK_BRANCHES,
      `^${tip}`,
      "--",
    ]);
    return pending
      .map(({ entry }) => entry)
      .filter((entry) => messages.some((each) => citesEntry(each, entry)));
  }
}
