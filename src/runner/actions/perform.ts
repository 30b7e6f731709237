/** Carries out one of the journey's actions, and answers with a fact. */
import { setTimeout as sleep } from "node:timers/promises";
import type { Action } from "../../core/actions.ts";
import type { Fact, Survey, Work } from "../../core/events.ts";
import type { GateResult } from "../../core/gate/result.ts";
import {
  type Journey,
  reportsOf,
  sessionNamed,
  type Visit,
  visitNumbered,
} from "../../core/journey/state.ts";
import { experienceOf } from "../../core/memory/experience.ts";
import { loggedSince } from "../../core/memory/telling.ts";
import { oneLine } from "../../core/text.ts";
import { checkCommit } from "../../repo/gate/checks.ts";
import { runGate } from "../../repo/gate/gate.ts";
import { GitError } from "../../repo/git/git.ts";
import { refusalOf } from "../../repo/git/hooks.ts";
import { withTrailer } from "../../repo/landing/landing.ts";
import { forkPoint, rebaseOnto } from "../../repo/landing/rebase.ts";
import { isWork } from "../../repo/log/drift.ts";
import { baseTip, branchIn, Obstacle } from "../../repo/site.ts";
import { saveWork } from "../../repo/worktree/save.ts";
import { commitMessage, type Run } from "../context.ts";
import { lackOfRoom, requireRoom } from "../preflight/disk.ts";
import { landTask, parkTask } from "./endings.ts";
import { guardsOf } from "./guards.ts";
import { entriesByOthers } from "./notes.ts";
import { paidTurn } from "./paid-turn.ts";
import { releaseApproaches, worktreeOf } from "./task-worktree.ts";

/** Null when the run was interrupted first. The action then stays due. */
export async function perform(
  run: Run,
  journey: Journey,
  action: Action,
  record: (fact: Fact) => void,
): Promise<Fact | null> {
  let fact: Fact;
  try {
    requireRoom(run);
    fact = await despiteDeletion(run, journey, action, () => factOf(run, journey, action, record));
    // Tests that found no room have said nothing of the work. A turn's cost must be recorded all the same.
    if (fact.type === "gated" || fact.type === "checked" || fact.type === "scored") requireRoom(run);
    if (fact.type === "landing-tried" && fact.landing.kind === "red") requireRoom(run);
  } catch (error) {
    if (run.signal.aborted) return null;
    const obstacle = error instanceof Obstacle ? error : lackOfRoom(error);
    if (obstacle) fact = { type: "held", reason: obstacle.message, pausesRun: obstacle.pausesRun };
    else if (error instanceof GitError && action.kind !== "park")
      fact = { type: "broke", visit: "visit" in action ? action.visit : undefined, reason: error.message };
    else throw error;
  }
  // Entries and views are all made from facts, so this is the one place where they need masking.
  return run.secrets.mask(fact);
}

/** An action whose worktree was deleted under it is done again in a new one. A turn sees to that itself. */
async function despiteDeletion(
  run: Run,
  journey: Journey,
  action: Action,
  attempt: () => Promise<Fact>,
): Promise<Fact> {
  try {
    return await attempt();
  } catch (error) {
    const approach = "visit" in action ? visitNumbered(journey, action.visit).approach : undefined;
    const held = run.worktrees.held(branchIn(run, journey.task.id, approach));
    if (action.kind === "turn" || held?.worktree.exists() !== false) throw error;
    return attempt();
  }
}

async function factOf(
  run: Run,
  journey: Journey,
  action: Action,
  record: (fact: Fact) => void,
): Promise<Fact> {
  if (action.kind === "prepare") return { type: "prepared", work: await prepare(run, journey) };
  if (action.kind === "adopt")
    return { type: "adopted", work: await adopt(run, journey, visitNumbered(journey, action.winner)) };
  if (action.kind === "park") return parkTask(run, journey, action);

  const visit = visitNumbered(journey, action.visit);
  switch (action.kind) {
    case "survey":
      return {
        type: "surveyed",
        visit: visit.number,
        survey: await survey(run, journey, visit, action.source),
      };
    case "turn":
      return paidTurn(run, journey, action, record);
    case "sleep":
      await sleepUntil(run, action.until);
      return { type: "slept", visit: visit.number };
    case "gate":
      return { type: "gated", visit: visit.number, gate: await gate(run, journey, visit) };
    case "check":
    case "score": {
      const check = await checkCommit(await worktreeOf(run, journey, visit), action.command);
      return { type: action.kind === "check" ? "checked" : "scored", visit: visit.number, check };
    }
    case "save": {
      const { worktree } = await worktreeOf(run, journey, visit);
      const branch = branchIn(run, journey.task.id, visit.approach);
      return {
        type: "saved",
        visit: visit.number,
        ...(await saveWork(worktree, branch, await baseOfWork(run, branch, visit.work))),
      };
    }
    case "land":
      return landTask(run, journey, visit);
  }
}

/** In short naps, since a timer does not count the time that a laptop is shut. */
async function sleepUntil({ brakes, signal }: Run, until: string): Promise<void> {
  for (let left = Date.parse(until) - Date.now(); left > 0; left = Date.parse(until) - Date.now()) {
    if (brakes.reason) throw new Obstacle(brakes.reason, { pausesRun: true });
    await sleep(Math.min(1000, left), undefined, { signal });
  }
}

async function baseOfWork(run: Run, branch: string, work: Work | null): Promise<string> {
  return forkPoint(run.repository, branch, await baseTip(run), work?.base);
}

/** A task that is taken up again sees what has reached the base meanwhile, unless that conflicts. */
async function prepare(run: Run, journey: Journey): Promise<Work> {
  const setup = await worktreeOf(run, journey);
  const { worktree, hooks } = setup;
  const branch = branchIn(run, journey.task.id);
  const message = commitMessage(run.config, journey.task);
  const refusal = hooks && (await refusalOf(worktree, hooks, withTrailer(message, journey.task)));
  if (refusal) {
    throw new Obstacle(
      `The commit-msg hook refuses "${oneLine(message, 100)}": ${oneLine(refusal.output, 300)} Change the task's title or \`commit_message\`, and run again.`,
    );
  }
  const from = await baseOfWork(run, branch, journey.work);
  const { work } = await rebaseOnto(worktree, branch, from, await baseTip(run), { keepConflicts: false });
  if (work.base !== from) await setup.run();
  return work;
}

async function adopt(run: Run, journey: Journey, { work }: Visit): Promise<Work> {
  if (!work) throw new Error("A race was won with no work");
  await releaseApproaches(run, journey);
  const setup = await worktreeOf(run, journey);
  await setup.worktree.switchTo({ branch: branchIn(run, journey.task.id), commit: work.commit });
  await setup.run();
  return work;
}

async function survey(run: Run, journey: Journey, visit: Visit, source: string | null): Promise<Survey> {
  const { repository } = run;
  const session = sessionNamed(journey, source);
  const others = entriesByOthers(await run.log.all(await baseTip(run)), journey);
  const news = loggedSince(others, session);
  // The branch itself, since a person may have committed to it while the task waited.
  const begun = visit.turns.length > 0 ? visit.approach : undefined;
  const head = (await repository.tipOf(branchIn(run, journey.task.id, begun))) ?? visit.work?.commit;
  const seen = session?.commit && (await repository.commitOf(session.commit));
  return {
    changed:
      seen && head
        ? (await repository.git.changedBetween(seen, head)).filter((path) => isWork(run.config, path))
        : null,
    price: run.prices.of(
      visit.assignee?.model === session?.assignee.model ? session?.model : visit.assignee?.model,
    ),
    experience: experienceOf(
      run.past ?? run.journal.history.journeys,
      visit.assignee?.agent ?? "",
      visit.step,
      journey.now,
    ),
    logged: others.length > 0,
    refuted: news.flatMap((report) => report.refuted.map(({ claim }) => claim)),
    reversed: news.flatMap((report) => report.decisions.flatMap(({ reverses }) => reverses || [])),
  };
}

async function gate(run: Run, journey: Journey, visit: Visit): Promise<GateResult> {
  const { config } = run;
  const setup = await worktreeOf(run, journey, visit);
  const branch = branchIn(run, journey.task.id, visit.approach);
  const guards = await guardsOf(run, journey, visit);
  return runGate(setup, {
    ...guards,
    branch,
    base: await baseOfWork(run, branch, visit.work),
    message: await run.secrets.mask(commitMessage(config, journey.task)),
    conflict: journey.visits.flatMap((each) => each.landings).findLast((each) => each.kind === "conflict"),
    resolves: [...guards.resolves, ...(reportsOf(visit).at(-1)?.resolves ?? [])],
    judges: [
      ...Object.values(config.checks),
      ...config.line.flatMap((step) =>
        step.kind === "check" ? step.run : step.kind === "race" ? (step.score ?? []) : [],
      ),
    ],
  });
}
