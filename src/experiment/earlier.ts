/** Finds the stored experiment that a request carries on, shows or adds to, so that nothing is paid for twice. */
import type { Workspace } from "../project/workspace.ts";
import { InputError } from "../system/input-error.ts";
import { nextPart } from "./core/next.ts";
import { type NewTask, partsBySlot, withTasks } from "./core/plan.ts";
import { type Experiment, type ExperimentRequest, type ListedExperiment, listExperiments } from "./store.ts";

/** The hashes that `Experiment` stores, and the base's tip, as they are today. */
interface Today {
  settings: string;
  written: string;
  commit: string;
}

const FIX = "start again with --new.";

/**
 * Whether a stored experiment asks the same, on whatever tasks. To resume an unfinished one, flags may be left
 * out.
 */
function asksTheSame({ asked: was, plan, report }: ListedExperiment, asked: ExperimentRequest): boolean {
  const { vary, ask, history, judge, repeat, closeNetwork, margin, seed } = asked;
  const given = { ...was, repeat: plan.repeat, margin: plan.margin, seed: plan.seed };
  const chosen = report.finished
    ? { judge: judge ?? null, repeat: repeat ?? 1, closeNetwork: closeNetwork ?? null }
    : { judge, repeat, closeNetwork };
  const wanted = { vary, ask, margin, seed, ...chosen };
  return (
    (history === undefined) === (was.history === undefined) &&
    Object.entries(wanted).every(
      ([key, value]) => value === undefined || (Reflect.get(given, key) ?? null) === value,
    )
  );
}

/**
 * The experiment with the tasks that are asked for now, or undefined if those make another experiment. Past tasks
 * are always added. A backlog's are added only to all of its own, built from the same commit.
 */
async function withAskedTasks(
  found: ListedExperiment,
  asked: ExperimentRequest,
  { commit }: Today,
  listTasks: () => Promise<NewTask[]>,
): Promise<ListedExperiment | undefined> {
  const { asked: was, plan, report } = found;
  const isLeftOut = asked.tasks === undefined && !report.finished;
  const isSame = asked.history === was.history && (isLeftOut || asked.tasks === was.tasks);
  if (isSame && !report.finished) return found;
  if (!plan.history && plan.commit !== commit) return undefined;
  const tasks = await listTasks();
  const hasAll = plan.tasks.every(({ id }) => tasks.some((task) => "id" in task && task.id === id));
  if (!plan.history && !hasAll) return isSame ? found : undefined;
  const larger = withTasks(plan, tasks);
  if (larger.tasks.length === plan.tasks.length) return found;
  const history = larger.history && { ...larger.history, commits: asked.history ?? larger.history.commits };
  return {
    ...found,
    asked: { ...was, tasks: asked.tasks, history: asked.history },
    plan: { ...larger, history },
  };
}

/** The commits needed to carry on. No branch holds them while an experiment is stopped, so git may prune them. */
function commitsNeeded({ plan, parts, underWay }: Experiment): string[] {
  const open = partsBySlot(plan, parts).filter(({ paired, missed }) => !paired && !missed);
  // What a trial of a past task commits is kept in its folder.
  if (plan.history) return open.flatMap(({ task }) => plan.history?.tasks[task]?.commit ?? []);
  const due = nextPart(plan, parts, new Date().toISOString());
  return [
    plan.commit,
    due?.kind === "judge" ? undefined : due?.onto,
    ...open.flatMap(({ leadIns, trials }) => [
      leadIns.at(-1)?.work,
      ...trials.filter(({ passed }) => passed === null).map(({ commit }) => commit),
    ]),
    ...underWay.flatMap(({ branches }) => Object.values(branches)),
  ].filter((commit) => typeof commit === "string");
}

/** `listTasks` gives the tasks that are asked for. Throws an InputError for an experiment that cannot be resumed. */
export async function findEarlier(
  workspace: Workspace,
  asked: ExperimentRequest,
  today: Today,
  listTasks: () => Promise<NewTask[]>,
): Promise<Experiment | undefined> {
  const all = listExperiments(workspace.repository.records, ({ message }) => workspace.notice(message));
  for (const stored of all.toReversed().filter((each) => asksTheSame(each, asked))) {
    const { id, settings, written, plan, report } = stored;
    // An upgrade changes `settings` too. Without `written`, nothing shows that the user changed anything.
    const isUpgraded = settings !== today.settings && (written ?? today.written) === today.written;
    const isChanged = settings !== today.settings && !isUpgraded;
    const found =
      isChanged && report.finished ? undefined : await withAskedTasks(stored, asked, today, listTasks);
    if (!found) continue;
    if (report.finished && found.plan === plan) {
      if (isUpgraded)
        workspace.notice(`Experiment ${id} was run by another release of Lineage. You can ${FIX}`);
      return found;
    }
    if (isChanged) {
      const cause = `The configuration or a prompt has changed since experiment ${id} began, so its trials may not compare.`;
      throw new InputError({ cause, fix: `Put it back to carry on, or ${FIX}` });
    }
    await requireCommits(workspace, found);
    if (!isUpgraded) return found;
    workspace.notice(
      `Experiment ${id} was begun by another release of Lineage, and carries on with this one's prompts and today's settings. For trials that are all alike, ${FIX}`,
    );
    return {
      ...found,
      settings: today.settings,
      written: today.written,
      plan: { ...found.plan, upgraded: true },
    };
  }
  const alike = all.findLast(({ asked: was }) => was.vary === asked.vary && was.ask === asked.ask);
  if (alike)
    workspace.notice(
      `Experiment ${alike.id} asked this with other flags, settings or tasks, or from another commit. None of its pairs is used again.`,
    );
  return undefined;
}

async function requireCommits({ repository }: Workspace, experiment: Experiment): Promise<void> {
  const commits = await Promise.all(
    commitsNeeded(experiment).map((commit) => repository.resolveCommit(commit)),
  );
  if (commits.every(Boolean)) return;
  throw new InputError({
    cause: `Git no longer has a commit that experiment ${experiment.id} needs to carry on.`,
    fix: `\`lineage experiment ${experiment.id}\` shows what it found so far. You can ${FIX}`,
  });
}
