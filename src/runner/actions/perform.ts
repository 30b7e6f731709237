/** Carries out one of the journey's actions, and answers with a fact. */
import { setTimeout as sleep } from "node:timers/promises";
import type { Action } from "../../core/actions.ts";
import type { Fact } from "../../core/events.ts";
import { type Journey, visitNumbered } from "../../core/journey/state.ts";
import { stepNamed } from "../../core/line.ts";
import { commandOf } from "../../core/steps/kinds.ts";
import { branchIn } from "../../repo/context.ts";
import { GitError } from "../../repo/git/git.ts";
import { NeedsHumanError } from "../../repo/needs-human-error.ts";
import { checkCommit } from "../../repo/proof/suite.ts";
import { mask } from "../../system/secrets/mask.ts";
import type { Run } from "../context.ts";
import { asFullDiskError, requireDiskSpace } from "../preflight/disk.ts";
import { adoptWinner, prepareBranch, saveVisit } from "./branch.ts";
import { takeTurnWithinBudget } from "./budgeted-turn.ts";
import { landTask, parkTask } from "./endings.ts";
import { gateVisit } from "./gate.ts";
import { requireOwnBranch } from "./proposal.ts";
import { takeSurvey } from "./survey.ts";
import { ensureWorktree } from "./task-worktree.ts";

/** Null when the run was interrupted first. The action then stays due. */
export async function perform(
  run: Run,
  journey: Journey,
  action: Action,
  record: (fact: Fact) => void,
): Promise<Fact | null> {
  let fact: Fact;
  try {
    requireDiskSpace(run);
    fact = await retryIfDeleted(run, journey, action, () => performAction(run, journey, action, record));
    // Tests that ran on a full disk prove nothing. A turn is exempt, since its cost must be recorded in any case.
    if (fact.type === "gated" || fact.type === "checked" || fact.type === "scored") requireDiskSpace(run);
    if (fact.type === "landing-tried" && fact.landing.kind === "red") requireDiskSpace(run);
  } catch (error) {
    if (run.signal.aborted) return null;
    const obstacle = error instanceof NeedsHumanError ? error : asFullDiskError(error);
    if (obstacle)
      fact = { type: "held", reason: obstacle.message, pausesRun: obstacle.pausesRun, code: obstacle.code };
    else if (error instanceof GitError && action.kind !== "park")
      fact = { type: "broke", visit: "visit" in action ? action.visit : undefined, reason: error.message };
    else throw error;
  }
  // Rulings and prompts quote a fact cut to length, which could cut a secret in two before the journal masks it.
  return mask(fact);
}

/** If the worktree is deleted during an action, the action is done again in a new one. A turn is not: it counts as a crash. */
async function retryIfDeleted(
  run: Run,
  journey: Journey,
  action: Action,
  attempt: () => Promise<Fact>,
): Promise<Fact> {
  try {
    return await attempt();
  } catch (error) {
    const approach = "visit" in action ? visitNumbered(journey, action.visit).approach : undefined;
    const held = run.worktrees.find(branchIn(run, journey.task, approach));
    if (action.kind === "turn" || held?.worktree.exists() !== false) throw error;
    return attempt();
  }
}

async function performAction(
  run: Run,
  journey: Journey,
  action: Action,
  record: (fact: Fact) => void,
): Promise<Fact> {
  if (action.kind === "prepare") {
    await requireOwnBranch(run, journey);
    return { type: "prepared", ...(await prepareBranch(run, journey)) };
  }
  if (action.kind === "adopt")
    return { type: "adopted", work: await adoptWinner(run, journey, visitNumbered(journey, action.winner)) };
  if (action.kind === "park") return parkTask(run, journey, action);

  const visit = visitNumbered(journey, action.visit);
  switch (action.kind) {
    case "survey":
      return {
        type: "surveyed",
        visit: visit.number,
        survey: await takeSurvey(run, journey, visit, action.source),
      };
    case "turn":
      return takeTurnWithinBudget(run, journey, action, record);
    case "sleep":
      await sleepUntil(run, action.until);
      return { type: "slept", visit: visit.number };
    case "gate":
      return { type: "gated", visit: visit.number, gate: await gateVisit(run, journey, visit) };
    case "check":
    case "score": {
      // Never the action's own command: a fleet journals only a stand-in, and its events come from other machines.
      const step = stepNamed(run.rules.line, visit.step);
      const command = step && commandOf(step);
      if (command === undefined)
        return {
          type: "broke",
          visit: visit.number,
          reason: `The step "${visit.step}" no longer has a command`,
        };
      const setup = await ensureWorktree(run, journey, visit);
      const commit = await setup.worktree.readHead();
      const check = await setup.withCleanCheckout((clean) => checkCommit(clean, commit, command));
      return { type: action.kind === "check" ? "checked" : "scored", visit: visit.number, check };
    }
    case "save":
      return { type: "saved", visit: visit.number, ...(await saveVisit(run, journey, visit)) };
    case "land":
      return landTask(run, journey, visit, record);
  }
}

/** Checks the clock every second, since a timer does not count the time that a laptop is shut. */
async function sleepUntil({ limits, signal }: Run, until: string): Promise<void> {
  for (let left = Date.parse(until) - Date.now(); left > 0; left = Date.parse(until) - Date.now()) {
    if (limits.reason) throw new NeedsHumanError(limits.reason, { pausesRun: true, code: "limit" });
    await sleep(Math.min(1000, left), undefined, { signal });
  }
}
