/** Reads journeys with all their visits, for `tree` and `logs`. */
import { ofTask } from "../../core/identity.ts";
import type { Journey } from "../../core/journey/state.ts";
import { readBacklogRecords } from "../backlog-records.ts";
import type { EmbeddedSettings } from "../config/embedded.ts";
import { listBacklog, openWorkspace, openWorkspaceToRead, requireTask } from "../workspace.ts";
import { readHistory, readWholeJourneys } from "./journal.ts";

interface JourneysRequest {
  directory: string;
  embedded?: EmbeddedSettings;
  /** It is told of the journal's damaged lines. */
  notice: (text: string) => void;
}

/**
 * The journeys of one task, oldest first. With no name they are every task's, or with `orLatest` those of the task that
 * moved last. It needs no configuration unless the name is unknown, or is an id in several backlogs.
 */
export async function readJourneys(
  { directory, embedded, notice }: JourneysRequest,
  name: string | undefined,
  { orLatest = false } = {},
): Promise<{ records: string; journeys: Journey[] }> {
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
    return { records, journeys: latest ? readWholeJourneys(reader, latest.task.id) : [] };
  }
  const begun = history.journeys.filter(({ task }) => task.id === name);
  if (begun.length > 0 && new Set(begun.flatMap(({ task }) => task.backlog?.id ?? [])).size <= 1)
    return { records, journeys: readWholeJourneys(reader, name) };
  const workspace = await openWorkspace(directory, () => {}, embedded);
  const { listed } = await readBacklogRecords(workspace, history, await listBacklog(workspace));
  const { task } = requireTask([...history.journeys, ...listed.map((each) => ({ task: each }))], name);
  return { records, journeys: ofTask(readWholeJourneys(reader, task.id), task) };
}
