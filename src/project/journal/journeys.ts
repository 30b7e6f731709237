/** Reads journeys with all their visits, for `tree` and `logs`. */
import { ofTask } from "../../core/identity.ts";
import { dueActions, type Journey } from "../../core/journey/state.ts";
import { readBacklogRecords } from "../backlog-records.ts";
import type { EmbeddedSettings } from "../config/embedded.ts";
import { listBacklog, openWorkspace, openWorkspaceToRead, requireTask } from "../workspace.ts";
import { JournalFold } from "./fold.ts";
import { readHistory, readWholeJourneys } from "./journal.ts";
import { journalFile, readWrites } from "./lines.ts";

interface JourneysRequest {
  directory: string;
  embedded?: EmbeddedSettings;
  /** It is told of the journal's damaged lines. */
  notice: (text: string) => void;
}

/**
 * The journeys of one task, oldest first. With no name they are every task's, or with `orLatest` those of the task that
 * moved last. `id` is that task's. It needs no configuration if the name is the whole id of a task in one backlog.
 */
export async function readJourneys(
  { directory, embedded, notice }: JourneysRequest,
  name: string | undefined,
  { orLatest = false } = {},
): Promise<{ records: string; journeys: Journey[]; id?: string }> {
  // Opening the workspace learns its secrets, which may be newer than the journal that quotes them.
  const { repository } = await openWorkspaceToRead(directory, () => {}, embedded);
  const { records } = repository;
  const told = new Set<string>();
  const noticeOnce = (text: string): void => {
    if (!told.has(text)) notice(text);
    told.add(text);
  };
  const reader = { repository, notice: noticeOnce };
  if (name === undefined && !orLatest) return { records, journeys: readWholeJourneys(reader) };

  const history = readHistory(reader);
  if (name === undefined) {
    const latest = history.journeys.toSorted((a, b) => a.now.localeCompare(b.now)).at(-1);
    return {
      records,
      journeys: latest ? readWholeJourneys(reader, latest.task.id) : [],
      id: latest?.task.id,
    };
  }
  const begun = history.journeys.filter(({ task }) => task.id === name);
  if (begun.length > 0 && new Set(begun.flatMap(({ task }) => task.backlog?.id ?? [])).size <= 1)
    return { records, journeys: readWholeJourneys(reader, name), id: name };
  const workspace = await openWorkspace(directory, () => {}, embedded);
  const { listed } = await readBacklogRecords(workspace, history, await listBacklog(workspace));
  const { task } = requireTask([...history.journeys, ...listed.map((each) => ({ task: each }))], name);
  return { records, journeys: ofTask(readWholeJourneys(reader, task.id), task), id: task.id };
}

/**
 * Returns a function that gives a task's journey as it is now: `known`, or else the next that begins. Each call reads only
 * what the journal has gained.
 */
export function followJourney(
  records: string,
  task: string,
  known: Journey | undefined,
): () => Journey | undefined {
  const fold = JournalFold.readTask(records, task);
  let id = known?.id;
  // The others that have stopped are earlier journeys, or other backlogs' tasks.
  const stopped = new Set(fold.history.whole.flatMap((each) => (dueActions(each).length > 0 ? [] : each.id)));
  return () => {
    for (const writes of readWrites(journalFile(records), fold.bytes)) fold.take(writes, task);
    const { whole } = fold.history;
    id ??= whole.findLast((each) => !stopped.has(each.id))?.id;
    return whole.find((each) => each.id === id);
  };
}
