/** Performs `gate`. */
import type { GateResult } from "../../core/gate/result.ts";
import { type Journey, reportsOf, type Visit } from "../../core/journey/state.ts";
import { onRecord } from "../../core/log/on-record.ts";
import { commandsOn } from "../../core/steps/kinds.ts";
import { runGate } from "../../repo/gate/gate.ts";
import { baseTip, branchIn } from "../../repo/site.ts";
import { commitMessage, type Run } from "../context.ts";
import { baseOfWork } from "./branch.ts";
import { worktreeOf } from "./task-worktree.ts";

export async function gate(run: Run, journey: Journey, visit: Visit): Promise<GateResult> {
  const { config } = run;
  const setup = await worktreeOf(run, journey, visit);
  const branch = branchIn(run, journey.task.id, visit.approach);
  const recorded = onRecord(await run.log.all(await baseTip(run)), journey, visit);
  return runGate(setup, {
    ...recorded,
    branch,
    base: await baseOfWork(run, branch, visit.work),
    message: await run.secrets.mask(commitMessage(config, journey.task)),
    conflict: journey.visits.flatMap((each) => each.landings).findLast((each) => each.kind === "conflict"),
    resolves: [...recorded.resolves, ...(reportsOf(visit).at(-1)?.resolves ?? [])],
    judges: [...Object.values(config.checks), ...commandsOn(config.line)],
  });
}
