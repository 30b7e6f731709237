/** What work by hand starts from: the user's checkout, and whether its commands may be run. */
import { parseConfig } from "../config/config.ts";
import { type Check, describeCheck } from "../core/check.ts";
import type { LoggedEntry } from "../core/log/entry.ts";
import { type Task, taskFromText } from "../core/task.ts";
import { InputError } from "../input/input-error.ts";
import { runTests } from "../repo/gate/checks.ts";
import { launchInCheckout } from "../repo/gate/named-checks.ts";
import { Repository } from "../repo/repository.ts";
import { readHistory } from "../runner/journal/journal.ts";
import { learnSecrets } from "../runner/preflight/own-secrets.ts";
import { isTrusted, trust } from "../runner/preflight/trust.ts";
import { listedTasks, openCheckout, taskNamed, type Workspace, workspaceOf } from "../runner/workspace.ts";

export interface Desk extends Workspace {
  /** Whether there is a lineage.yaml. */
  configured: boolean;
  /** Whether the configuration's commands may be run. */
  trusted: boolean;
  /** Why lineage.yaml could not be read. */
  fault: InputError | null;
  /** When the named checks, all together, must have ended: milliseconds since the epoch. */
  deadline?: number;
  signal: AbortSignal | undefined;
}

interface Options {
  /** Whether the user typed this command, which is their consent. A hook or an MCP call was not typed. */
  typed: boolean;
  notice: Workspace["notice"];
  signal?: AbortSignal;
}

/** A broken lineage.yaml must not hide the log, so the desk then opens with no commands, and has a `fault`. */
export async function openDesk(directory: string, { typed, notice, signal }: Options): Promise<Desk> {
  const workspace = await openCheckout(directory, notice).then(
    (opened) => ({ ...opened, fault: null }),
    async (fault: unknown) => {
      if (!(fault instanceof InputError)) throw fault;
      const repository = await Repository.open(directory);
      return {
        ...workspaceOf(repository, parseConfig("test: none", repository.root), notice),
        configured: true,
        fault,
      };
    },
  );
  await learnSecrets(workspace);
  if (workspace.fault) return { ...workspace, signal, trusted: false };
  if (typed && workspace.configured) trust(workspace);
  return { ...workspace, signal, trusted: typed || !workspace.configured || isTrusted(workspace) };
}

/** For work that cannot be done from the log alone. */
export function requireConfig({ fault }: Desk): void {
  if (fault) throw fault;
}

/** Null when the test command is not trusted. */
export async function testCheckout(desk: Desk): Promise<Check | null> {
  requireConfig(desk);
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
export async function findTask(
  desk: Desk,
  entries: readonly LoggedEntry[],
  name: string,
  { orNew = false } = {},
): Promise<Task> {
  const known: { task: Task }[] = [
    ...entries.flatMap(({ task }) =>
      task ? [{ task: { ...task, description: "", source: "text" as const } }] : [],
    ),
    ...readHistory(desk.repository.records).journeys,
    ...(await listedTasks(desk)).map((task) => ({ task })),
  ];
  const fresh = orNew && desk.backlog === null && name.trim() ? [{ task: taskFromText(name) }] : [];
  return taskNamed([...fresh, ...known], name).task;
}
