/** Finds the experiment that a request has begun or finished before. */

import type { Workspace } from "../project/workspace.ts";
import { InputError } from "../system/input-error.ts";
import { nextPart } from "./core/next.ts";
import { type Asked, type Experiment, type ListedExperiment, listExperiments } from "./store.ts";

/** A flag may be left out to carry on. A finished pilot is no answer to a request for every task. */
function answers({ asked: was, plan, report }: ListedExperiment, asked: Asked): boolean {
  const given = { ...was, repeat: plan.repeat, margin: plan.margin, seed: plan.seed };
  const wanted = report.finished
    ? { ...asked, tasks: asked.tasks ?? null, judge: asked.judge ?? null, repeat: asked.repeat ?? 1 }
    : asked;
  return Object.entries(wanted).every(
    ([key, value]) => value === undefined || (Reflect.get(given, key) ?? null) === value,
  );
}

/** No branch holds these while an experiment is stopped, so git may prune them. */
function commitsNeeded({ plan, parts, underWay }: Experiment): string[] {
  const due = underWay?.due ?? nextPart(plan, parts, new Date().toISOString());
  const leadIn = parts.find(({ number }) => due?.kind === "trial" && number === due.leadIn);
  return [
    plan.commit,
    due?.kind === "judge" ? due.trial.commit : due?.onto,
    leadIn?.kind === "lead-in" ? leadIn.work : null,
    ...Object.values(underWay?.branches ?? {}),
  ].filter((commit) => typeof commit === "string");
}

/** The same command again carries on, or shows the result, and never pays twice. */
export async function earlier(
  { repository, notice }: Workspace,
  asked: Asked,
  now: { settings: string; commit: string },
): Promise<Experiment | undefined> {
  const found = listExperiments(repository.records, ({ message }) => notice(message)).findLast((each) =>
    answers(each, asked),
  );
  if (!found) return undefined;
  const { id, settings, plan, report } = found;
  if (report.finished) return settings === now.settings && plan.commit === now.commit ? found : undefined;
  const fix = "start again with --new.";
  if (settings !== now.settings) {
    const cause = `The line, its agents or prompts, \`setup\` or \`test\` has changed since experiment ${id} began, so its trials would not compare.`;
    throw new InputError({ cause, fix: `Put it back to carry on, or ${fix}` });
  }
  const commits = await Promise.all(commitsNeeded(found).map((commit) => repository.commitOf(commit)));
  if (commits.every(Boolean)) return found;
  throw new InputError({
    cause: `Git no longer has a commit that experiment ${id} needs to carry on.`,
    fix: `\`lineage experiment ${id}\` shows what it found so far. You can ${fix}`,
  });
}
