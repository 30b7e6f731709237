/** The judge: a command that tests a landed result, in a worktree that no agent works in. */
import { cpSync, existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { type Check, isGreen } from "../core/check.ts";
import { filesRunBy } from "../core/gate/scripts.ts";
import { listed } from "../core/text.ts";
import type { Workspace } from "../project/workspace.ts";
import { runTests } from "../repo/gate/checks.ts";
import { NeedsHumanError } from "../repo/needs-human-error.ts";
import { ensureVacantPath } from "../repo/worktree/untrusted.ts";
import { Worktrees } from "../repo/worktree/worktrees.ts";
import { InputError } from "../system/input-error.ts";
import { succeeded, supervise } from "../system/process/supervise.ts";
import { WINDOWS } from "../system/process/table.ts";
import type { ExperimentPlan, Trial } from "./core/plan.ts";
import { judgePastTask } from "./judge-past.ts";
import { loadPack } from "./sealed-repository.ts";
import { type ExperimentContext, openJudgeFolder, packFile } from "./workplace.ts";

/**
 * Returns the judge's own files: the paths in its command that are in the checkout but not in `commit`.
 * Throws an InputError for a judge that could not start, since it would fail every trial.
 */
export async function examineJudge(
  { repository, notice }: Workspace,
  command: string,
  commit: string,
): Promise<string[]> {
  const { root } = repository;
  const words = (command.match(/"[^"]*"|'[^']*'|[^\s;&|()<>"']+/g) ?? []).map((word) =>
    word.replace(/^["']|["']$/g, ""),
  );
  const scripts = filesRunBy(command, {}, {}).direct.filter(
    (path) => /[./]/.test(path) && !/[$~*]/.test(path),
  );
  const [program = ""] = words;
  const lookUp = { command: `command -v ${program}`, directory: root, seconds: 10 };
  const missing = !WINDOWS && /^[\w./-]+$/.test(program) && !succeeded(await supervise(lookUp));
  if (words.length === 0 || missing) {
    throw new InputError({
      cause: `The judge's program "${program}" was not found, or is not executable.`,
      fix: "Correct --judge. Paths start at the repository's root.",
    });
  }
  const absent = scripts.filter((path) => !existsSync(isAbsolute(path) ? path : join(root, path)));
  if (absent.length > 0)
    notice(
      `The judge runs ${listed(absent)}, which is not there. Unless a task makes it, every trial will fail.`,
    );

  const isThere = (path: string): boolean => existsSync(join(root, path));
  const paths = words.flatMap(pathIn).filter(isThere);
  // A bare word is not copied as a path: in `npm run build`, the user's `build` folder would be judged in
  // place of the agent's.
  const bare = words.filter((word) => /^[\w-]+$/.test(word) && !paths.includes(word) && isThere(word));
  const committed = Object.keys(await repository.readBlobIds(commit, [...paths, ...bare]));
  for (const word of bare.filter((each) => !committed.includes(each)))
    notice(`The judge will not get your ${word}, which is not committed. If it needs that, write ./${word}.`);
  const seen = committed.filter((path) => scripts.includes(path));
  if (seen.length > 0)
    notice(`${listed(seen)} is committed, so agents can read and edit the judge. Keep it out of git.`);
  return [...new Set(paths)].filter((path) => !committed.includes(path));
}

/** The relative path in a shell word, if any. A wildcard or a variable ends it: "test/*.js" gives "test". */
function pathIn(word: string): string[] {
  const fixed = word.replace(/^[\w-]+=/, "").replace(/[^/]*[*?$].*$/s, "");
  const named = /\w/.test(fixed) && /[./]/.test(fixed) && !isAbsolute(fixed) && !fixed.includes("..");
  return named ? [fixed.replace(/^\.\/|\/+$/g, "")] : [];
}

/** Runs the judge, and returns the trial with its result. Whatever the judge leaves in its worktree is removed. */
export async function judgeTrial(context: ExperimentContext, trial: Trial): Promise<Trial> {
  const { run, experiment } = context;
  const { id, plan } = experiment;
  const { task, commit, number } = trial;
  if (commit === null) throw new Error("A trial that did not land has nothing to judge");
  const past = plan.history?.tasks[task];
  if (past) {
    await loadPack(run.repository, packFile(run, id, number));
    const reason = await judgePastTask(context, trial, past, commit);
    return { ...trial, passed: reason === null, reason: reason && `The judge failed it: ${reason}.` };
  }
  const { folder, slot, log } = openJudgeFolder(context, trial);
  const check = await runJudge(new Worktrees(run, folder, slot), plan, { task, commit }, log);
  const reason = `The judge ${check.result === "timed-out" ? "timed out" : "failed it"}.`;
  return isGreen(check) ? { ...trial, passed: true } : { ...trial, passed: false, reason };
}

async function runJudge(
  worktrees: Worktrees,
  plan: ExperimentPlan,
  { task, commit }: { task: string; commit: string },
  log: string,
): Promise<Check> {
  const { setup, failure } = await worktrees.take("judge", { commit }, log);
  const { worktree } = setup;
  const { root } = worktree.context.repository;
  try {
    if (failure) throw new NeedsHumanError(`In the judge's clone, ${failure.cause}.`);
    for (const path of plan.judgeFiles.filter((each) => !worktree.isSetupFile(each))) {
      if (!existsSync(join(root, path)))
        throw new NeedsHumanError(`The judge needs ${path}, which is gone from your checkout.`);
      cpSync(join(root, path), ensureVacantPath(worktree.path, path), { recursive: true, dereference: true });
    }
    return await runTests(
      async (command) => {
        const launch = await worktree.prepareLaunch(command);
        return { ...launch, env: { ...launch.env, LINEAGE_TASK: task, LINEAGE_ROOT: root } };
      },
      plan.judge,
      commit,
    );
  } finally {
    await worktree.sweep();
    await worktrees.release("judge");
  }
}
