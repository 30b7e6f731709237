/** Makes, tests and delivers the commit that takes a landed task's work out. */
import { judgeKeeps } from "../../core/gate/judge.ts";
import { pathMatcherOf } from "../../core/gate/paths.ts";
import type { LoggedEntry } from "../../core/log/entry.ts";
import { keepsBinding, revertEntry, revertOf } from "../../core/log/revert.ts";
import { keepLine } from "../../core/report.ts";
import type { Work } from "../../core/task.ts";
import { listed, oneLine } from "../../core/text.ts";
import type { Complaint } from "../../system/input-error.ts";
import { readChanges } from "../gate/changes.ts";
import type { Slot } from "../worktree/slot.ts";
import type { Worktree } from "../worktree/worktree.ts";
import { type CandidateWithEntry, commitWork, type Red, testWorkCommit } from "./commit.ts";
import type { Destination } from "./destination.ts";
import type { FileEdit } from "./harness-files.ts";
import type { LandedWork } from "./landed-work.ts";
import { applyWork } from "./rebase.ts";
import { type Change, landChange } from "./speculate.ts";

export interface RevertRequest {
  landed: LoggedEntry;
  work: LandedWork;
  why: string;
  unticks: readonly FileEdit[];
  message: string;
}

export type RevertCandidate = CandidateWithEntry & { work: Work };

const MAX_TRIES = 5;
const MAX_OUTPUT = 2000;

/** Returns the commit that was delivered, or else why nothing was. */
export async function landRevert(
  slot: Slot,
  destination: Destination,
  request: RevertRequest,
): Promise<RevertCandidate | Complaint> {
  const change = revertChange(slot, request, await createInverse(slot.worktree, request.work), destination);
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const outcome = await landChange(destination, change, slot.worktree.signal);
    if (outcome.kind !== "overtaken") return outcome.kind === "failed" ? outcome.failure : outcome.made;
  }
  return { cause: "the base kept moving while the tests ran.", fix: "Run this again." };
}

/** The work undone, as a change on top of the commit that has it. */
async function createInverse(worktree: Worktree, { commit, parent, files }: LandedWork): Promise<Work> {
  const { git } = worktree;
  await worktree.switchTo({ commit });
  await git.runOnPaths(["reset", "-q", parent], files);
  const tree = await git.run(["write-tree"]);
  // A file that the index lacks would be left behind by the next checkout.
  await git.run(["reset", "-q"]);
  const inverse = await git.commitTree(tree, [commit], "the work, undone", { temporary: true });
  return { base: commit, commit: inverse, tree, files };
}

function revertChange(
  slot: Slot,
  request: RevertRequest,
  inverse: Work,
  { proposes }: Destination,
): Change<RevertCandidate, Complaint> {
  const { worktree } = slot;
  const { landed, why, unticks, message } = request;
  return {
    name: landed.path,
    files: inverse.files,
    async make(parent) {
      const log = await worktree.context.log.readAll(parent);
      const { work, conflicts } = await applyWork(worktree, inverse, parent);
      const failure =
        conflicts.length > 0
          ? await describeConflict(worktree, request, log, parent, conflicts)
          : await findBrokenKeeps(worktree, landed, log, work);
      if (failure) return { failure };

      // The hooks may need the dependencies as they are without the work.
      await slot.suspend({ stale: true });
      await slot.resumeForHooks(work.files);
      const now = new Date().toISOString();
      const entry = revertEntry(log, { landed, commit: inverse.base, why, files: work.files, now });
      const made = await commitWork(worktree, work, { entry, ticks: unticks, summary: !proposes }, message);
      return "cause" in made ? failedAs(made) : { ...made, work };
    },
    async test(made, signal) {
      const check = await testWorkCommit(slot, made, made.work, signal);
      return "cause" in check ? failedAs(check) : made;
    },
  };
}

function failedAs({ cause, output }: Red): { failure: Complaint } {
  return {
    failure: {
      cause: `without its work, ${cause}.\n${output.slice(-MAX_OUTPUT)}`.trim(),
      fix: "Put that right first, or revert the later tasks that need this one, and run this again.",
    },
  };
}

async function describeConflict(
  { git }: Worktree,
  { landed, work }: RevertRequest,
  log: readonly LoggedEntry[],
  tip: string,
  conflicts: readonly string[],
): Promise<Complaint> {
  const tasks = log
    .filter(({ kind, at }) => kind === "landed" && at > landed.at)
    .filter((entry) => entry.files.some((path) => conflicts.includes(path)) && !revertOf(log, entry))
    .map(({ task }) => task?.id ?? "")
    .toReversed();
  const range = [`${work.commit}..${tip}`, "--", ...conflicts.slice(0, 100)];
  const commits = await git.list(["log", "-z", "-10", "--no-show-signature", "--format=%h %s", ...range]);
  const first = tasks.length > 0 ? `Revert ${listed(tasks, 10)} first, or take` : "Take";
  return {
    cause: [
      `that conflicts with later work, in ${listed(conflicts, 10)}.`,
      ...commits.map((commit) => `  ${oneLine(commit, 100)}`),
    ].join("\n"),
    fix: `${first} the work out by hand, and untick the task.`,
  };
}

/** The work must be checked out. */
async function findBrokenKeeps(
  worktree: Worktree,
  landed: LoggedEntry,
  log: readonly LoggedEntry[],
  work: Work,
): Promise<Complaint | undefined> {
  const touched = keepsBinding(log, landed).filter(({ keep }) => work.files.some(pathMatcherOf(keep.paths)));
  if (touched.length === 0) return undefined;
  const changes = await readChanges(worktree, work.base);
  const broken = touched.flatMap(({ keep, decisions }) => {
    const files = judgeKeeps(changes, [keep], decisions).flatMap(({ file }) => file ?? []);
    return files.length > 0 ? { id: keep.id, text: `  ${listed(files)}: ${keepLine(keep)}` } : [];
  });
  return (
    broken[0] && {
      cause: ["that would change what must stay in place.", ...broken.map(({ text }) => text)].join("\n"),
      fix: `If a keep has served its purpose, close it: lineage handoff --resolves "${broken[0].id}: why"`,
    }
  );
}
