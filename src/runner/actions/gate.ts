/** Performs `gate`. */
import type { GateResult } from "../../core/gate/result.ts";
import { type Journey, reportsOf, type Visit } from "../../core/journey/state.ts";
import { recordedItemsFor } from "../../core/log/on-record.ts";
import { commandsOn } from "../../core/steps/kinds.ts";
import { branchIn, readBaseTip } from "../../repo/context.ts";
import { runGate } from "../../repo/gate/gate.ts";
import { commitMessage, type Run } from "../context.ts";
import { findWorkBase } from "./branch.ts";
import { ensureWorktree } from "./task-worktree.ts";

export async function gateVisit(run: Run, journey: Journey, visit: Visit): Promise<GateResult> {
  const { config } = run;
  const setup = await ensureWorktree(run, journey, visit);
  const branch = branchIn(run, journey.task.id, visit.approach);
  const recorded = recordedItemsFor(await run.log.readAll(await readBaseTip(run)), journey, visit);
  return runGate(setup, {
    ...recorded,
    branch,
    base: await findWorkBase(run, branch, visit.work),
    message: commitMessage(config, journey.task),
    conflict: journey.visits.flatMap((each) => each.landings).findLast((each) => each.kind === "conflict"),
    resolves: [...recorded.resolves, ...(reportsOf(visit).at(-1)?.resolves ?? [])],
    judges: [...Object.values(config.checks), ...commandsOn(config.line)],
  });
}
