/** The tasks that a command could be given, from this clone's own files. */
import type { HumanDecision } from "../../../core/events.ts";
import { decisionEffectOf } from "../../../core/human-decision.ts";
import type { TaskStatus } from "../../../core/status.ts";
import { readHistory } from "../../../project/journal/journal.ts";
import { listBacklog, openWorkspaceToRead, readTaskStatuses } from "../../../project/workspace.ts";
import { findHomeCheckout } from "../../../repo/worktree/taken-folder.ts";
import { mask } from "../../../system/secrets/mask.ts";
import type { Candidate } from "./expected.ts";

type Fits = (status: TaskStatus) => boolean;

/** By the rule with which the command itself would refuse a task. */
function accepts(decision: HumanDecision): Fits {
  return (status) =>
    status.state !== "done" && decisionEffectOf(decision, status, { ticks: true }).kind !== "refused";
}

const hasBegun: Fits = ({ state, journey }) => state === "done" || journey !== undefined;

/** A command that is not here is offered every task. */
const FITS: Record<string, Fits> = {
  answer: accepts({ type: "answered", id: "", text: "" }),
  approve: accepts({ type: "approved" }),
  reject: accepts({ type: "rejected", why: "" }),
  retry: accepts({ type: "retried" }),
  take: accepts({ type: "taken", folder: "" }),
  submit: accepts({ type: "submitted" } as HumanDecision),
  revert: ({ state }) => state === "done",
  run: ({ state }) => state !== "done",
  logs: hasBegun,
  tree: hasBegun,
};

export async function listTasksFor(command: string, directory: string): Promise<Candidate[]> {
  const workspace = await openWorkspaceToRead(await findHomeCheckout(directory), () => {});
  const history = readHistory(workspace);
  // To list a tracker would run a command or call a host, so only its tasks that have begun here are known.
  const listed =
    workspace.backlog?.doneBy === "tick"
      ? await listBacklog(workspace)
      : history.journeys.flatMap(({ task, phase }) =>
          task.source === "backlog" ? { ...task, done: phase === "landed" } : [],
        );
  const statuses = await readTaskStatuses(workspace, history, listed, { commits: false });
  const tasks = statuses
    .filter(FITS[command] ?? (() => true))
    // A command would take an id that starts with a dash for a flag.
    .flatMap(({ task }) => (task.id.startsWith("-") ? [] : { value: task.id, about: task.title }));
  return mask(tasks);
}
