import { ofTask } from "../../core/identity.ts";
import type { Journey } from "../../core/journey/state.ts";
import { readBacklogRecords } from "../backlog-records.ts";
import type { EmbeddedSettings } from "../config/embedded.ts";
import { listBacklog, openWorkspace, openWorkspaceToRead, requireTask } from "../workspace.ts";
import { readHistory } from "./journal.ts";

/**
 * The journeys of one task or of all, oldest first. It needs no configuration unless the name is unknown, or is an id
 * in several backlogs.
 */
export async function readJourneys(
  directory: string,
  name: string | undefined,
  embedded?: EmbeddedSettings,
): Promise<{ records: string; journeys: Journey[] }> {
  // Opening the workspace learns its secrets, which may be newer than the journal that quotes them.
  const { records } = (await openWorkspaceToRead(directory, () => {}, embedded)).repository;
  const history = readHistory(records);
  const { journeys } = history;
  if (name === undefined) return { records, journeys };
  const begun = journeys.filter(({ task }) => task.id === name);
  if (begun.length > 0 && new Set(begun.flatMap(({ task }) => task.backlog?.id ?? [])).size <= 1)
    return { records, journeys: begun };
  const workspace = await openWorkspace(directory, () => {}, embedded);
  const { listed } = await readBacklogRecords(workspace, history, await listBacklog(workspace));
  const { task } = requireTask([...journeys, ...listed.map((each) => ({ task: each }))], name);
  return { records, journeys: ofTask(journeys, task) };
}
