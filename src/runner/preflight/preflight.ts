/** What is checked before the first agent is paid for. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describeCheck, isGreen, type RedBase } from "../../core/check.ts";
import { agentsOn, isAgentStep } from "../../core/line.ts";
import type { Task } from "../../core/task.ts";
import { listed, oneLine } from "../../core/text.ts";
import { InputError } from "../../input/input-error.ts";
import { runTests } from "../../repo/gate/checks.ts";
import { refusalOf } from "../../repo/git/hooks.ts";
import { withTrailer } from "../../repo/landing/landing.ts";
import { isWork, uncommittedFiles } from "../../repo/log/drift.ts";
import { baseTip } from "../../repo/site.ts";
import type { Setup } from "../../repo/worktree/setup.ts";
import { commitMessage, type Run } from "../context.ts";
import { tryWrap } from "./try-wrap.ts";

/** Throws an InputError for an agent that is missing or not logged in, or a `wrap` that it cannot work under. */
export async function probeAgents(run: Run, names = agentsOn(run.config.line)): Promise<void> {
  const { config, agents, notice } = run;
  await tryWrap(run);
  const steps = config.line.filter(isAgentStep);
  for (const name of names) {
    const problem = await agents.get(name)?.probe();
    if (problem)
      throw new InputError(
        config.complaint(
          config.defines(["agents", name]) ? ["agents", name] : ["agent"],
          problem.cause,
          problem.fix,
        ),
      );
  }
  for (const step of steps.filter(
    ({ kind, agent }) =>
      (kind === "review" || kind === "plan") && agents.get(agent)?.reportsBy === "exit-code",
  )) {
    notice(
      `Step "${step.name}" needs a report, and agent "${step.agent}" has \`reports: false\`. Tasks will park there unless it writes one.`,
    );
  }
}

/** Sets up and tests the base, and tries `first`'s commit message on the hooks. */
export async function checkBase(run: Run, first: Task | undefined): Promise<RedBase | undefined> {
  const { config, worktrees } = run;
  const commit = await baseTip(run);
  run.onProgress({
    type: "stage",
    text: config.test === null ? `Setting up ${run.base}` : `Testing ${run.base} before anything is spent`,
  });
  const { setup, failure } = await worktrees.take(
    "base",
    { commit },
    join(run.repository.records, "output", "base.log"),
  );
  const { worktree, hooks } = setup;
  const red = async (cause: string, output: string, repairable: boolean): Promise<RedBase> => {
    const advice = await differences(run, setup);
    await worktrees.release("base");
    return run.secrets.mask({ commit, cause, output, advice, repairable });
  };
  if (failure) return red(failure.cause, failure.output, false);

  const message = first && commitMessage(config, first);
  const refusal = first && hooks && (await refusalOf(worktree, hooks, withTrailer(message ?? "", first)));
  if (refusal) {
    const cause = `The commit-msg hook refuses the message "${oneLine(message ?? "", 100)}": ${oneLine(refusal.output, 400)}`;
    throw new InputError(
      config.complaint(
        ["commit_message"],
        cause,
        'Set a template that it accepts, such as commit_message: "feat: {{ task.title }}"',
      ),
    );
  }
  const check = await runTests((command) => worktree.launchOf(command), config.test, commit);
  if (!isGreen(check)) return red(describeCheck(check), check.output, true);
  if (check.result === "flaky") run.notice(`On ${run.base}, ${describeCheck(check)}.`);
  // What the tests leave behind, such as a build cache, is no agent's work either.
  await worktree.keepUntracked();
  await worktree.sweep();
  worktrees.releasePristine("base");
  return undefined;
}

async function differences({ repository, config }: Run, { worktree }: Setup): Promise<string> {
  const ignored = await repository.git.list([
    "ls-files",
    "-z",
    "--others",
    "--ignored",
    "--exclude-standard",
    "--directory",
  ]);
  const missing = ignored.filter((path) => !existsSync(join(worktree.path, path)));
  const uncommitted = (await uncommittedFiles(repository)).filter(
    (path) => isWork(config, path) && !config.harnessFiles.includes(path),
  );
  const causes = [
    missing.length > 0 &&
      `it lacks these ignored files of your checkout: ${listed(missing, 6)} (make them in \`setup\`, or list them under \`copy\`)`,
    uncommitted.length > 0 && `it lacks your uncommitted changes to ${listed(uncommitted, 6)}`,
  ].filter(Boolean);
  if (causes.length === 0)
    return "The worktree has the same files as your checkout, so it is unlikely to be the cause.";
  return `The worktree may be the cause: ${causes.join("; and ")}. It is at ${worktree.path}`;
}
