/** Gathers what one turn's prompt is made of. */

import { join } from "node:path";
import { mayRun } from "../../agents/registry.ts";
import { checkCommandOf } from "../../core/gate/closing.ts";
import { describeLimit, spentLimit } from "../../core/journey/budget.ts";
import { asSeenBy, type Journey, visibleTo } from "../../core/journey/state.ts";
import { approachesAt } from "../../core/line.ts";
import {
  checksFor,
  findingsFor,
  guardedChangesFor,
  inheritedFindingsFor,
  keepsText,
  keepsToReview,
  planFor,
  problemsText,
  proofFor,
} from "../../core/log/artifacts.ts";
import { briefOf } from "../../core/log/brief.ts";
import type { LoggedEntry } from "../../core/log/entry.ts";
import { latestReport } from "../../core/log/from-journey.ts";
import { entriesByOthers } from "../../core/log/on-record.ts";
import { type Note, openItemsOf, type Standing, standingOf } from "../../core/log/standing.ts";
import { summaryOf } from "../../core/log/summary.ts";
import {
  accessOf,
  answersFor,
  changesSince,
  type PromptPart,
  promptPartsOf,
  type TurnContext,
} from "../../core/memory/prompt-parts.ts";
import { correctionsSinceLatest } from "../../core/memory/superseded.ts";
import { testTime } from "../../core/memory/test-time.ts";
import { acceptanceNamesOf } from "../../core/proof/claims.ts";
import { feedbackFor } from "../../core/proposal/rounds.ts";
import { isBuild, isReview } from "../../core/steps/kinds.ts";
import { taskText } from "../../core/task.ts";
import { paragraphs } from "../../core/text.ts";
import { agendaOf, type CommandFacts, type PromptInput } from "../../project/prompts/compose.ts";
import { variablesIn } from "../../project/prompts/templates.ts";
import type { Workspace } from "../../project/workspace.ts";
import { isConfined } from "../../repo/context.ts";
import { readConvention } from "../../repo/git/convention.ts";
import { listCommits } from "../../repo/log/drift.ts";
import { findRecordPlace } from "../../repo/log/record-place.ts";
import { allowedFor } from "./access.ts";
import { describeDocuments } from "./documents.ts";
import { listFilesRead } from "./files-read.ts";
import { readNotesWithBlobs } from "./notes.ts";
import { type PromptFiles, readChangesSincePass, readWholeDiff } from "./prompt-diff.ts";

/** A longer artifact goes in a file that the prompt names. */
const MAX_INLINE = 60_000;

export interface PromptRequest extends TurnContext {
  entries: readonly LoggedEntry[];
  reportsBy: string;
  directory: string;
  /** Where the files that the prompt names are to go. */
  scratch: string;
  slot: number;
  /** Whether `directory` is a reviewer's copy. */
  throwaway: boolean;
  /** `baseTestSeconds` and `journeys` show how long the tests take. */
  baseTestSeconds?: number;
  journeys: readonly Journey[];
}

interface PromptSources extends PromptRequest {
  workspace: Workspace;
  notes: Note[];
  others: LoggedEntry[];
  standing: Standing;
  files: PromptFiles;
}

/** `files` are to be written, by path, before the turn starts. `keeps` are to be repeated after a compaction. */
export async function gatherPromptInput(
  workspace: Workspace,
  occasion: PromptRequest,
): Promise<{ input: PromptInput; files: PromptFiles; keeps: string }> {
  const { config, repository } = workspace;
  const { visit, step, action, entries } = occasion;
  const journey = asSeenBy(occasion.journey, visit);
  const notes = await readNotesWithBlobs(repository, journey, visibleTo(journey, visit), entries);
  const others = entriesByOthers(entries, journey);
  const standing = { ...standingOf([...others, ...notes]), ...openItemsOf([...entries, ...notes]) };
  const past: PromptSources = { ...occasion, journey, workspace, notes, others, standing, files: new Map() };

  const { withAgenda, listed, unlisted } = promptPartsOf(
    occasion,
    variablesIn(agendaOf(config.templates, step)),
  );
  const artifacts: Record<string, string> = {};
  for (const name of [...listed, ...unlisted]) artifacts[name] = await readFittedPart(name, past);

  const limit = spentLimit(step.budget, visit);
  const { test, setup, protect, harnessFiles, checks } = config;
  const input: PromptInput = {
    step,
    task: journey.task,
    project: { test, setup, protect, harness_files: harnessFiles, check_names: Object.keys(checks) },
    gate: {
      proof: config.proof,
      known_failures: config.knownFailures,
      acceptance: acceptanceNamesOf(journey.task).flatMap((name) => checkCommandOf(checks, name) ?? []),
      runs_claims: isConfined(config),
    },
    commands: commandFacts(workspace, occasion),
    recentSubjects: isBuild(step.kind)
      ? (await readConvention(repository, visit.work?.base ?? "HEAD")).examples
      : [],
    directory: occasion.directory,
    reportsBy: occasion.reportsBy,
    purpose: action.purpose,
    withAgenda,
    artifacts,
    unlisted,
    since: changesSince(occasion, occasion.directory, others),
    problems: problemsText(visit),
    limit: limit ? describeLimit(limit, step.budget) : "",
  };
  // A reviewer is shown the keeps in its own way, and a sealed session gets nothing but its prompt.
  const reminded = !isReview(step.kind) && accessOf(step, visit) !== "sealed";
  return { input, files: past.files, keeps: reminded ? keepsText(standing) : "" };
}

function commandFacts(workspace: Workspace, occasion: PromptRequest): CommandFacts {
  const { agents, test, start, ready } = workspace.config;
  const { journey, step, visit, slot, baseTestSeconds, journeys } = occasion;
  const access = accessOf(step, visit);
  const settings = visit.assignee ? agents[visit.assignee.agent] : undefined;
  return {
    may_run: settings ? mayRun(settings, access, allowedFor(workspace, step, access)) : null,
    throwaway: occasion.throwaway,
    test_time: testTime(test, { journey, baseTestSeconds, journeys }),
    start,
    ready,
    slot,
  };
}

/** A diff is cut between files, and any other part after its first lines. */
async function readFittedPart(name: PromptPart, past: PromptSources): Promise<string> {
  const request = { ...past, git: past.workspace.repository.git, max: MAX_INLINE };
  if (name === "diff") return readWholeDiff(request);
  if (name === "changed") return readChangesSincePass(request);
  return inlineOrFile(past, name, await readPart(name, past));
}

async function readPart(name: Exclude<PromptPart, "diff" | "changed">, past: PromptSources): Promise<string> {
  const { journey, visit, step, entries, standing, notes } = past;
  switch (name) {
    case "task": {
      const commit = visit.work?.base ?? "HEAD";
      return paragraphs(
        taskText(journey.task),
        await describeDocuments(past.workspace, journey.task, { ...past, commit }),
      );
    }
    case "answers":
      return answersFor(past, past.others);
    case "feedback":
      return feedbackFor(journey);
    case "approach":
      return approachesAt(step).find((each) => each.name === visit.approach)?.prompt ?? "";
    case "summary": {
      const place = await findRecordPlace(past.workspace, visit.work?.base ?? "HEAD", { byId: true });
      return summaryOf(entries, {
        forAgent: true,
        refuted: standing.refuted,
        reader: journey.task,
        place,
      });
    }
    case "plan":
      return planFor(journey, visit, standing);
    case "brief":
      return buildBrief(past);
    case "findings":
      return findingsFor(journey, visit) || inheritedFindingsFor(journey, visit, past.others);
    case "checks":
      return checksFor(journey, visit);
    case "proof":
      return proofFor(journey, visit);
    case "guarded":
      return guardedChangesFor(journey, visit);
    case "keeps":
      return isReview(step.kind) ? keepsToReview(entries, notes) : keepsText(standing);
    case "conflicts":
      return past.action.purpose === "repair" ? "" : problemsText(visit);
    case "commits":
      return describeCommits(past);
  }
}

async function buildBrief({
  workspace,
  journey,
  visit,
  standing,
  others,
  scratch,
  files,
}: PromptSources): Promise<string> {
  const facts = standing.facts.flatMap((fact) => fact.files);
  const rest = join(scratch, "history.md");
  const source = {
    title: journey.task.title,
    standing,
    latest: latestReport(journey, visibleTo(journey, visit)) ?? others.at(-1)?.report,
    supersededBy: correctionsSinceLatest(journey, visibleTo(journey, visit), others, standing),
    files: visit.work?.files ?? [],
    read: visit.work ? await listFilesRead(workspace, visibleTo(journey, visit), visit.work) : [],
    blobsNow: visit.work ? await workspace.repository.readBlobIds(visit.work.commit, facts) : {},
    rest,
  };
  const text = briefOf(source);
  if (text.includes(rest)) files.set(rest, briefOf(source, Number.POSITIVE_INFINITY));
  return text;
}

/** What the base has gained since the task began, and the task's own commits. */
async function describeCommits({
  workspace: { repository },
  journey,
  visit: { work },
}: PromptSources): Promise<string> {
  const began = journey.visits.flatMap((each) => each.gates).find((gate) => gate.work)?.work?.base;
  if (!work) return "";
  const section = async (heading: string, from: string, to: string): Promise<string> => {
    const list = (await listCommits(repository, from, to))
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

function inlineOrFile({ scratch, files }: PromptSources, name: PromptPart, text: string): string {
  if (text.length <= MAX_INLINE) return text;
  const path = join(scratch, `${name}.txt`);
  files.set(path, text);
  return `${text.slice(0, 4000).replace(/\n[^\n]*$/, "")}\n\n[This is only the start. Read the whole of it, ${text.split("\n").length} lines, in ${path}]`;
}
