/**
 * The probe: a new session (the reader) says what it would do after the handoff, and a second one (the
 * marker) grades that.
 */

import { LINEAGE_FOLDER } from "../core/log/entry.ts";
import type { Report } from "../core/report.ts";
import { type Task, taskFromText } from "../core/task.ts";
import { sumUsage, type Usage } from "../core/usage.ts";
import { taskVariable } from "../project/prompts/compose.ts";
import { listCheckoutFiles } from "../repo/log/drift.ts";
import { InputError } from "../system/input-error.ts";
import { relativeToRoot } from "../system/paths.ts";
import { type Checkout, requireConfig } from "./checkout.ts";
import { type ColdAgent, createColdAgent } from "./cold-agent.ts";
import { answerText, type ProbeMark, type ProbeQuestion, parseMarks, questionsOf } from "./core/probe.ts";
import { pickUp } from "./pickup.ts";
import { pickupText } from "./pickup-text.ts";
import { readNote } from "./read.ts";

export interface ProbeRequest {
  task?: string;
  file?: string;
  expect?: string[];
  forbid?: string[];
  control?: boolean;
  repeat?: number;
  agent?: string;
  model?: string;
}

export interface ProbeReading {
  /** A control reader gets no handoff. It shows what the handoff adds, and cannot fail the probe. */
  control: boolean;
  answer: Report | null;
  marks: ProbeMark[];
  /** Why a session gave no answer or no marks. */
  problem: string | null;
  passed: boolean;
}

export interface ProbeResult {
  passed: boolean;
  questions: ProbeQuestion[];
  readings: ProbeReading[];
  usage: Usage;
}

export async function probeHandoff(
  checkout: Checkout,
  request: ProbeRequest,
  { onStart, onReading }: { onStart: () => void; onReading: (reading: ProbeReading) => void },
): Promise<ProbeResult> {
  requireConfig(checkout);
  const { file, expect = [], forbid = [], repeat = 1 } = request;
  const note = file === undefined ? undefined : readNote(file);
  const pickup = await pickUp(checkout, request.task);
  if (!(note ?? pickup.summary).trim())
    throw new InputError({
      cause: "There is no handoff to probe.",
      fix: "Write one with `lineage handoff`, or name a note with --file.",
    });
  const handoff = note ?? pickupText(pickup);
  const task =
    pickup.task ?? taskFromText(pickup.entry?.goal ?? "Carry on with the work in this repository.");
  const questions = questionsOf({ keeps: pickup.keep, waits: pickup.waiting_on }, { expect, forbid });

  // The reader's copy has no notes, so that it learns from the prompt alone and a control learns nothing.
  const notes = [checkout.config.notes, pickup.notes, file && relativeToRoot(checkout.repository.root, file)];
  const files = (await listCheckoutFiles(checkout.repository)).filter(
    (path) => !notes.includes(path) && !path.startsWith(`${LINEAGE_FOLDER}/`),
  );
  const agent = await createColdAgent(checkout, request);
  onStart();
  const readings: ProbeReading[] = [];
  for (const control of request.control ? [false, true] : [false]) {
    for (let round = 0; round < repeat; round++) {
      const reading = {
        control,
        ...(await askAndMark(agent, task, control ? "" : handoff, files, questions)),
      };
      readings.push(reading);
      onReading(reading);
    }
  }
  return {
    passed: readings.every(({ control, passed }) => control || passed),
    questions,
    readings,
    usage: sumUsage(agent.spent),
  };
}

async function askAndMark(
  agent: ColdAgent,
  task: Task,
  handoff: string,
  files: readonly string[],
  questions: readonly ProbeQuestion[],
): Promise<Omit<ProbeReading, "control">> {
  const reader = await agent.ask("probe", task, { task: taskVariable(task), handoff }, files);
  if ("problem" in reader)
    return {
      answer: null,
      marks: [],
      problem: `The reader gave no answer: ${reader.problem}`,
      passed: false,
    };
  const answer = reader.report;
  if (questions.length === 0) return { answer, marks: [], problem: null, passed: true };

  const marker = await agent.ask("probe-mark", task, { answer: answerText(answer), questions }, []);
  if ("problem" in marker)
    return { answer, marks: [], problem: `The marker gave no marks: ${marker.problem}`, passed: false };
  const marks = parseMarks(questions, marker.report);
  return { answer, marks, problem: null, passed: marks.every(({ ok }) => ok) };
}
