/** Gathers what one turn's prompt is made of. */
import { join } from "node:path";
import type { TurnAction } from "../core/actions.ts";
import { describeLimit, spentLimit } from "../core/journey/budget.ts";
import { type Journey, sessionNamed, type Visit, visibleTo } from "../core/journey/state.ts";
import { ARTIFACTS, type AgentStep, type Artifact, edits } from "../core/line.ts";
import {
  checksFor,
  findingsFor,
  findingsText,
  guardedFor,
  keepsText,
  planFor,
  problemsOf,
} from "../core/log/artifacts.ts";
import { briefOf } from "../core/log/brief.ts";
import type { LoggedEntry } from "../core/log/entry.ts";
import { latestReport } from "../core/log/from-journey.ts";
import { decisionLine, refutedLine } from "../core/log/lines.ts";
import { type Note, openOf, type Standing, standingOf, unrefuted } from "../core/log/standing.ts";
import { summaryOf } from "../core/log/summary.ts";
import { newsFor } from "../core/memory/for-visit.ts";
import { agendaOf, type Draft, type Since, taskText } from "../prompts/compose.ts";
import { variablesIn } from "../prompts/templates.ts";
import { PLAIN_DIFF } from "../repo/changes.ts";
import { commitsBetween } from "../repo/drift.ts";
import { entriesByOthers, notesWithBlobs } from "./notes.ts";
import type { Workspace } from "./workspace.ts";

/** A longer artifact goes in a file that the prompt names. */
const MAX_INLINE = 60_000;
const MAX_CHANGED = 50;

export interface Occasion {
  journey: Journey;
  visit: Visit;
  step: AgentStep;
  action: Pick<TurnAction, "purpose" | "start">;
  entries: readonly LoggedEntry[];
  reportsBy: string;
  directory: string;
  /** Where the files that the prompt names are to go. */
  scratch: string;
}

interface Past extends Occasion {
  workspace: Workspace;
  notes: Note[];
  others: LoggedEntry[];
  standing: Standing;
  files: Map<string, string>;
}

/** `files` are to be written, by path, before the turn starts. */
export async function draftOf(
  workspace: Workspace,
  occasion: Occasion,
): Promise<{ draft: Draft; files: Map<string, string> }> {
  const { config, repository } = workspace;
  const { journey, visit, step, action, entries } = occasion;
  const notes = await notesWithBlobs(repository, journey, visibleTo(journey, visit));
  const others = entriesByOthers(entries, journey);
  const standing = { ...standingOf([...others, ...notes]), ...openOf([...entries, ...notes]) };
  const past: Past = { ...occasion, workspace, notes, others, standing, files: new Map() };

  const session = action.start.how === "new" ? undefined : sessionNamed(journey, action.start.session);
  // After a kill, nobody knows how much of its prompt the session got.
  const whole = !session?.steps.includes(step.name) || action.purpose === "continue";
  const listed = whole ? wholeReads(past) : action.purpose === "work" ? returnReads(past, session?.task) : [];
  const named = whole ? variablesIn(agendaOf(config.templates, step)) : [];
  const unlisted = [...ARTIFACTS, "brief" as const].filter(
    (name) => named.includes(name) && !listed.includes(name),
  );
  const artifacts: Record<string, string> = {};
  for (const name of [...listed, ...unlisted])
    artifacts[name] = inlineOrFile(past, name, await textOf(name, past));

  const limit = spentLimit(step.budget, visit);
  const { test, setup, protect, harnessFiles, checks } = config;
  const draft: Draft = {
    step,
    task: journey.task,
    project: { test, setup, protect, harness_files: harnessFiles, check_names: Object.keys(checks) },
    directory: occasion.directory,
    reportsBy: occasion.reportsBy,
    purpose: action.purpose,
    whole,
    artifacts,
    unlisted,
    since: sinceOf(past),
    problems: problemsOf(visit),
    limit: limit ? describeLimit(limit, step.budget) : "",
  };
  return { draft, files: past.files };
}

type Name = Artifact | "approach" | "brief" | "guarded";

function wholeReads({ step, visit, action }: Past): Name[] {
  const reads: Name[] = [...step.reads];
  // A new session in the middle of a visit has that visit's earlier turns to catch up on.
  const briefed =
    visit.memory?.used === "brief" ||
    (action.start.how === "new" && visit.turns.length > 0 && step.kind !== "review");
  if (briefed) reads.splice(reads.includes("task") ? reads.indexOf("task") + 1 : 0, 0, "brief");
  // Whatever its `reads`, a session that edits is told what must stay, and a reviewer what was excused.
  if (edits(step.kind) && !reads.includes("summary") && !reads.includes("keeps")) reads.push("keeps");
  if (step.kind === "review") reads.push("guarded");
  if (step.kind === "race") reads.push("approach");
  return reads;
}

/** A session that comes back to its own step gets only what may have changed. */
function returnReads({ step, journey }: Past, known: Journey["task"] | undefined): Name[] {
  const reworded = known && taskText(known) !== taskText(journey.task);
  const changing = step.reads.filter(
    (name) => name !== "task" && name !== "summary" && name !== "plan" && name !== "keeps",
  );
  const replanned = step.reads.includes("plan") && journey.visits.at(-2)?.kind === "plan";
  return [
    ...(reworded ? (["task"] as const) : []),
    ...(replanned ? (["plan"] as const) : []),
    ...changing,
    "keeps",
    ...(step.kind === "review" ? (["guarded"] as const) : []),
    ...(step.kind === "race" ? (["approach"] as const) : []),
  ];
}

async function textOf(name: Name, past: Past): Promise<string> {
  const { workspace, journey, visit, step, entries, standing, notes } = past;
  const { repository } = workspace;
  const { work } = visit;
  switch (name) {
    case "task":
      return taskText(journey.task);
    case "approach":
      return (
        (step.kind === "race" && step.approaches.find((each) => each.name === visit.approach)?.prompt) || ""
      );
    case "summary":
      return summaryOf(entries, { forAgent: true, refuted: standing.refuted });
    case "plan": {
      const plan = planFor(journey, visit);
      const rest = unrefuted(plan, standing);
      return rest === plan.trim()
        ? plan
        : [rest, "Parts of the plan were taken out:", ...standing.refuted.map(refutedLine)].join("\n\n");
    }
    case "brief":
      return brief(past);
    case "findings": {
      const inherited =
        journey.visits.length === 1 && step.kind !== "review"
          ? past.others.findLast(({ kind }) => kind === "parked")
          : undefined;
      return (
        findingsFor(journey, visit) ||
        findingsText([{ step: "the attempt that was parked", findings: inherited?.report.findings ?? [] }])
      );
    }
    case "checks":
      return checksFor(journey, visit);
    case "guarded":
      return guardedFor(journey, visit);
    case "keeps": {
      if (step.kind !== "review") return keepsText(standing);
      const closing = new Map(
        notes.flatMap(({ report }) => report.resolves.map(({ id, evidence }) => [id, evidence] as const)),
      );
      return keepsText(
        openOf([...entries, ...notes.map(({ report }) => ({ report: { ...report, resolves: [] } }))]),
        closing,
      );
    }
    case "conflicts":
      return past.action.purpose === "repair" ? "" : problemsOf(visit);
    case "diff":
      return work
        ? repository.git.run([
            ...PLAIN_DIFF,
            "--stat",
            "--patch",
            "--find-renames",
            work.base,
            work.commit,
            "--",
          ])
        : "";
    case "commits":
      return commits(past);
  }
}

async function brief({ workspace, journey, visit, standing, others, scratch, files }: Past): Promise<string> {
  const facts = standing.facts.flatMap((fact) => fact.files);
  const rest = join(scratch, "history.md");
  const source = {
    title: journey.task.title,
    standing,
    latest: latestReport(journey, visibleTo(journey, visit)) ?? others.at(-1)?.report,
    files: visit.work?.files ?? [],
    blobsNow: visit.work ? await workspace.repository.blobsAt(visit.work.commit, facts) : {},
    rest,
  };
  const text = briefOf(source);
  if (text.includes(rest)) files.set(rest, briefOf(source, Number.POSITIVE_INFINITY));
  return text;
}

/** What the base has gained since the task began, and the task's own commits. */
async function commits({ workspace: { repository }, journey, visit: { work } }: Past): Promise<string> {
  const began = journey.visits.flatMap((each) => each.gates).find((gate) => gate.work)?.work?.base;
  if (!work) return "";
  const section = async (heading: string, from: string, to: string): Promise<string> => {
    const list = (await commitsBetween(repository, from, to))
      .slice(0, 30)
      .map(({ sha, subject }) => `- ${sha.slice(0, 10)} ${subject}`);
    return list.length > 0 ? `${heading}:\n${list.join("\n")}` : "";
  };
  const sections = [
    await section("New on the base", began ?? work.base, work.base),
    await section("The task's own", work.base, work.commit),
  ];
  return sections.filter(Boolean).join("\n\n");
}

function inlineOrFile({ scratch, files }: Past, name: Name, text: string): string {
  if (text.length <= MAX_INLINE) return text;
  const path = join(scratch, `${name}.txt`);
  files.set(path, text);
  return `${text.slice(0, 4000).replace(/\n[^\n]*$/, "")}\n\n[This is only the start. Read the whole of it, ${text.split("\n").length} lines, in ${path}]`;
}

function sinceOf({ journey, visit, step, action, directory, others }: Past): Since | null {
  const session = action.start.how === "new" ? undefined : sessionNamed(journey, action.start.session);
  const moved = session !== undefined && session.directory !== directory;
  if (!session || (action.purpose !== "work" && !moved)) return null;
  const changed = action.purpose === "work" ? (visit.survey?.changed ?? []) : [];
  // A reviewer's own session is as sealed from the author's reports as a cold one.
  const reports =
    step.kind === "review"
      ? []
      : [
          ...others.filter(({ at }) => at > session.startedAt).map(({ report }) => report),
          ...newsFor(journey, session, visit),
        ];
  return {
    moved_from: moved ? session.directory : null,
    changed:
      changed.length > MAX_CHANGED
        ? [...changed.slice(0, MAX_CHANGED), `and ${changed.length - MAX_CHANGED} more`]
        : changed,
    news: reports.flatMap((report) => [
      ...report.refuted.map(refutedLine),
      ...report.decisions.filter(({ reverses }) => reverses).map(decisionLine),
    ]),
  };
}
