/** Closes the waits whose checks pass, and unparks the tasks that were held by them. */
import { join } from "node:path";
import { type Check, isGreen } from "../core/check.ts";
import type { Journey } from "../core/journey/state.ts";
import type { LoggedEntry } from "../core/log/entry.ts";
import { openItemsOf, type StandingWait } from "../core/log/standing.ts";
import { evidenceEntry, isUnblocked } from "../core/log/waits.ts";
import type { TaskStatus } from "../core/status.ts";
import { oneLine } from "../core/text.ts";
import type { Workspace } from "../project/workspace.ts";
import { readBaseTip } from "../repo/context.ts";
import { runNamedChecks } from "../repo/gate/named-checks.ts";
import { commitEntry } from "../repo/landing/entry-commit.ts";
import { NeedsHumanError } from "../repo/needs-human-error.ts";
import { entrySubject } from "./commit-message.ts";
import type { Run } from "./context.ts";
import { recordDecision } from "./decisions.ts";

/** Runs the open waits' checks, and commits evidence for those that pass. With `ended`, only that journey's waits. */
export async function closeWaits(run: Run, ended?: Journey): Promise<void> {
  const tip = await readBaseTip(run);
  const entries = await run.log.readAll(tip);
  const own = ended && openItemsOf(entries.filter(({ journey }) => journey === ended.id)).waits;
  const waits = openItemsOf(entries).waits.filter(({ id }) => own?.some((wait) => wait.id === id) ?? true);
  const passed = await findPassing(run, waits);
  if (passed.length === 0) return;

  const entry = evidenceEntry(passed, new Date().toISOString(), ended?.id ?? null);
  const log = join(run.repository.records, "output", "evidence.log");
  try {
    const result = await commitEntry(run, run.destination, {
      entry,
      message: await entrySubject(run, oneLine(entry.report.state, 200)),
      takeSlot: async () => (await run.worktrees.take("evidence", { commit: tip }, log)).setup,
    }).catch((error: unknown) => {
      if (error instanceof NeedsHumanError) return { why: error.message };
      throw error;
    });
    run.notice(
      "path" in result
        ? `${entry.report.state}. The evidence is in ${(await run.log.onBranch.locate(result.path)) ?? result.path}`
        : `A wait's check passes, and the wait stays open: its entry is not committed, since ${oneLine(result.why, 300)}.`,
    );
  } finally {
    await run.worktrees.release("evidence");
  }
}

/** Retries the parked tasks whose waits have been closed. */
export async function unpark(run: Run, statuses: readonly TaskStatus[]): Promise<void> {
  const entries = await run.log.readAll(await readBaseTip(run));
  for (const { task } of freedTasks(entries, statuses)) {
    await recordDecision(run, task.id, { type: "retried" });
    run.notice(`Task ${task.id} goes on: what it waited for has happened.`);
  }
}

/** The parked tasks that a run would unpark. It runs their checks, as the run would, but records nothing. */
export async function findUnparkable(
  workspace: Workspace,
  entries: readonly LoggedEntry[],
  statuses: readonly TaskStatus[],
): Promise<TaskStatus[]> {
  const parked = new Set(statuses.flatMap(({ task, state }) => (state === "parked" ? task.id : [])));
  const own = entries.filter(({ task }) => task && parked.has(task.id));
  const awaited = new Set(own.flatMap((entry) => openItemsOf([entry]).waits.map(({ id }) => id)));
  const passed = await findPassing(
    workspace,
    openItemsOf(entries).waits.filter(({ id }) => awaited.has(id)),
  );
  const evidence = { ...evidenceEntry(passed, new Date().toISOString(), null), path: "" };
  return freedTasks([...entries, evidence], statuses);
}

async function findPassing(
  workspace: Workspace,
  waits: readonly StandingWait[],
): Promise<{ wait: StandingWait; check: Check }[]> {
  const results = await runNamedChecks(workspace, waits);
  return waits.flatMap((wait) => {
    const check = results.get(wait.check);
    return check && isGreen(check) ? [{ wait, check }] : [];
  });
}

function freedTasks(entries: readonly LoggedEntry[], statuses: readonly TaskStatus[]): TaskStatus[] {
  return statuses.filter(
    ({ task, state, journey }) =>
      state === "parked" && isUnblocked(entries, task, journey?.visits.at(-1)?.startedAt),
  );
}
