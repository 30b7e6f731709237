/** Lands a task: puts its work, its tick, its entry and the new summary on the base as one tested commit. */

import type { Check } from "../../core/check.ts";
import type { Landing, Proposal } from "../../core/events.ts";
import { judgeKeeps } from "../../core/gate/judge.ts";
import { pathMatcherOf } from "../../core/gate/paths.ts";
import type { Entry, LoggedEntry } from "../../core/log/entry.ts";
import type { StandingKeep } from "../../core/log/standing.ts";
import type { Decision } from "../../core/report.ts";
import type { Task, Work } from "../../core/task.ts";
import { readBaseTip } from "../context.ts";
import { readChanges } from "../gate/changes.ts";
import { pauseOnRemoteError } from "../log/branch-writes.ts";
import { recall, remember } from "../proof/remembered.ts";
import type { Slot } from "../worktree/slot.ts";
import { type CandidateWithEntry, commitWork, type Red, testWorkCommit } from "./commit.ts";
import type { Destination } from "./destination.ts";
import { createFollowUp } from "./follow-up.ts";
import { tickEdits } from "./harness-files.ts";
import { applyWork, dropUnrecordedConflict, findForkPoint } from "./rebase.ts";
import { type Change, type Failed, landChange } from "./speculate.ts";

export interface LandingRequest {
  task: Task;
  branch: string;
  /** The task's work as the journal last recorded it. */
  known: Work | null;
  /** With `retest: false`, the tree that passed the gate. Rebased work with this tree is not tested again. */
  trustedTree: string | undefined;
  /** What binds the work, given this log. Another task may have added a keep since the work passed its gate. */
  bindingIn(log: readonly LoggedEntry[]): { keeps: readonly StandingKeep[]; decisions: readonly Decision[] };
  /** The proposal that this one is to be added to, in place of replacing it. */
  follows?: Proposal;
  entryFor(work: Work, log: readonly LoggedEntry[]): Promise<Entry>;
  messageFor(entry: Entry): Promise<string>;
  /** Whether a person has outdated the work. It is asked last, just before the commit is delivered. */
  isCalledOff(parent: string): Promise<boolean>;
}

type TaskCandidate = CandidateWithEntry & { work: Work; check: Check | null };
type Failure = Extract<Landing, { kind: "conflict" | "red" | "called-off" }>;

/**
 * Unless the task lands, the worktree is put back on its branch. The branch then has the base on which the landing
 * was last tried, and never a commit that is still in the queue.
 */
export async function land(
  slot: Slot,
  destination: Destination,
  request: LandingRequest,
  signal: AbortSignal,
): Promise<Landing> {
  const { worktree } = slot;
  const { repository } = worktree.context;
  const { branch, known } = request;
  if (known) await dropUnrecordedConflict(worktree, branch, known.commit);
  const from = await findForkPoint(repository, branch, await readBaseTip(worktree.context), known?.base);
  const change = new TaskChange(
    slot,
    request,
    await repository.readWork(`refs/heads/${branch}`, from),
    destination,
  );
  let landing: Landing | undefined;
  try {
    const outcome = await landChange<TaskCandidate, Failure>(destination, change, signal);
    if (outcome.kind === "failed") landing = outcome.failure;
    else {
      const { work, commit, entry, check } = outcome.made;
      if (outcome.kind === "overtaken") landing = { kind: "overtaken", work };
      else if (destination.proposes) landing = { kind: "proposed", work, commit, entry, check };
      else landing = { kind: "landed", commit, entry, check };
    }
    return landing;
  } finally {
    if (landing?.kind !== "landed") {
      const rebased = landing && landing.work.base !== from ? landing.work.commit : undefined;
      await worktree.switchTo(rebased ? { branch, commit: rebased } : { branch });
      await worktree.sweep({ ignored: false });
    }
  }
}

class TaskChange implements Change<TaskCandidate, Failure> {
  readonly name: string;
  readonly files: readonly string[];
  readonly #slot: Slot;
  readonly #request: LandingRequest;
  readonly #work: Work;
  readonly #hasSummary: boolean;
  /** The base that the worktree's files were last on. */
  #base: string;

  constructor(slot: Slot, request: LandingRequest, work: Work, { proposes }: Destination) {
    this.name = request.task.id;
    this.files = work.files;
    this.#slot = slot;
    this.#request = request;
    this.#work = work;
    this.#hasSummary = !proposes;
    this.#base = work.base;
  }

  async make(parent: string): Promise<TaskCandidate | Failed<Failure>> {
    const [slot, request] = [this.#slot, this.#request];
    const { context } = slot.worktree;
    const { work, conflicts } = await applyWork(slot.worktree, this.#work, parent);
    const oldBase = this.#base;
    this.#base = parent;
    // The hooks and the agent may need the new base's dependencies.
    if (oldBase !== parent) await slot.suspend({ stale: true });
    if (conflicts.length > 0) return { failure: { kind: "conflict", work, conflicts }, conflicts };
    const broken = await this.#findBrokenKeep(work);
    if (broken) return broken;

    await slot.resumeForHooks(
      oldBase === parent ? [] : await context.repository.git.listChanged(oldBase, parent),
    );
    const entry = await request.entryFor(work, await context.log.readAll(parent));
    const files = { entry, ticks: tickEdits(context, request.task), summary: this.#hasSummary };
    const made = await commitWork(slot.worktree, work, files, await request.messageFor(entry));
    if ("cause" in made) return failedAs(work, made);
    const commit = request.follows
      ? await createFollowUp(context.repository, request.follows, made)
      : made.commit;
    return { ...made, commit, work, check: null };
  }

  async test(made: TaskCandidate, signal: AbortSignal): Promise<TaskCandidate | Failed<Failure>> {
    const { work } = made;
    if (work.tree !== this.#request.trustedTree) {
      const check = await testWorkCommit(this.#slot, made, work, signal);
      return "cause" in check ? failedAs(work, check) : { ...made, check };
    }
    // The gate's results stand for this commit, from which the next task starts.
    const { context } = this.#slot.worktree;
    const tested = recall(context, work.commit);
    if (tested) remember(context, made.commit, tested);
    return made;
  }

  /** With `log: branch`, the keeps of the tasks that other workers landed just ahead are not in the parent. */
  async confirm({ work }: TaskCandidate): Promise<Failed<Failure> | undefined> {
    const { config, log } = this.#slot.worktree.context;
    if (log.branch.inFleet && config.log === "branch") await pauseOnRemoteError(log.branch.fetch());
    const broken = await this.#findBrokenKeep(work);
    return !broken && (await this.#request.isCalledOff(work.base))
      ? { failure: { kind: "called-off", work } }
      : broken;
  }

  async #findBrokenKeep(work: Work): Promise<Failed<Failure> | undefined> {
    const { worktree } = this.#slot;
    const { keeps, decisions } = this.#request.bindingIn(await worktree.context.log.readAll(work.base));
    if (!work.files.some(pathMatcherOf(keeps.flatMap(({ paths }) => paths)))) return undefined;
    await worktree.switchTo({ commit: work.commit });
    const problems = judgeKeeps(await readChanges(worktree, work.base), keeps, decisions);
    const output = problems.map(({ text }) => text).join("\n");
    return output ? failedAs(work, { cause: "the work breaks a keep", output }) : undefined;
  }
}

function failedAs(work: Work, { cause, output }: Red): Failed<Failure> {
  return { failure: { kind: "red", work, cause, output } };
}
