/** `lineage run`: works the backlog with a live view, or shows what a run would do. */

import { spawnSync } from "node:child_process";
import type { RedBase } from "../../../core/check.ts";
import { runCommand } from "../../../core/human-decision.ts";
import type { Step } from "../../../core/line.ts";
import { redBaseSteps } from "../../../core/schedule/repair.ts";
import type { RunEnd } from "../../../core/schedule/schedule.ts";
import { isAgentStep, lands } from "../../../core/steps/kinds.ts";
import { count, formatSeconds, oneLine } from "../../../core/text.ts";
import { usageText } from "../../../core/usage.ts";
import type { Progress } from "../../../runner/context.ts";
import type { RunRequest } from "../../../runner/request.ts";
import type { RunnerResult } from "../../../runner/run.ts";
import { InputError } from "../../../system/input-error.ts";
import { packageFile } from "../../../system/package-file.ts";
import { keepHeapSmall } from "../../../system/process/heap.ts";
import { type AnyRunOptions, dryRunJson, planRun, runJson, startRun } from "../../library/run.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { STOPPING, withStopSignals } from "../signals.ts";
import { beside, commandCaller, fitted, paint, print, printJson, printStderr } from "../terminal.ts";
import { LiveView, type Narrator } from "../views/live.ts";
import { needLines } from "../views/needs-you.ts";
import { DRY_RUN } from "../views/next-step.ts";
import { rowContextOf, tally, taskRows, UNTESTED } from "../views/status.ts";

interface Flags {
  task?: string[];
  owner?: string;
  maxTasks?: number;
  jobs?: number;
  budget?: number;
  budgetTokens?: number;
  repair?: boolean;
  watch?: boolean;
  interval?: number;
  dryRun?: boolean;
  temporal?: string;
  workerTimeout?: number;
  json?: boolean;
}

const CODES: Record<RunEnd, ExitCode> = {
  done: EXIT.ok,
  parked: EXIT.failed,
  "red-base": EXIT.failed,
  paused: EXIT.paused,
  interrupted: EXIT.interrupted,
};

const DETACHING = "Detaching. The fleet goes on, until `lineage stop`.";

export async function run(text: string | undefined, flags: Flags): Promise<ExitCode> {
  const { temporal, workerTimeout, repair, jobs, budget, budgetTokens, watch, interval } = flags;
  const request = { text, tasks: flags.task, owner: flags.owner, maxTasks: flags.maxTasks };
  if (workerTimeout !== undefined && temporal === undefined)
    throw new InputError({
      cause: "--worker-timeout is for a fleet.",
      fix: "Add --temporal, or leave it out.",
    });
  if (flags.dryRun) return showDryRun(request, flags);
  return runWithView(
    {
      ...request,
      directory: process.cwd(),
      repair,
      jobs,
      budget,
      budgetTokens,
      watch,
      interval,
      temporal,
      workerTimeout,
    },
    flags,
  );
}

export async function runWithView(
  options: AnyRunOptions,
  { json = false, narrate }: { json?: boolean; narrate?: Narrator } = {},
): Promise<ExitCode> {
  keepHeapSmall();
  const onInterrupt = options.temporal === undefined ? STOPPING : DETACHING;
  const view = new LiveView({ several: options.temporal !== undefined || (options.jobs ?? 1) > 1, narrate });
  // A task whose proposal was merged lands as the run opens, and is not among the tasks that the run takes.
  let hasLanded = false;
  const onProgress = (progress: Progress): void => {
    hasLanded ||= progress.type === "event" && progress.journey.phase === "landed";
    view.show(progress);
  };
  const result = await withStopSignals(
    () => view.show({ type: "notice", text: onInterrupt }),
    (stops) => startRun({ ...options, ...stops, onProgress }),
  ).finally(() => view.close());

  if (result.redBase) printStderr(redBaseText(result.redBase, options.temporal));
  if (json) printJson(runJson(result));
  else print(closingSummary(result, { seconds: view.seconds, temporal: options.temporal, hasLanded }));
  if (result.statuses.length > MANY_TASKS && result.end !== "interrupted") prepareStatus(options);
  return CODES[result.end];
}

/** Above this, working out `status` takes long enough to notice. */
const MANY_TASKS = 1000;

/**
 * Has `status` work out its answer now, which it keeps until something changes. It is a process of its own, since this
 * one would not give back the run's memory first.
 */
function prepareStatus({ directory, temporal }: AnyRunOptions): void {
  if (temporal === undefined)
    spawnSync(process.execPath, [packageFile("dist/cli/main.js"), "status"], {
      cwd: directory,
      stdio: "ignore",
    });
}

export function redBaseText(red: RedBase, temporal?: string): string {
  const { cause, output, advice } = red;
  return [
    fitted(`${paint("red", "The base is red:", process.stderr)} ${cause}.`, process.stderr),
    output.replace(/^(?=.)/gm, "  "),
    advice && fitted(advice, process.stderr),
    fitted(redBaseSteps(red, runCommand(temporal)), process.stderr),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function closingSummary(
  result: RunnerResult,
  { seconds, temporal, hasLanded }: { seconds: number; temporal?: string; hasLanded: boolean },
): string {
  const { statuses, taken, spent, end, test, halt } = result;
  const context = rowContextOf(statuses, temporal);
  // A red base and an obstacle have just been reported, and an interruption is the person's own.
  const needs = result.needs.filter(({ kind, text }) => kind !== "run" || text === halt);
  const shown = statuses.filter(
    ({ task, state }) => taken.includes(task.id) || state === "parked" || state === "waiting",
  );
  const thisRun =
    taken.length > 0
      ? ` This run: ${[formatSeconds(seconds), usageText(spent)].filter(Boolean).join(", ")}.`
      : "";
  const wasIdle = taken.length === 0 && !hasLanded;
  const lines = [
    ...(!wasIdle || end === "red-base" ? [""] : []),
    ...needLines({ needs, statuses }, context),
    ...(shown.length > 0 ? [...taskRows(shown, needs, context), ""] : []),
    fitted(`${wasIdle && end === "done" ? "Nothing to do: " : ""}${tally(statuses)}.${thisRun}`),
    ...(test === null ? [fitted(UNTESTED)] : []),
    ...(end === "interrupted" ? [`Interrupted. To carry on: ${paint("bold", context.again)}`] : []),
  ];
  return lines.join("\n");
}

function stepText(step: Step): string {
  const notes = [
    isAgentStep(step) && !lands(step.kind) && `${step.agent}, ${step.memory}`,
    isAgentStep(step) &&
      step.escalate &&
      `after ${step.escalate.after} failed: ${step.escalate.model ?? step.escalate.agent ?? step.escalate.effort}`,
    step.onFail && `on failure: ${step.onFail.to}`,
  ].filter(Boolean);
  return notes.length > 0 ? `${step.name} (${notes.join("; ")})` : step.name;
}

async function showDryRun(request: RunRequest, { json }: Flags): Promise<ExitCode> {
  const foreseen = await planRun(commandCaller(), request);
  const { base, line, test, queue, readings, joinedTitles } = foreseen;
  if (json) {
    printJson(dryRunJson(foreseen));
    return EXIT.ok;
  }
  print(`Line: ${line.map(stepText).join(" → ")}\nBase: ${base}\nTest: ${test ?? "none"}\n`);
  const order = [
    ...[readings, joinedTitles].flatMap((text) => (text ? `${fitted(text)}\n` : [])),
    `${count(queue.length, "task")} would run${queue.length > 0 ? ", in this order:" : "."}`,
    ...queue.map(({ status: { task }, unparks }, index) =>
      beside(
        `  ${index + 1}. `,
        `${oneLine(task.title, 100)} (${task.id})${unparks ? ", which is parked: what it waited for has happened" : ""}`,
      ),
    ),
  ].join("\n");
  print(order);
  // On a terminal, the prompts would push the order off the screen.
  if (process.stdout.isTTY && queue.length > 0) {
    print(`\nTo read the agents' prompts, add ${paint("bold", "| less")} to this command.\n${DRY_RUN}`);
    return EXIT.ok;
  }
  for (const [index, { status, prompts }] of queue.entries()) {
    // Later steps' prompts differ from task to task only in the task, so they are shown once.
    for (const { step, prompt } of index === 0 ? prompts : prompts.slice(0, 1)) {
      print(`\n${paint("bold", `━━ Prompt for ${step}, task ${status.task.id} ━━`)}\n\n${prompt}`);
    }
  }
  print(DRY_RUN);
  return EXIT.ok;
}
