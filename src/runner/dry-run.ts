/** What a run would do, without a lock, a worktree or an agent. It runs only the checks that parked tasks wait on. */

import { join } from "node:path";
import { createAgent } from "../agents/create.ts";
import { describeJoinedTitles } from "../backlog/joined-titles.ts";
import { beginJourney, evolve } from "../core/journey/evolve.ts";
import { type Journey, visitNumbered } from "../core/journey/state.ts";
import { type AgentStep, approachesAt, assigneeOf, type Line } from "../core/line.ts";
import { inScope, plannedOrder } from "../core/schedule/schedule.ts";
import { withWaiting } from "../core/schedule/waiting.ts";
import { openStatus, type TaskStatus } from "../core/status.ts";
import { isAgentStep, isReview, lands } from "../core/steps/kinds.ts";
import { readHistory } from "../project/journal/journal.ts";
import { composePrompt } from "../project/prompts/compose.ts";
import { findBase, listBacklog, readTaskStatuses, type Workspace } from "../project/workspace.ts";
import { worktreesFolder } from "../repo/worktree/folder.ts";
import { gatherPromptInput } from "./actions/prompt.ts";
import { type RunRequest, requestedTaskOf, scopeOf, withRequested } from "./request.ts";
import { findUnparkable } from "./waits.ts";

export interface DryRun {
  base: string;
  line: Line;
  /** Which way the backlog was read in, if it has several. */
  readings: string | undefined;
  /** Says which descriptions were read as part of their titles. */
  joinedTitles: string | undefined;
  statuses: TaskStatus[];
  /** In order. Each has the prompt that a new session would get at each step that always calls an agent. */
  queue: { status: TaskStatus; unparks: boolean; prompts: { step: string; prompt: string }[] }[];
}

export async function dryRun(workspace: Workspace, request: RunRequest): Promise<DryRun> {
  const { repository, config } = workspace;
  const listed = await listBacklog(workspace);
  const readings = workspace.backlog?.describeReadings?.();
  const joinedTitles =
    workspace.backlog?.doneBy === "tick" ? describeJoinedTitles(await workspace.backlog.list()) : undefined;
  const base = await findBase(workspace);
  const history = readHistory(workspace);
  const statuses = withRequested(
    await readTaskStatuses(workspace, history, listed, { requested: requestedTaskOf(request) }),
    request,
  );
  const entries = await workspace.log.readAll(await repository.readTip(base));
  const folder = worktreesFolder(repository);
  const at = new Date().toISOString();

  const promptAt = async (before: Journey, step: AgentStep): Promise<string> => {
    const number = before.visits.length + 1;
    const approach = approachesAt(step)[0]?.name;
    const assignee = assigneeOf(step, approach);
    const route = { to: step.name };
    const journey = evolve(before, {
      type: "visit-started",
      task: before.task.id,
      at,
      visit: number,
      round: number,
      step: step.name,
      kind: step.kind,
      approach,
      assignee,
      route,
    });
    const settings = config.agents[assignee.agent];
    const { input } = await gatherPromptInput(workspace, {
      journey,
      visit: visitNumbered(journey, number),
      step,
      action: { purpose: "work", start: { how: "new" } },
      entries,
      reportsBy: settings ? (await createAgent(settings, repository.root)).reportsBy : "file",
      directory: join(folder, "0"),
      scratch: join(folder, "files"),
      slot: 0,
      throwaway: config.sandbox !== null && isReview(step.kind),
      journeys: history.whole,
    });
    return composePrompt(config.templates, input);
  };

  const queue: DryRun["queue"] = [];
  const steps = config.line.filter(isAgentStep).filter(({ kind }) => !lands(kind));
  const scope = scopeOf(statuses, request, config);
  const unparked = new Set(
    (await findUnparkable(workspace, entries, inScope(statuses, scope))).map(({ task }) => task.id),
  );
  const reopened = statuses.map((each) =>
    unparked.has(each.task.id) ? openStatus(each.task, each.journey) : each,
  );
  for (const status of plannedOrder(unparked.size > 0 ? withWaiting(reopened, scope) : statuses, scope)) {
    const { task } = status;
    const journey =
      status.journey ??
      beginJourney({ type: "task-started", task: task.id, at, journey: "", definition: task });
    const prompts = await Promise.all(
      steps.map(async (step) => ({ step: step.name, prompt: await promptAt({ ...journey, task }, step) })),
    );
    queue.push({ status, unparks: unparked.has(task.id), prompts });
  }
  return { base, line: config.line, readings, joinedTitles, statuses, queue };
}
