/** `lineage tasks`: shows a backlog as Lineage reads it. */
import { basename } from "node:path";
import { describeReadings } from "../../../backlog/readings.ts";
import { shortIdsOf } from "../../../core/short-ids.ts";
import type { ListedTask } from "../../../core/status.ts";
import { count, listed, oneLine } from "../../../core/text.ts";
import { type NamedBacklog, readTasks, tasksJson } from "../../library/tasks.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { beside, commandCaller, fitted, paint, print, printJson } from "../terminal.ts";

const MAX_ID_WIDTH = 28;

export async function showTasks(
  file: string | undefined,
  { json, readAs }: { json?: boolean; readAs?: string },
): Promise<ExitCode> {
  const backlog = await readTasks(commandCaller(), { file, readAs });
  if (json) printJson(tasksJson(backlog));
  else print(backlogText(backlog));
  return EXIT.ok;
}

function backlogText({
  name,
  format,
  tasks: all,
  leftOut,
  notes,
  readings,
  joinedTitles,
}: NamedBacklog): string {
  const shortId = shortIdsOf(all.map(({ id }) => id));
  const width = Math.min(
    MAX_ID_WIDTH,
    all.reduce((most, { id }) => Math.max(most, shortId(id).length), 0),
  );
  const done = all.filter((task) => task.done).length;
  const held = all.filter(({ onHold }) => onHold).length;
  const section = (title: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? ["", paint("bold", title), ...lines] : [];
  const remarks = [
    ...section(
      "Left out",
      leftOut.map(
        ({ text, why, ...place }) => `  ${placeOf(place)}: ${oneLine(text, 60)} ${paint("dim", `(${why})`)}`,
      ),
    ),
    ...section(
      "Notes",
      notes.map(({ text, ...place }) => `  ${placeOf(place)}: ${text}`),
    ),
    "",
    `${format === "tracker" ? name : `${name} (${format})`}: ${count(all.length, "task")}, ${done} done, ${all.length - done - held} open${held > 0 ? `, ${held} on hold` : ""}.`,
    ...(all.some(({ stage }) => stage !== undefined)
      ? ["A task starts when the stages before its own are done."]
      : []),
    ...(all.some(({ markless }) => markless)
      ? ["A task with no checkbox or status counts as done once Lineage has committed its work."]
      : []),
    ...[describeReadings(name, readings) ?? [], joinedTitles ?? []].flat(),
  ];
  return [...all.map((task) => rowOf(task, width, shortId)), ...remarks.map((text) => fitted(text))].join(
    "\n",
  );
}

function placeOf({ file, line }: { file?: string; line: number }): string {
  return file === undefined ? `line ${line}` : `${basename(file)}:${line}`;
}

function rowOf(task: ListedTask, width: number, shortId: (id: string) => string): string {
  const { id, title, done, owners = [], dependsOn = [], priority, stage, onHold } = task;
  const state = done ? paint("green", "done") : onHold ? paint("yellow", "hold") : "open";
  const facts = [
    onHold,
    owners.length > 0 && `owner ${owners.join(", ")}`,
    !done && priority !== undefined && `priority ${priority}`,
    !done && stage !== undefined && `stage ${stage}`,
    !done && dependsOn.length > 0 && `after ${listed(dependsOn.map(shortId))}`,
  ].filter(Boolean);
  return beside(
    `${state}  ${shortId(id).padEnd(width)}  `,
    `${oneLine(title, 80)}${facts.length > 0 ? `  ${paint("dim", `(${facts.join("; ")})`)}` : ""}`,
  );
}
