/** Puts one turn's prompt together from the templates. */

import type { Purpose } from "../../core/actions.ts";
import { subjectOf } from "../../core/commit/subject.ts";
import type { AgentStep } from "../../core/line.ts";
import type { ChangesSince } from "../../core/memory/prompt-parts.ts";
import type { ProofMode } from "../../core/proof/proof.ts";
import { definitionOf, edits, isReview } from "../../core/steps/kinds.ts";
import { type Task, taskText } from "../../core/task.ts";
import { paragraphs } from "../../core/text.ts";
import { render, type TemplateName, type Templates, variablesIn } from "./templates.ts";

/** What every prompt of a project may mention. */
export interface ProjectFacts {
  test: string | null;
  setup: string | null;
  protect: readonly string[];
  harness_files: readonly string[];
  check_names: readonly string[];
}

/** What the gate will ask of the work, besides green tests. */
export interface GateFacts {
  proof: ProofMode;
  known_failures: boolean;
  /** The commands of the checks that the task names. */
  acceptance: readonly string[];
  runs_claims: boolean;
}

/** What a session is told of the commands that it can run. */
export interface CommandFacts {
  /** Null where Lineage does not know what the agent will let through. */
  may_run: "anything" | readonly string[] | null;
  /** Whether a session that edits nothing works on a copy, in which it may change what it likes. */
  throwaway: boolean;
  /** "up to 5 minutes". Null when the tests have not been timed. */
  test_time: string | null;
  start: string | null;
  ready: string | null;
  slot: number;
}

export interface PromptInput {
  step: AgentStep;
  task: Task;
  project: ProjectFacts;
  gate: GateFacts;
  commands: CommandFacts;
  /** Subjects of the base's commits that show its convention. Only a builder is given any. */
  recentSubjects: readonly string[];
  directory: string;
  reportsBy: string;
  purpose: Purpose;
  /** Whether the session has yet to be given this step's agenda. */
  withAgenda: boolean;
  /** Texts by name, in the order to show them. An empty one is not shown. */
  artifacts: Readonly<Record<string, string>>;
  /** Those that are there only for the step's own prompt to name. */
  unlisted: readonly string[];
  since: ChangesSince | null;
  problems: string;
  limit: string;
}

/** The task as templates see it: its fields, and the whole of it when it is printed as one. */
export function taskVariable(task: Task): object {
  const { id, title, description } = task;
  return { id, title, subject: subjectOf(title), description, toString: () => taskText(task) };
}

export function agendaOf(templates: Templates, step: AgentStep): string {
  return step.prompt ?? templates[definitionOf(step.kind).agenda] ?? "";
}

/** The prompt of a session that is on no line, and is asked one question. */
export function questionPrompt(
  templates: Templates,
  name: TemplateName,
  reportsBy: string,
  own: object,
): string {
  const variables = { ...own, reports_by: reportsBy };
  return render(templates[name], {
    ...variables,
    how_to_answer: render(templates["how-to-answer"], variables),
  });
}

/** Data cannot close the tag that marks it as data. */
export function enclosed(name: string, text: string): string {
  return text.replaceAll(`</${name}>`, `<\\/${name}>`);
}

export function composePrompt(templates: Templates, input: PromptInput): string {
  const { step, purpose, withAgenda, artifacts } = input;
  const variables = {
    ...input.project,
    ...input.commands,
    ...Object.fromEntries(Object.entries(artifacts).map(([name, text]) => [name, text || null])),
    task: taskVariable(input.task),
    step: step.name,
    kind: step.kind,
    reports_by: input.reportsBy,
    directory: input.directory,
  };
  const part = (name: TemplateName, own: object = {}): string =>
    render(templates[name], { ...variables, ...own });
  const agenda = agendaOf(templates, step);
  // An agenda that places an artifact itself is not given it twice. It may name only the task's title.
  const placed = withAgenda ? variablesIn(agenda).filter((name) => name !== "task") : [];
  const shown = Object.entries(artifacts)
    .filter(([name, text]) => text && !placed.includes(name) && !input.unlisted.includes(name))
    .map(([name, text]) => ({ name, text: enclosed(name, text) }));

  const parts = [
    input.since && part("resume", input.since),
    withAgenda ? render(agenda, variables) : purpose === "work" && part("again"),
    part("artifacts", { artifacts: shown }),
    purpose === "continue" && part("continue"),
    purpose === "repair" && part("repair", { problems: enclosed("problems", input.problems) }),
    purpose === "wrap-up" && part("wrap-up", { limit: input.limit }),
    // A task may have come back because `allow` was widened for it.
    (withAgenda || purpose === "work") && part("commands", { edits: edits(step.kind) }),
    withAgenda && part(edits(step.kind) ? "exit" : isReview(step.kind) ? "verdict" : "read-only", input.gate),
    withAgenda &&
      (input.reportsBy !== "exit-code" || !edits(step.kind)) &&
      part("report", { recent_subjects: input.recentSubjects }),
  ];
  return `${paragraphs(...parts).replaceAll("\0", "")}\n`;
}
