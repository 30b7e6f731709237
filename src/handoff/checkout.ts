/**
 * The user's own checkout, in which `handoff`, `pickup`, `check` and the hooks work, and whether its commands
 * may be run.
 */

import { type Check, describeCheck } from "../core/check.ts";
import type { LoggedEntry } from "../core/log/entry.ts";
import { type Task, taskFromText } from "../core/task.ts";
import { readBacklogRecords } from "../project/backlog-records.ts";
import type { EmbeddedSettings } from "../project/config/embedded.ts";
import { readHistory } from "../project/journal/journal.ts";
import { isTrusted, trust } from "../project/trust.ts";
import {
  findTask,
  listBacklog,
  openWorkspaceToRead,
  requireTask,
  type Workspace,
} from "../project/workspace.ts";
import { runTests } from "../repo/gate/checks.ts";
import { prepareInCheckout } from "../repo/gate/named-checks.ts";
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
  /** The agent's session that is at work in it, if one is. */
  session?: string;
}

interface CheckoutOptions {
  /** Whether the user typed this command, which is their consent. A hook or an MCP call was not typed. */
  typed: boolean;
  notice: Workspace["notice"];
  signal?: AbortSignal;
  embedded?: EmbeddedSettings;
  session?: string;
}

/** A broken lineage.yaml must not hide the work log, so the checkout then opens untrusted, with `fault` set. */
export async function openCheckout(
  directory: string,
  { typed, notice, signal, embedded, session }: CheckoutOptions,
): Promise<Checkout> {
  const workspace = await openWorkspaceToRead(directory, notice, embedded);
  if (workspace.fault) return { ...workspace, directory, signal, session, trusted: false };
  if (typed && workspace.configured) trust(workspace);
  return {
    ...workspace,
    directory,
    signal,
    session,
    trusted: typed || !workspace.configured || isTrusted(workspace),
  };
}

/** Throws the error in lineage.yaml, if there is one. Call it before work that needs more than the log. */
export function requireConfig({ fault }: Checkout): void {
  if (fault) throw fault;
}

/** Runs the tests in the checkout. Null when the test command is not trusted. */
export async function testCheckout(checkout: Checkout): Promise<Check | null> {
  requireConfig(checkout);
  if (!checkout.trusted && checkout.config.test !== null) return null;
  const head = await checkout.repository.resolveCommit("HEAD");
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

/**
 * Finds a task in the backlog, the journal or the log, or throws. With `orNew` and no backlog, an unknown
 * name is a new task, even if a known one starts with it.
 */
export async function findKnownTask(
  checkout: Checkout,
  entries: readonly LoggedEntry[],
  name: string,
  { orNew = false } = {},
): Promise<Task> {
  const history = readHistory(checkout);
  const { listed } = await readBacklogRecords(checkout, history, await listBacklog(checkout));
  const known: { task: Task }[] = [
    ...entries.flatMap(({ task }) =>
      task ? [{ task: { ...task, description: "", source: "text" as const } }] : [],
    ),
    ...history.journeys,
    ...listed.map((task) => ({ task })),
  ];
  if (!orNew || checkout.backlog !== null || !name.trim()) return requireTask(known, name).task;
  return findTask(known, name, { prefixes: false })?.task ?? taskFromText(name);
}
