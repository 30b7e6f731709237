/** Performs `gate`. */

import { checkCommandOf } from "../../core/gate/closing.ts";
import type { GateResult } from "../../core/gate/result.ts";
import { type Journey, reportsOf, type Visit } from "../../core/journey/state.ts";
import { authorsFor, recordedItemsFor } from "../../core/log/on-record.ts";
import { acceptanceNamesOf, claimsIn } from "../../core/proof/claims.ts";
import { commandsOn, isBuild } from "../../core/steps/kinds.ts";
import type { Task } from "../../core/task.ts";
import { branchIn, readBaseTip } from "../../repo/context.ts";
import { type GateRequest, runGate } from "../../repo/gate/gate.ts";
import { listMessages } from "../commit-message.ts";
import type { Run } from "../context.ts";
import { findWorkBase } from "./branch.ts";
import { ensureWorktree } from "./task-worktree.ts";

export async function gateVisit(run: Run, journey: Journey, visit: Visit): Promise<GateResult> {
  const { config } = run;
  const setup = await ensureWorktree(run, journey, visit);
  const branch = branchIn(run, journey.task, visit.approach);
  const recorded = recordedItemsFor(await run.log.readAll(await readBaseTip(run)), journey, visit);
  return runGate(setup, {
    ...recorded,
    branch,
    base: await findWorkBase(run, branch, visit.work),
    messages: await listMessages(run, journey.task),
    conflict: journey.visits.flatMap((each) => each.landings).findLast((each) => each.kind === "conflict"),
    resolves: [...recorded.resolves, ...(reportsOf(visit).at(-1)?.resolves ?? [])],
    judges: [...Object.values(config.checks), ...commandsOn(config.line)],
    acceptance: findAcceptance(run, journey.task),
    claims: claimsIn(
      authorsFor(journey, visit).map((each) => ({ reports: reportsOf(each), builds: isBuild(each.kind) })),
    ),
  });
}

/** A line such as "Check: typos" may be plain prose, so a name that `checks` lacks is only warned of. */
function findAcceptance({ config, notice }: Run, task: Task): GateRequest["acceptance"] {
  return acceptanceNamesOf(task).flatMap((name) => {
    const command = checkCommandOf(config.checks, name);
    if (command !== undefined) return [{ name, command }];
    notice(`Task ${task.id} names the check "${name}", which is not under \`checks\`, so it is not run.`);
    return [];
  });
}
