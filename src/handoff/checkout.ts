/** What work by hand starts from: the user's checkout, and whether its commands may be run. */

import { type Check, describeCheck } from "../core/check.ts";
import type { LoggedEntry } from "../core/log/entry.ts";
import { type Task, taskFromText } from "../core/task.ts";
import { parseConfig } from "../project/config/config.ts";
import type { Given } from "../project/config/given.ts";
import { readHistory } from "../project/journal/journal.ts";
import { learnSecrets } from "../project/own-secrets.ts";
import { isTrusted, trust } from "../project/trust.ts";
import {
  listedTasks,
  openWorkspaceByHand,
  taskNamed,
  type Workspace,
  workspaceOf,
} from "../project/workspace.ts";
import { runTests } from "../repo/gate/checks.ts";
import { prepareInCheckout } from "../repo/gate/named-checks.ts";
import { Repository } from "../repo/repository.ts";
import { InputError } from "../system/input-error.ts";

export interface Checkout extends Workspace {
  /** Where it was opened, and where relative paths start. */
  directory: string;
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
  given?: Given;
}

/** A broken lineage.yaml must not hide the log, so it then opens with no commands, and has a `fault`. */
export async function openCheckout(
  directory: string,
  { typed, notice, signal, given }: Options,
): Promise<Checkout> {
  const workspace = await openWorkspaceByHand(directory, notice, given).then(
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
  if (workspace.fault) return { ...workspace, directory, signal, trusted: false };
  if (typed && workspace.configured) trust(workspace);
  return { ...workspace, directory, signal, trusted: typed || !workspace.configured || isTrusted(workspace) };
}

/** For work that cannot be done from the log alone. */
export function requireConfig({ fault }: Checkout): void {
  if (fault) throw fault;
}

/** Null when the test command is not trusted. */
export async function testCheckout(checkout: Checkout): Promise<Check | null> {
  requireConfig(checkout);
  if (!checkout.trusted && checkout.config.test !== null) return null;
  const head = await checkout.repository.commitOf("HEAD");
  return runTests(
    (command) => prepareInCheckout(checkout, command, "tests"),
    checkout.config.test,
    head ?? "",
  );
}

export function describeTests({ configured }: Checkout, check: Check): string {
  return configured
    ? describeCheck(check)
    : "no tests were run: there is no lineage.yaml to name a test command (`lineage init` writes one)";
}

/** A task of the backlog, the journal or the log. With no backlog, `orNew` lets a new name start a task. */
export async function knownTask(
  checkout: Checkout,
  entries: readonly LoggedEntry[],
  name: string,
  { orNew = false } = {},
): Promise<Task> {
  const known: { task: Task }[] = [
    ...entries.flatMap(({ task }) =>
      task ? [{ task: { ...task, description: "", source: "text" as const } }] : [],
    ),
    ...readHistory(checkout.repository.records).journeys,
    ...(await listedTasks(checkout)).map((task) => ({ task })),
  ];
  const fresh = orNew && checkout.backlog === null && name.trim() ? [{ task: taskFromText(name) }] : [];
  return taskNamed([...fresh, ...known], name).task;
}
