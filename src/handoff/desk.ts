/** What work by hand starts from: the user's checkout, and whether its commands may be run. */
import { type Check, describeCheck } from "../core/check.ts";
import type { LoggedEntry } from "../core/log/entry.ts";
import { type Task, taskFromText } from "../core/task.ts";
import { runTests } from "../repo/checks.ts";
import { launchInCheckout } from "../repo/named-checks.ts";
import { readHistory } from "../runner/journal.ts";
import { isTrusted, trust } from "../runner/trust.ts";
import { listedTasks, openCheckout, taskNamed, type Workspace } from "../runner/workspace.ts";

export interface Desk extends Workspace {
  /** Whether there is a lineage.yaml. */
  configured: boolean;
  /** Whether the configuration's commands may be run. */
  trusted: boolean;
  signal: AbortSignal | undefined;
}

interface Options {
  /** Whether the user typed this command, which is their consent. A hook or an MCP call was not typed. */
  typed: boolean;
  notice: Workspace["notice"];
  signal?: AbortSignal;
}

export async function openDesk(directory: string, { typed, notice, signal }: Options): Promise<Desk> {
  const workspace = await openCheckout(directory, notice);
  if (typed && workspace.configured) trust(workspace);
  return { ...workspace, signal, trusted: typed || !workspace.configured || isTrusted(workspace) };
}

/** Null when the test command is not trusted. */
export async function testCheckout(desk: Desk): Promise<Check | null> {
  if (!desk.trusted && desk.config.test !== null) return null;
  const head = await desk.repository.commitOf("HEAD");
  return runTests((command) => launchInCheckout(desk, command), desk.config.test, head ?? "");
}

export function describeTests({ configured }: Desk, check: Check): string {
  return configured
    ? describeCheck(check)
    : "no tests were run: there is no lineage.yaml to name a test command (`lineage init` writes one)";
}

/** A task of the backlog, the journal or the log. With no backlog, `orNew` lets a new name start a task. */
export function findTask(
  desk: Desk,
  entries: readonly LoggedEntry[],
  name: string,
  { orNew = false } = {},
): Task {
  const known: { task: Task }[] = [
    ...entries.flatMap(({ task }) =>
      task ? [{ task: { ...task, description: "", source: "text" as const } }] : [],
    ),
    ...readHistory(desk.repository.records).journeys,
    ...listedTasks(desk).map((task) => ({ task })),
  ];
  const fresh = orNew && desk.config.backlog === null && name.trim() ? [{ task: taskFromText(name) }] : [];
  return taskNamed([...fresh, ...known], name).task;
}
