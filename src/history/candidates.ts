/** Lists the last commits, and tells from git alone which of them are worth a run of the tests. */
import { createHash } from "node:crypto";
import { isManifest } from "../core/gate/known-files.ts";
import { listed, oneLine } from "../core/text.ts";
import type { Workspace } from "../project/workspace.ts";
import { GitError } from "../repo/git/git.ts";
import { ROUND_TRAILER } from "../repo/landing/follow-up.ts";
import { isWorkFile } from "../repo/log/drift.ts";
import { mixedFileAt } from "../repo/proof/graft.ts";
import { type SplitChange, splitChange } from "../repo/proof/split.ts";
import { TASK_TRAILER } from "../repo/repository.ts";
import {
  type Change,
  type FileChange,
  listsPackages,
  MAX_CODE_FILES,
  MAX_TEST_FILES,
  screenChange,
  signatureOf,
} from "./core/change.ts";
import type { Skip, SkippedCommit } from "./core/skip.ts";

export interface Candidate {
  commit: string;
  parent: string;
  subject: string;
  message: string;
  /** For a merge that is taken as one change, its commits' messages, oldest first. */
  merged: string[];
  files: string[];
  split: SplitChange;
}

type Screened = Candidate | SkippedCommit;

const GITLINK = "160000";
const MAX_READ_BYTES = 1_000_000;
const REVERT = /^(Revert|Reapply) "|^revert(\(.*\))?: |^This reverts commit [0-9a-f]{7}/im;

/** Each of the last `count` commits of `tip`, newest first, as a candidate or with the reason that it is none. */
export async function screenCommits(
  workspace: Workspace,
  tip: string,
  count: number,
  signal: AbortSignal,
): Promise<Screened[]> {
  const { repository } = workspace;
  const rows = await repository.git.run([
    "rev-list",
    "--date-order",
    "--parents",
    `--max-count=${count}`,
    tip,
    "--",
  ]);
  const parentsOf = new Map(
    rows.split("\n").map((row) => [row.split(" ")[0] ?? "", row.split(" ").slice(1)]),
  );
  const mainLine = new Set<string>();
  for (let at: string | undefined = tip; at; at = parentsOf.get(at)?.[0]) mainLine.add(at);
  const screened = new Map<string, Screened>();
  const signatures = new Map<string, string>();

  /** A branch that has its tests in one commit and its code in another is a task only as a whole. */
  async function readMerged(commit: string, [parent, ...others]: string[]): Promise<string[] | undefined> {
    if (others.length > 1 || !mainLine.has(commit)) return undefined;
    const own = await repository.git.run([
      "rev-list",
      "--reverse",
      "--no-merges",
      commit,
      `^${parent}`,
      "--",
    ]);
    const commits = own.split("\n");
    const isHalf = (each: Screened | undefined): boolean =>
      !!each && "reason" in each && (each.reason === "no-code" || each.reason === "no-tests");
    if (commits.length < 2 || !commits.every((each) => isHalf(screened.get(each)))) return undefined;
    return Promise.all(commits.map(async (each) => (await repository.readCommit(each)).message));
  }

  async function screen(commit: string, message: string, subject: string): Promise<Candidate | Skip> {
    const parents = parentsOf.get(commit) ?? [];
    const [parent] = parents;
    if (!parent)
      return { reason: (await repository.readCommit(commit)).parents.length > 0 ? "shallow" : "root" };
    if (isFollowUp(message)) return { reason: "follow-up" };
    const merged = parents.length > 1 ? await readMerged(commit, parents) : [];
    if (!merged) return { reason: "merge" };
    const found = await splitCommit(workspace, commit, parent);
    if ("reason" in found) return merged.length > 0 ? { reason: "merge" } : found;
    if (REVERT.test(message)) return { reason: "revert" };
    const candidate = { commit, parent, subject, message, merged, ...found };
    const change = await readChange(workspace, candidate);
    const skip = screenChange(change, listUncarried(workspace, candidate));
    if (skip) return skip;
    const signature = createHash("sha256").update(signatureOf(change)).digest("hex");
    const twin = signatures.get(signature);
    if (twin) return { reason: "duplicate", detail: twin.slice(0, 10) };
    signatures.set(signature, commit);
    return candidate;
  }

  for (const commit of [...parentsOf.keys()].toReversed()) {
    signal.throwIfAborted();
    const { message } = await repository.readCommit(commit);
    const title = oneLine(message.trim().split("\n", 1)[0] ?? "");
    const found = await screen(commit, message, title).catch(asNotFetched);
    screened.set(commit, "reason" in found ? { commit, title, ...found } : found);
  }
  return [...screened.values()].toReversed();
}

/** A partial clone fetches old files on demand, which fails without its remote. */
export function asNotFetched(error: unknown): Skip {
  if (!(error instanceof GitError)) throw error;
  return { reason: "not-fetched", detail: oneLine(error.message, 300) };
}

/** A squash joins the messages of a task and its follow-ups, so it names the task more than once. */
function isFollowUp(message: string): boolean {
  return message.includes(`\n${ROUND_TRAILER}: `) && message.split(`${TASK_TRAILER}: `).length === 2;
}

async function splitCommit(
  workspace: Workspace,
  commit: string,
  parent: string,
): Promise<Pick<Candidate, "files" | "split"> | Skip> {
  const { repository } = workspace;
  const rows = await repository.git.list([
    "diff-tree",
    "-r",
    "-z",
    "--no-renames",
    "--no-abbrev",
    parent,
    commit,
  ]);
  const files = rows.filter((_, at) => at % 2 === 1);
  const entries = rows.filter((_, at) => at % 2 === 0).map((row) => row.slice(1).split(" "));
  if (entries.some((entry) => entry.slice(0, 2).includes(GITLINK))) return { reason: "submodule" };
  if (files.length > MAX_CODE_FILES + MAX_TEST_FILES)
    return { reason: "too-large", detail: `${files.length} files` };
  // Further on, a file that git cannot read would pass for one that the commit lacks.
  const blobs = entries.flatMap((entry) => entry.slice(2, 4)).filter((blob) => /[^0]/.test(blob));
  const isPartial = repository.settings.some(([key]) => /\.(promisor|partialclone)$/.test(key));
  if (isPartial && blobs.length > 0) {
    const sizes = await repository.git.run(["cat-file", "--batch-check"], { input: `${blobs.join("\n")}\n` });
    if (/ missing$/m.test(sizes)) return { reason: "not-fetched" };
  }

  const split = await splitChange(workspace, { base: parent, commit, files });
  if (split.code.length === 0) return { reason: "no-code" };
  if (!split.tests.some(({ side, status }) => side === "test" && status !== "deleted"))
    return { reason: "no-tests" };
  if (split.code.length > MAX_CODE_FILES)
    return { reason: "too-large", detail: `${split.code.length} files of code` };
  // `crossCommits` cannot put these tests on an agent's code.
  const stuck = split.tests.filter(
    ({ path, isMixed, status }) => isMixed && status === "added" && split.code.includes(path),
  );
  return stuck.length > 0
    ? { reason: "inseparable", detail: `they are inside the new ${listed(stuck.map(({ path }) => path))}` }
    : { files, split };
}

/** The changed files that are not code, and that an agent's code will not be given along with the tests. */
function listUncarried({ config }: Workspace, { files, split }: Candidate): string[] {
  const known = new Set([...split.code, ...split.tests.map(({ path }) => path)]);
  return files.filter((path) => !known.has(path) && isWorkFile(config, path) && !isManifest(path));
}

export async function readChange(
  { repository, config }: Workspace,
  { commit, parent, files, split }: Candidate,
): Promise<Change> {
  const read = (
    paths: readonly string[],
    half = (_path: string, text: string) => text,
  ): Promise<FileChange[]> =>
    Promise.all(
      paths.map(async (path) => {
        const textAt = async (side: string): Promise<string | null> => {
          const bytes = await repository.readFile(side, path);
          if (!bytes) return null;
          return bytes.length > MAX_READ_BYTES || bytes.includes(0) ? "" : half(path, bytes.toString());
        };
        return { path, before: await textAt(parent), after: await textAt(commit) };
      }),
    );
  const tests = split.tests.filter(({ side }) => side === "test");
  const mixed = new Set(tests.filter(({ isMixed }) => isMixed).map(({ path }) => path));
  const partsOf = (path: string): ReturnType<typeof mixedFileAt> =>
    mixed.has(path) ? mixedFileAt(path, config.test ?? "") : undefined;
  return {
    code: await read(split.code, (path, text) => partsOf(path)?.graft(text, "") ?? text),
    tests: await read(
      tests.map(({ path }) => path),
      (path, text) => partsOf(path)?.testsIn(text) ?? text,
    ),
    manifests: await read(files.filter(listsPackages)),
  };
}
