/**
 * The probe: a new session (the reader) says what it would do after the handoff, and a second one (the
 * marker) grades that.
 */

import { join } from "node:path";
import { LINEAGE_FOLDER, type LoggedEntry } from "../core/log/entry.ts";
import { openItemsOf, standingOf, withoutRefuted } from "../core/log/standing.ts";
import type { Report } from "../core/report.ts";
import { type Task, taskFromText } from "../core/task.ts";
import { oneLine } from "../core/text.ts";
import { sumUsage, type Usage } from "../core/usage.ts";
import { taskVariable } from "../project/prompts/compose.ts";
import { listCheckoutFiles } from "../repo/log/drift.ts";
import { noteMissingEntries } from "../repo/log/missing-entries.ts";
import { InputError } from "../system/input-error.ts";
import { relativeToRoot } from "../system/paths.ts";
import { type Checkout, requireConfig } from "./checkout.ts";
import { type ColdAgent, createColdAgent } from "./cold-agent.ts";
import type { Draft } from "./core/draft.ts";
import {
  answerText,
  type ProbeMark,
  type ProbeQuestion,
  parseMarks,
  questionsOf,
  reasonOf,
} from "./core/probe.ts";
import { proposalsOf } from "./core/proposals.ts";
import { compareWithLog, type Pickup } from "./pickup.ts";
import { pickupText } from "./pickup-text.ts";
import { parseNote, readNote } from "./read.ts";

export interface ProbeRequest {
  /** A task, a goal or a thread's id. */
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
  /** Whether there is no finding. */
  passed: boolean;
  /** `unmarked` is a probe with no question, which shows nothing either way. */
  verdict: "passed" | "failed" | "unmarked";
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
  await noteMissingEntries(checkout);
  const entries = await checkout.log.readCurrent();
  // Not `pickUp`, which would take the caller to be carrying this work on.
  const pickup = await compareWithLog(checkout, entries, request.task);
  if (note === undefined ? !pickup.entry && !pickup.summary.trim() : !note.trim())
    throw new InputError({
      cause: "There is no handoff to probe.",
      fix: "Write one with `lineage handoff`, or name a note with --file.",
    });
  const handoff = note ?? pickupText(pickup);
  const ownFile = file ?? (pickup.notes && join(checkout.repository.root, pickup.notes));
  const { said, since } = ownFile
    ? { said: readDraft(ownFile, note), since: [] }
    : saidInLog(entries, pickup);
  const goal = request.task === undefined ? said.goal : undefined;
  const task =
    pickup.task ?? taskFromText(goal ?? pickup.entry?.goal ?? "Carry on with the work in this repository.");

  const all = await listCheckoutFiles(checkout.repository);
  const open = {
    keeps: [...pickup.keep, ...(ownFile ? (said.keep ?? []) : [])],
    waits: [...pickup.waiting_on, ...(ownFile ? (said.waiting_on ?? []) : [])],
  };
  // An item that was stated and has closed answers its sentence too.
  const known = {
    keeps: entries.flatMap(({ report }) => report.keep),
    waits: entries.flatMap(({ report }) => report.waiting_on),
  };
  const proposals = proposalsOf(said, { known, checkNames: Object.keys(checkout.config.checks), files: all });
  const questions = questionsOf(open, { expect, forbid }, { reason: reasonOf(said), proposals });

  // The reader's copy has no notes, so that it learns from the prompt alone and a control learns nothing.
  const notes = [checkout.config.notes, pickup.notes, file && relativeToRoot(checkout.repository.root, file)];
  const files = all.filter((path) => !notes.includes(path) && !path.startsWith(`${LINEAGE_FOLDER}/`));
  const agent = await createColdAgent(checkout, request);
  onStart();
  const readings: ProbeReading[] = [];
  for (const control of request.control ? [false, true] : [false]) {
    for (let round = 0; round < repeat; round++) {
      const reading = {
        control,
        ...(await askAndMark(agent, task, control ? "" : handoff, files, { questions, since })),
      };
      readings.push(reading);
      onReading(reading);
    }
  }
  const passed = readings.every((reading) => reading.control || reading.passed);
  return {
    passed,
    verdict: !passed ? "failed" : questions.length > 0 ? "passed" : "unmarked",
    questions,
    readings,
    usage: sumUsage(agent.spent),
  };
}

/** A note that does not parse can still be probed, as the prose that its reader gets. */
function readDraft(file: string, text: string | undefined): Draft {
  try {
    return parseNote(file, text ?? readNote(file)).draft;
  } catch (error) {
    if (error instanceof InputError) return { state: text };
    throw error;
  }
}

/** The thread's newest report, and what is known to have happened since, which may have lifted its reason. */
function saidInLog(entries: readonly LoggedEntry[], pickup: Pickup): { said: Draft; since: string[] } {
  const index = entries.findIndex(({ path }) => path === pickup.entry?.path);
  const report = entries[index]?.report;
  if (!report) return { said: {}, since: [] };
  const standing = standingOf(entries);
  const [state, why_stopped] = [report.state, report.why_stopped ?? ""].map((text) =>
    withoutRefuted(text, standing),
  );
  const later = entries.slice(index + 1).map((entry) => entry.report);
  const closed = later.flatMap(({ resolves }) => resolves);
  const { keeps, waits } = openItemsOf(
    entries.map((entry) => ({ report: { ...entry.report, resolves: [] } })),
  );
  const since = [
    ...[...keeps, ...waits].flatMap(({ id, what }) =>
      closed.filter((each) => each.id === id).map(({ evidence }) => `"${what}" was closed: ${evidence}`),
    ),
    ...[...pickup.keep, ...pickup.waiting_on].flatMap(({ what, passed, detail }) =>
      passed ? `For "${what}", ${detail}` : [],
    ),
  ];
  return { said: { ...report, state, why_stopped }, since: since.map((line) => oneLine(line)) };
}

async function askAndMark(
  agent: ColdAgent,
  task: Task,
  handoff: string,
  files: readonly string[],
  { questions, since }: { questions: readonly ProbeQuestion[]; since: readonly string[] },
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

  const marker = await agent.ask("probe-mark", task, { answer: answerText(answer), questions, since }, []);
  if ("problem" in marker)
    return { answer, marks: [], problem: `The marker gave no marks: ${marker.problem}`, passed: false };
  const marks = parseMarks(questions, marker.report);
  return { answer, marks, problem: null, passed: marks.every(({ ok }) => ok) };
}
