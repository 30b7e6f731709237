/** A backlog as it is read. It needs no repository. */
import { join, relative, resolve } from "node:path";
import { type BacklogListing, listingOf } from "../../backlog/backlog.ts";
import { isManagedByBeads } from "../../backlog/beads-folder.ts";
import { describeJoinedTitles } from "../../backlog/joined-titles.ts";
import { describeRefusedChoice } from "../../backlog/readings.ts";
import type { BacklogSource } from "../../backlog/source.ts";
import { readLocalBacklog } from "../../backlog/source-file.ts";
import { readOwnChoice } from "../../backlog/state-file.ts";
import { landedTasksOf } from "../../core/schedule/landings.ts";
import { findBacklog } from "../../setup/init/find-backlog.ts";
import { InputError } from "../../system/input-error.ts";
import type { Caller, Unversioned } from "./caller.ts";
import type { TasksResult } from "./types/results.ts";

export type NamedBacklog = BacklogListing & { name: string; joinedTitles?: string };

export async function readTasks(
  caller: Caller,
  { file, readAs }: { file?: string; readAs?: string },
): Promise<NamedBacklog> {
  if (file !== undefined) return readFileBacklog(caller.directory, file, readAs);
  return caller.embedded?.backlog
    ? readTrackerBacklog(caller.embedded.backlog)
    : readDefaultBacklog(caller, readAs);
}

/** `asked` is the user's own choice of a reading. */
function readFileBacklog(directory: string, file: string, asked: string | undefined): NamedBacklog {
  const parsed = readLocalBacklog(directory, file, asked ?? readOwnChoice(resolve(directory, file)));
  if (!parsed) throw new InputError({ cause: `There is no file ${file}.`, fix: "Check the path." });
  const listing = listingOf(parsed, file);
  const refusal = asked !== undefined && describeRefusedChoice(file, asked, listing.readings);
  if (refusal) throw new InputError(refusal);
  return { name: file, ...listing, joinedTitles: describeJoinedTitles(listing.tasks) };
}

async function readTrackerBacklog(source: BacklogSource): Promise<NamedBacklog> {
  return {
    name: source.name,
    format: "tracker",
    readings: [],
    tasks: await source.list(),
    lines: [],
    leftOut: [],
    notes: [],
  };
}

/** The backlog that the configuration names, or else the one that `init` would choose. */
async function readDefaultBacklog(
  { directory, notice, embedded }: Caller,
  readAs: string | undefined,
): Promise<NamedBacklog> {
  const { Repository } = await import("../../repo/repository.ts");
  const { openWorkspaceByHand } = await import("../../project/workspace.ts");
  const repository = await Repository.open(directory).catch((error: unknown) => {
    if (error instanceof InputError) return null;
    throw error;
  });
  const workspace = repository && (await openWorkspaceByHand(directory, notice, embedded));
  if (workspace?.backlog?.doneBy === "entry") return readTrackerBacklog(workspace.backlog);
  const root = repository?.root ?? directory;
  const file = workspace?.config.backlog ?? findBacklog(root);
  if (file === undefined)
    throw new InputError({
      cause: "No backlog is configured, and none was found here.",
      fix: 'Name one, as in `lineage tasks TODO.md`, or have one written: lineage draft "a goal"',
    });
  if (isManagedByBeads(join(root, file))) {
    // No setting names it, so only this command, which was typed, comes here.
    const { createBeadsSource } = await import("../../backlog/beads.ts");
    return readTrackerBacklog(createBeadsSource(root, file, () => true, notice));
  }
  const configured = workspace?.config.defines(["read_as"]) ? workspace.config.readAs : undefined;
  const backlog = readFileBacklog(
    directory,
    relative(directory, join(root, file)) || ".",
    readAs ?? configured,
  );
  if (!workspace?.backlog) return backlog;
  // A task that was edited keeps its id, which only the records can tell.
  const { readBacklogRecords } = await import("../../project/backlog-records.ts");
  const { readHistory } = await import("../../project/journal/journal.ts");
  const { listed, entries, journeys } = await readBacklogRecords(
    workspace,
    readHistory(workspace),
    backlog.tasks,
  );
  const logged = new Set(
    landedTasksOf(listed, entries, journeys).flatMap(({ task }) => (task.markless ? task : [])),
  );
  return { ...backlog, tasks: listed.map((task) => (logged.has(task) ? { ...task, done: true } : task)) };
}

export function tasksJson({
  name,
  format,
  tasks,
  lines,
  leftOut,
  notes,
  readings,
}: NamedBacklog): Unversioned<TasksResult> {
  const rows = tasks.map((task, index) => ({
    id: task.id,
    title: task.title,
    done: task.done,
    owner: task.owners?.[0] ?? null,
    depends_on: task.dependsOn ?? [],
    priority: task.priority ?? null,
    stage: task.stage ?? null,
    on_hold: task.onHold ?? null,
    ...(task.file && { file: task.file }),
    line: lines[index] ?? null,
    description: task.description,
  }));
  const ways = readings.map((each) => ({ name: each.name, tasks: each.tasks }));
  return { file: name, format, tasks: rows, left_out: leftOut, notes, readings: ways };
}
