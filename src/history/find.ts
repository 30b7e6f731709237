/** Finds past tasks in a repository's last commits, with no agent. It takes no lock, so it can run beside a run or within one. */
import { count, oneLine } from "../core/text.ts";
import type { Workspace } from "../project/workspace.ts";
import { FIRST_COMMIT } from "../repo/repository.ts";
import { withThrowawayCheckout } from "../repo/worktree/throwaway.ts";
import { InputError } from "../system/input-error.ts";
import { mask } from "../system/secrets/mask.ts";
import { asNotFetched, type Candidate, readChange, screenCommits } from "./candidates.ts";
import type { PastTask } from "./core/past-task.ts";
import type { Outcome, ShownTests } from "./core/runs.ts";
import { mayBeMachine, SKIP_REASONS, type Skip, type SkippedCommit } from "./core/skip.ts";
import { bestFirst, wordTask } from "./core/wording.ts";
import { examineCandidate } from "./examine.ts";
import { keptOutcomes } from "./kept.ts";
import { Texts } from "./texts.ts";

export interface PastTaskSearch {
  commits: number;
  signal: AbortSignal;
  /** Runs the tests again for the commits whose failure may have been the machine's. */
  retry?: boolean;
  /** Gets a line as each candidate's runs end. */
  onProgress?: (text: string) => void;
}

export interface PastTasks {
  /** In the order in which an experiment should take them. */
  tasks: PastTask[];
  /** Every other commit that was looked at, newest first. */
  skipped: SkippedCommit[];
  /** The candidates that the tasks came from, by commit. */
  candidates: ReadonlyMap<string, Candidate>;
}

/** A test may hang on code that it was not written for, so a run gets a few times the longest so far. */
const MIN_SECONDS = 300;
const RUN_LENGTHS = 4;

/** Throws an InputError when there is no commit or no test command. After an abort, what was learned is kept. */
export async function findPastTasks(workspace: Workspace, search: PastTaskSearch): Promise<PastTasks> {
  const tip = await findTip(workspace);
  if (workspace.config.test === null)
    throw new InputError({
      cause: "Past tasks are found by their tests, and lineage.yaml has `test: none`.",
      fix: "Set `test` to the command that runs them.",
    });
  await workspace.repository.loadSettings();
  const screened = await screenCommits(workspace, tip, search.commits, search.signal);
  const candidates = screened.flatMap((each) => ("reason" in each ? [] : each));
  const outcomes = await examineAll(workspace, tip, candidates, search);

  const texts = new Texts(workspace, tip);
  const tasks: PastTask[] = [];
  const skipped: SkippedCommit[] = [];
  for (const each of screened) {
    search.signal.throwIfAborted();
    if ("reason" in each) {
      skipped.push(each);
      continue;
    }
    const outcome = outcomes.get(each.commit);
    if (!outcome) throw new Error(`${each.commit} was not examined`);
    const found = "reason" in outcome ? outcome : await makeTask(workspace, texts, each, outcome);
    if ("reason" in found) skipped.push({ commit: each.commit, title: each.subject, ...found });
    else tasks.push(found);
  }
  return {
    tasks: bestFirst(tasks),
    skipped: mask(skipped),
    candidates: new Map(candidates.map((each) => [each.commit, each])),
  };
}

async function findTip({ repository, config }: Workspace): Promise<string> {
  const tip =
    (config.base && (await repository.readTip(config.base))) ?? (await repository.resolveCommit("HEAD"));
  if (tip) return tip;
  throw new InputError({ cause: "This repository has no commit yet.", fix: `Make one: ${FIRST_COMMIT}` });
}

/** No checkout is made when every outcome is kept. */
async function examineAll(
  workspace: Workspace,
  tip: string,
  candidates: readonly Candidate[],
  { signal, retry, onProgress }: PastTaskSearch,
): Promise<Map<string, Outcome>> {
  const kept = keptOutcomes(workspace);
  const outcomes = new Map<string, Outcome>();
  const recall = ({ commit }: Candidate): boolean => {
    const outcome = kept.read(commit);
    if (outcome && !(retry && "reason" in outcome && mayBeMachine(outcome))) outcomes.set(commit, outcome);
    return outcomes.has(commit);
  };
  const open = candidates.filter((each) => !recall(each));
  if (open.length === 0) return outcomes;
  const known = outcomes.size > 0 ? ` ${outcomes.size} more are known from before.` : "";
  onProgress?.(`Running the changed tests of ${count(open.length, "commit")}.${known}`);

  const { timeoutSeconds } = workspace.config;
  await withThrowawayCheckout({ ...workspace, base: "", baseCommit: tip, signal }, 0, async (clean) => {
    clean.keepsDependencies = true;
    let longest = 0;
    for (const [index, candidate] of open.entries()) {
      // Another call may have got there meanwhile.
      if (recall(candidate)) continue;
      const limit = longest > 0 && !retry ? MIN_SECONDS + RUN_LENGTHS * longest : timeoutSeconds;
      const examined = await examineCandidate(clean, candidate, Math.min(limit, timeoutSeconds)).catch(
        (error: unknown) => ({ outcome: asNotFetched(error), longest: 0 }),
      );
      const { outcome } = examined;
      longest = Math.max(longest, examined.longest);
      outcomes.set(candidate.commit, outcome);
      if (!("reason" in outcome && outcome.reason === "not-fetched")) kept.write(candidate.commit, outcome);
      const result = "reason" in outcome ? SKIP_REASONS[outcome.reason] : "a task";
      const subject = oneLine(mask(candidate.subject), 50);
      onProgress?.(`[${index + 1}/${open.length}] ${candidate.commit.slice(0, 10)} ${subject}: ${result}`);
    }
  });
  return outcomes;
}

async function makeTask(
  workspace: Workspace,
  texts: Texts,
  candidate: Candidate,
  { failedBefore, passing, weak }: ShownTests,
): Promise<PastTask | Skip> {
  const change = await readChange(workspace, candidate);
  const names = await texts.findNames(candidate, change);
  const { defined, members, files, packages } = names;
  if (weak && packages.length > 0 && [defined, members, files].flat().length === 0)
    return { reason: "needs-package", detail: packages.join(", ") };
  const wording = mask(wordTask(await texts.findSource(candidate, change), names));
  return { commit: candidate.commit, parent: candidate.parent, ...wording, failedBefore, passing };
}
