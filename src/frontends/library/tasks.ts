/** A backlog as it is read. It needs no repository. */
import { join, relative, resolve } from "node:path";
import { type BacklogListing, readBacklog } from "../../backlog/backlog.ts";
import { isManagedByBeads } from "../../backlog/beads-folder.ts";
import type { BacklogSource } from "../../backlog/source.ts";
import { findBacklog } from "../../setup/init/find-backlog.ts";
import { InputError } from "../../system/input-error.ts";
import { readBytes } from "../../system/text-file.ts";
import type { Caller, Unversioned } from "./caller.ts";
import type { TasksResult } from "./types/results.ts";

export type NamedBacklog = BacklogListing & { name: string };

export async function readTasks(
  caller: Caller,
  file: string | undefined,
  readAs?: string,
): Promise<NamedBacklog> {
  if (file !== undefined) return readFileBacklog(caller.directory, file, readAs);
  return caller.embedded?.backlog ? readTrackerBacklog(caller.embedded.backlog) : readDefaultBacklog(caller);
}

function readFileBacklog(directory: string, file: string, readAs: string | undefined): NamedBacklog {
  const bytes = readBytes(resolve(directory, file), file);
  if (bytes) return { name: file, ...readBacklog(bytes, file, readAs) };
  throw new InputError({ cause: `There is no file ${file}.`, fix: "Check the path." });
}

async function readTrackerBacklog(source: BacklogSource): Promise<NamedBacklog> {
  return {
    name: source.name,
    format: "tracker",
    tasks: await source.list(),
    lines: [],
    leftOut: [],
    notes: [],
  };
}

/** The backlog that the configuration names, or else the one that `init` would choose. */
async function readDefaultBacklog({ directory, notice, embedded }: Caller): Promise<NamedBacklog> {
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
  const backlog = readFileBacklog(directory, relative(directory, join(root, file)), workspace?.config.readAs);
  if (!workspace?.backlog) return backlog;
  // A task that was edited keeps its id, which only the records can tell.
  const { readBacklogRecords } = await import("../../project/backlog-records.ts");
  const { readHistory } = await import("../../project/journal/journal.ts");
  const { listed } = await readBacklogRecords(workspace, readHistory(workspace), backlog.tasks);
  return { ...backlog, tasks: listed };
}

export function tasksJson({
  name,
  format,
  tasks,
  lines,
  leftOut,
  notes,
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
    line: lines[index] ?? null,
    description: task.description,
  }));
  return { file: name, format, tasks: rows, left_out: leftOut, notes };
}
