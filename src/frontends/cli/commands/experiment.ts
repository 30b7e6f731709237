/** `lineage experiment`: runs an experiment, or shows an earlier one's report. */
import { count, oneLine } from "../../../core/text.ts";
import { listQuestions, questionsText } from "../../../experiment/core/questions.ts";
import { type Design, designExperiment } from "../../../experiment/design.ts";
import { type ExperimentResult, runExperiment } from "../../../experiment/run.ts";
import {
  type Experiment,
  type ExperimentRequest,
  listExperimentIds,
  listExperiments,
  readExperiment,
  reportOn,
} from "../../../experiment/store.ts";
import { readHistory } from "../../../project/journal/journal.ts";
import { openWorkspace } from "../../../project/workspace.ts";
import { Repository } from "../../../repo/repository.ts";
import type { Progress } from "../../../runner/context.ts";
import { InputError } from "../../../system/input-error.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { STOPPING, withStopSignals } from "../signals.ts";
import { paint, print, printJson, printStderr, warn } from "../terminal.ts";
import { reportMarkdown, reportText } from "../views/experiment.ts";
import { dueText, experimentCommand, partText, planText } from "../views/experiment-plan.ts";
import { LiveView } from "../views/live.ts";
import { DRY_RUN } from "../views/next-step.ts";
import { redBaseText } from "./run.ts";

interface Flags extends Partial<ExperimentRequest> {
  jobs?: number;
  budget?: number;
  budgetTokens?: number;
  new?: boolean;
  dryRun?: boolean;
  list?: boolean;
  markdown?: boolean;
  json?: boolean;
}

const CODES: Record<ExperimentResult["end"], ExitCode> = {
  done: EXIT.ok,
  "red-base": EXIT.failed,
  paused: EXIT.paused,
  interrupted: EXIT.interrupted,
};

export async function runOrShowExperiment(id: string | undefined, flags: Flags): Promise<ExitCode> {
  const { vary, ask, history, closeNetwork, tasks, repeat, judge, margin, seed } = flags;
  const asked = { vary, ask, history, closeNetwork, tasks, repeat, judge, margin, seed };
  const usage = "`lineage experiment --ask` lists the ready questions.";
  if (ask === "") {
    if (flags.json) printJson({ questions: listQuestions() });
    else print(questionsText());
    return EXIT.ok;
  }
  if (vary === undefined && ask === undefined) {
    const { jobs, budget, budgetTokens, dryRun } = flags;
    if (
      [...Object.values(asked), jobs, budget, budgetTokens, flags.new, dryRun].some(
        (flag) => flag !== undefined,
      )
    )
      throw new InputError({ cause: "There is no --vary or --ask, so there is nothing to run.", fix: usage });
    const { records } = await Repository.open(process.cwd());
    if (flags.list) return showList(records, flags);
    const ids = listExperimentIds(records);
    const wanted = id ?? ids.at(-1);
    if (wanted === undefined)
      throw new InputError({ cause: "This repository has no experiment yet.", fix: usage });
    if (!ids.includes(wanted))
      throw new InputError({
        cause: `There is no experiment "${wanted}".`,
        fix: ids.length > 0 ? "`lineage experiment --list` lists them." : usage,
      });
    showReport(readExperiment(records, wanted), flags);
    return EXIT.ok;
  }
  if (id !== undefined)
    throw new InputError({
      cause: `"${id}" names a report to show, and ${vary === undefined ? "--ask" : "--vary"} runs an experiment.`,
      fix: "Give one or the other. Values take commas and no spaces.",
    });
  if (closeNetwork && history === undefined)
    throw new InputError({
      cause: "--close-network is for past tasks, whose answers may be on the web.",
      fix: "Add --history, or list the hosts under `sandbox.network` in lineage.yaml.",
    });
  return flags.dryRun ? showDryRun(asked, flags) : runWithView(asked, flags);
}

function showReport(shown: Experiment, flags: Flags, more: object = {}): void {
  const { id, startedAt, asked } = shown;
  const report = reportOn(shown);
  if (flags.json) printJson({ id, started_at: startedAt, ...report, ...more });
  else print((flags.markdown ? reportMarkdown : reportText)(id, report));
  if (!report.finished)
    printStderr(
      `\nTo carry on: ${paint("bold", experimentCommand({ ...asked, jobs: flags.jobs, budget: flags.budget, "budget-tokens": flags.budgetTokens }), process.stderr)}`,
    );
}

function showList(records: string, { json }: Flags): ExitCode {
  const all = listExperiments(records, ({ message }) => warn(message));
  const rows = all.map(({ id, startedAt, report: { vary, comparisons } }) => {
    const verdicts = [...new Set(comparisons.map(({ verdict }) => verdict.headline))].join("; ");
    return `${id.padEnd(3)} ${startedAt.slice(0, 10)}  ${oneLine(vary, 60)}  ${verdicts}`;
  });
  if (json)
    printJson({
      experiments: all.map(({ id, startedAt, report }) => ({ id, started_at: startedAt, ...report })),
    });
  else print(rows.join("\n") || "This repository has no experiment yet.");
  return EXIT.ok;
}

/** The message for an experiment that has already finished. Undefined if it has not. */
function alreadyRunText({ experiment: found }: Design): string | undefined {
  const text = `Experiment ${found.id} has run this on all ${count(found.plan.tasks.length, "task")} that these flags give, so nothing is run. Add --new to run it again.`;
  return reportOn(found).finished ? text : undefined;
}

async function showDryRun(asked: ExperimentRequest, flags: Flags): Promise<ExitCode> {
  const workspace = await openWorkspace(process.cwd(), warn);
  await workspace.repository.loadSettings();
  const view = new LiveView();
  const onStage = (text: string): void => view.show({ type: "stage", text });
  const design = await unlessStopped(view, ({ signal }) =>
    designExperiment(workspace, readHistory(workspace), asked, {
      anew: flags.new,
      jobs: flags.jobs,
      signal,
      onStage,
    }),
  );
  if (!design) return EXIT.interrupted;
  const { id, plan } = design.experiment;
  if (flags.json) {
    const { vary, step, commit, repeat, judge } = plan;
    const [arms, tasks] = [plan.arms.map(({ label }) => label), plan.tasks.map((task) => task.id)];
    printJson({
      id,
      vary,
      step,
      commit,
      repeat,
      judge,
      arms,
      tasks,
      lead_in: plan.leadIn,
      ...design.estimate,
    });
    return EXIT.ok;
  }
  const text = alreadyRunText(design) ?? [planText(design), ...design.estimate.cautions].join("\n\n");
  print(`${text}\n\n${DRY_RUN}`);
  return EXIT.ok;
}

/** Whether the event would print a task's heading. An experiment prints its own for each part instead. */
function isHeading(progress: Progress): boolean {
  return progress.type === "event" && ["task-started", "task-resumed"].includes(progress.event.type);
}

/** Closes the view afterwards. Undefined if Ctrl-C came while past tasks were being found. */
function unlessStopped<Result>(
  view: LiveView,
  work: (stops: { signal: AbortSignal; killSignal: AbortSignal }) => Promise<Result>,
): Promise<Result | undefined> {
  return withStopSignals(
    () => view.show({ type: "notice", text: STOPPING }),
    (stops) =>
      work(stops).catch((error: unknown) => {
        if (!stops.signal.aborted) throw error;
        return undefined;
      }),
  ).finally(() => view.close());
}

async function runWithView(asked: ExperimentRequest, flags: Flags): Promise<ExitCode> {
  const several = (flags.jobs ?? 1) > 1;
  const view = new LiveView({ several });
  const notice = (text: string): void => view.show({ type: "notice", text });
  const result = await unlessStopped(view, (stops) =>
    runExperiment({
      ...stops,
      directory: process.cwd(),
      asked,
      anew: flags.new,
      jobs: flags.jobs,
      budget: flags.budget,
      budgetTokens: flags.budgetTokens,
      onProgress: (progress) => (isHeading(progress) ? undefined : view.show(progress)),
      onDesign(design) {
        const finished = alreadyRunText(design);
        if (!finished) view.printLine(planText(design));
        for (const text of finished ? [finished] : design.estimate.cautions) notice(text);
      },
      onDue: (due, plan) => view.printLine(`\n${paint("bold", dueText(due, plan), process.stderr)}`),
      onPart: (part, plan) =>
        view.printLine(`${partText(part, plan)}${several ? ` for ${dueText(part, plan)}` : ""}`),
    }),
  );
  if (!result) return EXIT.interrupted;

  const { end, halt, redBase } = result;
  printStderr(redBase ? redBaseText({ ...redBase, repairable: false }) : (halt ?? ""));
  if (!redBase || flags.json) showReport(result.experiment, flags, { end });
  return CODES[end];
}
