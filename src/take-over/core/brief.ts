/** What a person's own agent is told of a task that they take over. */
import { answerText } from "../../core/journey/answers.ts";
import type { Journey, Session } from "../../core/journey/state.ts";
import { type BriefSource, briefOf } from "../../core/log/brief.ts";
import type { LoggedEntry } from "../../core/log/entry.ts";
import { openFindings } from "../../core/log/from-journey.ts";
import { describeFinding } from "../../core/report.ts";
import { branchOf, hasSameText, taskText } from "../../core/task.ts";
import { headedList, paragraphs, quoted } from "../../core/text.ts";

export interface TakenTask {
  journey: Journey;
  /** The task's entries that this journey did not write. */
  others: readonly LoggedEntry[];
  folder: string;
}

/** For a new session. Nothing is cut, since a person reads it too. */
export function takenBrief(taken: TakenTask, past: Omit<BriefSource, "title">): string {
  const { journey, others } = taken;
  const inherited = others.flatMap(({ answers = [] }) => answers);
  return paragraphs(
    section("The task", taskText(journey.task)),
    answersSection([...inherited, ...journey.answers]),
    section(
      "What has happened so far",
      briefOf({ ...past, title: journey.task.title }, Number.POSITIVE_INFINITY),
    ),
    stopSection(taken),
    handSection(taken),
  );
}

/** For the builder's session, when it is resumed: what it has not heard. */
export function resumeNote(taken: TakenTask, session: Session): string {
  const { journey, folder } = taken;
  return paragraphs(
    `A person has taken this task over, and works with you from here on, so give no report. The work has moved from ${session.directory} to ${folder}. Read and edit files only in the new folder.`,
    !hasSameText(session.task, journey.task) && section("The task, as it now reads", taskText(journey.task)),
    answersSection(journey.answers.slice(session.answersHeard)),
    stopSection(taken),
    handSection(taken),
    "Say in a few lines where the work stands, and ask how to go on.",
  );
}

function section(heading: string, text: string): string {
  return text && `## ${heading}\n\n${text}`;
}

function answersSection(answers: readonly Parameters<typeof answerText>[0][]): string {
  return section("From the task's owner", paragraphs(...new Set(answers.map(answerText))));
}

function stopSection({ journey, others }: TakenTask): string {
  const last = journey.visits.at(-1);
  const parked = last ? undefined : others.findLast(({ kind }) => kind === "parked")?.report;
  const reason = journey.parking?.reason ?? parked?.why_stopped;
  const findings = parked?.findings ?? openFindings(journey, journey.visits).flatMap((each) => each.findings);
  const unparked = last ? `It was taken over at the step "${last.step}".` : "No run has begun it.";
  return section(
    "Where it stopped",
    paragraphs(
      reason ? `It was parked: ${reason}` : unparked,
      headedList("Open findings", findings.map(describeFinding)).join("\n"),
    ),
  );
}

function handSection({ journey: { task }, folder }: TakenTask): string {
  return section(
    "Handing it back",
    `The work is on the branch ${branchOf(task)}, in ${folder}. Commit to that branch, and leave the backlog and the work log alone. The person then hands it back with \`lineage submit ${quoted(task.id)}\`, to be tested, reviewed and landed.`,
  );
}
