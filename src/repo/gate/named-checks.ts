/** Runs the named checks of lineage.yaml, and the tests of work done by hand, in the user's own checkout. */
import { join, resolve } from "node:path";
import type { Check } from "../../core/check.ts";
import {
  type ClosingResult,
  checkCommandOf,
  commandsToClose,
  judgeClosing,
} from "../../core/gate/closing.ts";
import { isGenerated } from "../../core/gate/known-files.ts";
import type { Standing } from "../../core/log/standing.ts";
import type { Report } from "../../core/report.ts";
import type { LaunchOptions } from "../../system/process/supervise.ts";
import { confine } from "../../system/sandbox/confine.ts";
import type { RepoContext } from "../context.ts";
import { runCheck } from "./checks.ts";

type CheckoutContext = Pick<RepoContext, "repository" | "config"> &
  Partial<Pick<RepoContext, "signal" | "processes">> & { deadline?: number };

/**
 * Says how to launch a command in the user's checkout. In the sandbox, a "check" may write only to ignored
 * output folders such as `dist/`. "tests" may write to the whole checkout, except git's files, hooks and
 * settings.
 */
export async function prepareInCheckout(
  { repository, config, signal, processes }: CheckoutContext,
  command: string,
  kind: "check" | "tests" = "check",
): Promise<LaunchOptions & { command: string }> {
  const { root, gitFolder } = repository;
  const launch = {
    command,
    directory: root,
    env: { LINEAGE_SLOT: "0" },
    seconds: config.timeoutSeconds,
    signal,
    processes,
  };
  if (!config.sandbox) return { ...launch, wrap: config.wrap };
  const listOutputFolders = async (): Promise<string[]> =>
    (await repository.listIgnored())
      .filter((path) => path.endsWith("/") && isGenerated(path))
      .map((path) => resolve(root, path));
  const wrap = await confine(config, {
    directory: root,
    write: kind === "tests" ? [root] : await listOutputFolders(),
    readOnly: [gitFolder, ...[".git", "lineage.yaml", ".claude", ".husky"].map((name) => join(root, name))],
    temporary: join(config.sandbox.state, "checkout.tmp"),
  });
  return { ...launch, wrap };
}

/**
 * Runs each check that the items name, once, and returns the results by name. There is no result for a name
 * that lineage.yaml does not define, or for a check that could not start before the deadline.
 */
export async function runNamedChecks(
  context: CheckoutContext,
  items: readonly { check?: string }[],
): Promise<Map<string | undefined, Check>> {
  const results = new Map<string | undefined, Check>();
  for (const name of new Set(items.map(({ check }) => check))) {
    const command = checkCommandOf(context.config.checks, name);
    if (command === undefined) continue;
    const launch = await prepareInCheckout(context, command);
    const left = ((context.deadline ?? Number.POSITIVE_INFINITY) - Date.now()) / 1000;
    if (left <= 0) break;
    const seconds = Math.min(context.config.timeoutSeconds, left);
    results.set(
      name,
      await runCheck({ ...launch, seconds }, (await context.repository.resolveCommit("HEAD")) ?? ""),
    );
  }
  return results;
}

/** Runs the check of each keep or wait that a report `resolves`, and has the core decide which may close. */
export async function closeItems(
  open: Pick<Standing, "keeps" | "waits">,
  resolves: Report["resolves"],
  commands: RepoContext["config"]["checks"],
  run: (command: string) => Promise<Check>,
): Promise<ClosingResult> {
  const checks: Check[] = [];
  for (const command of commandsToClose(open, resolves, commands)) checks.push(await run(command));
  return judgeClosing(open, resolves, commands, checks);
}
