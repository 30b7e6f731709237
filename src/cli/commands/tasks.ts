import { join, relative } from "node:path";
import { type Backlog, readBacklog } from "../../backlog/backlog.ts";
import type { ListedTask } from "../../core/status.ts";
import { count, listed, oneLine } from "../../core/text.ts";
import { findBacklog } from "../../init/find-backlog.ts";
import { InputError } from "../../input/input-error.ts";
import { readBytes } from "../../input/text-file.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { paint, print, printJson, warn } from "../terminal.ts";

type Named = Backlog & { name: string };

const MAX_ID_WIDTH = 28;

export async function tasks(file: string | undefined, { json }: { json?: boolean }): Promise<ExitCode> {
  const backlog = file === undefined ? await usualBacklog() : fromFile(file);
  if (json) printJson(backlogJson(backlog));
  else print(backlogText(backlog));
  return EXIT.ok;
}

function fromFile(file: string): Named {
  const bytes = readBytes(file, file);
  if (bytes) return { name: file, ...readBacklog(bytes, file) };
  throw new InputError({ cause: `There is no file ${file}.`, fix: "Check the path." });
}

/** The one that lineage.yaml names, or else the one that `init` would choose. */
async function usualBacklog(): Promise<Named> {
  const { Repository } = await import("../../repo/repository.ts");
  const { openWorkspaceByHand: openCheckout } = await import("../../runner/workspace.ts");
  const here = process.cwd();
  const repository = await Repository.open(here).catch((error: unknown) => {
    if (error instanceof InputError) return null;
    throw error;
  });
  const workspace = repository && (await openCheckout(here, warn));
  const source = workspace?.backlog;
  if (source?.doneBy === "entry")
    return {
      name: source.name,
      format: "tracker",
      tasks: await source.list(),
      lines: [],
      leftOut: [],
      notes: [],
    };
  const root = repository?.root ?? here;
  const file = workspace?.config.backlog ?? findBacklog(root);
  if (file !== undefined) return fromFile(relative(here, join(root, file)));
  throw new InputError({
    cause: "No backlog is configured, and none was found here.",
    fix: 'Name one, as in `lineage tasks TODO.md`, or have one written: lineage draft "a goal"',
  });
}

function backlogJson({ name, format, tasks: all, lines, leftOut, notes }: Named): object {
  const rows = all.map((task, index) => ({
    id: task.id,
    title: task.title,
    done: task.done,
    owner: task.owners?.[0] ?? null,
    depends_on: task.dependsOn ?? [],
    priority: task.priority ?? null,
    stage: task.stage ?? null,
    on_hold: task.onHold ?? null,
    line: lines[index] ?? null,
    description: task.description,
  }));
  return { file: name, format, tasks: rows, left_out: leftOut, notes };
}

function backlogText({ name, format, tasks: all, leftOut, notes }: Named): string {
  const width = Math.min(
    MAX_ID_WIDTH,
    all.reduce((most, { id }) => Math.max(most, id.length), 0),
  );
  const done = all.filter((task) => task.done).length;
  const held = all.filter(({ onHold }) => onHold).length;
  const section = (title: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? ["", paint("bold", title), ...lines] : [];
  return [
    ...all.map((task) => rowOf(task, width)),
    ...section(
      "Left out",
      leftOut.map(
        ({ line, text, why }) => `  line ${line}: ${oneLine(text, 60)} ${paint("dim", `(${why})`)}`,
      ),
    ),
    ...section(
      "Notes",
      notes.map(({ line, text }) => `  line ${line}: ${text}`),
    ),
    "",
    `${name} (${format}): ${count(all.length, "task")}, ${done} done, ${all.length - done - held} open${held > 0 ? `, ${held} on hold` : ""}.`,
    ...(all.some(({ stage }) => stage !== undefined)
      ? ["A task starts when the stages before its own are done."]
      : []),
  ].join("\n");
}

function rowOf(task: ListedTask, width: number): string {
  const { id, title, done, owners = [], dependsOn = [], priority, stage, onHold } = task;
  const state = done ? paint("green", "done") : onHold ? paint("yellow", "hold") : "open";
  const facts = [
    onHold,
    owners.length > 0 && `owner ${owners.join(", ")}`,
    !done && priority !== undefined && `priority ${priority}`,
    !done && stage !== undefined && `stage ${stage}`,
    !done && dependsOn.length > 0 && `after ${listed(dependsOn)}`,
  ].filter(Boolean);
  return `${state}  ${id.padEnd(width)}  ${oneLine(title, 80)}${facts.length > 0 ? `  ${paint("dim", `(${facts.join("; ")})`)}` : ""}`;
}
