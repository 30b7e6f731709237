/** Takes an experiment's tasks from the repository's history, and finds how well their trials can be sealed. */
import { sideOf } from "../core/proof/sides.ts";
import { count } from "../core/text.ts";
import type { PastTask } from "../history/core/past-task.ts";
import { findPastTasks } from "../history/find.ts";
import type { Config } from "../project/config/config.ts";
import type { Workspace } from "../project/workspace.ts";
import type { Repository } from "../repo/repository.ts";
import { InputError } from "../system/input-error.ts";
import { listDiskGaps } from "./answers.ts";
import type { NewTask } from "./core/plan.ts";
import { type Seal, sealOf } from "./core/seal.ts";
import { listSealGaps } from "./gaps.ts";
import { findNeededHosts } from "./network.ts";
import { LEAST_DEPTH } from "./sealed-repository.ts";

export interface Searching {
  signal?: AbortSignal;
  /** Called with what is being done, which may take minutes. */
  onStage?: (text: string) => void;
}

/**
 * The past tasks of the last `commits`. `tasks` is how many to take, or the starts of commits' ids with commas
 * between them. For a `landing`, only those that can meet a conflict. Throws an InputError when there is none.
 */
export async function choosePastTasks(
  workspace: Workspace,
  { commits, tasks, landing }: { commits: number; tasks: string | undefined; landing: boolean },
  { signal = new AbortController().signal, onStage }: Searching,
): Promise<NewTask[]> {
  const fix = `\`lineage history --commits ${commits}\` lists the tasks, and says why other commits are none.`;
  const where = `in the last ${count(commits, "commit")}`;
  const found = (await findPastTasks(workspace, { commits, signal, onProgress: onStage })).tasks;
  const isCount = tasks === undefined || /^\d+$/.test(tasks);
  const named = (isCount ? [] : tasks.split(",").map((name) => name.trim())).filter(Boolean).map((name) => {
    const [task, other] = found.filter(({ commit }) => commit.startsWith(name));
    if (task && !other) return task;
    throw new InputError({
      cause: `"${name}" is the commit of ${other ? "several tasks" : "no task"} ${where}.`,
      fix,
    });
  });

  const chosen: NewTask[] = [];
  for (const task of isCount ? found : new Set(named)) {
    if (isCount && chosen.length >= Number(tasks ?? Infinity)) break;
    const { commit, parent, title, text, thin, passing } = task;
    const start = landing ? await findEarlierStart(workspace.repository, task) : parent;
    if (start) chosen.push({ title, description: text, past: { commit, parent, start, thin, passing } });
  }
  if (chosen.length > 0) return chosen;
  const why =
    landing && found.length > 0
      ? " whose code was also changed shortly before it, so none can meet a conflict"
      : " to experiment on";
  throw new InputError({ cause: `There is no task ${where}${why}.`, fix });
}

/**
 * The commit before the last change to the task's code, if that was recent. Built from there and landed on its
 * parent, the task meets that change as it would a colleague's.
 */
async function findEarlierStart(
  { git }: Repository,
  { commit, parent }: PastTask,
): Promise<string | undefined> {
  const code = (await git.listChanged(parent, commit)).filter((path) => sideOf(path) === "code");
  const list = async (limit: number, paths: readonly string[]): Promise<string[]> =>
    (await git.run(["rev-list", "--first-parent", `--max-count=${limit}`, parent, "--", ...paths])).split(
      "\n",
    );
  const [recent, [changed = ""]] = await Promise.all([list(LEAST_DEPTH, []), list(1, code)]);
  return recent.includes(changed) ? recent[recent.indexOf(changed) + 1] : undefined;
}

/** With `closeNetwork` it may run `setup` on `commit`, to learn which hosts that needs. */
export async function findSeal(
  workspace: Workspace,
  configs: readonly [Config, ...Config[]],
  { commit, closeNetwork, signal }: { commit: string; closeNetwork?: boolean; signal?: AbortSignal },
): Promise<Seal> {
  const { sandbox } = workspace.config;
  const listed = sandbox?.network ? [...sandbox.network] : null;
  const network = closeNetwork ? await findNeededHosts(workspace, configs, { commit, signal }) : listed;
  const gaps = [
    ...(await listDiskGaps(workspace.repository, configs)),
    ...(sandbox ? await listSealGaps(workspace, configs, network) : []),
  ];
  return sealOf({ disk: sandbox !== null, network, gaps });
}
