import type { Journey } from "../../core/journey/state.ts";
import type { EmbeddedSettings } from "../config/embedded.ts";
import { listBacklog, openWorkspace, openWorkspaceToRead, requireTask } from "../workspace.ts";
import { readHistory } from "./journal.ts";

/** The journeys of one task or of all, oldest first. It needs no configuration unless the name is unknown. */
export async function readJourneys(
  directory: string,
  name: string | undefined,
  embedded?: EmbeddedSettings,
): Promise<{ records: string; journeys: Journey[] }> {
  // Opening the workspace learns its secrets, which may be newer than the journal that quotes them.
  const { records } = (await openWorkspaceToRead(directory, () => {}, embedded)).repository;
  const { journeys } = readHistory(records);
  if (name === undefined) return { records, journeys };
  const begun = journeys.some(({ task }) => task.id === name);
  const listed = begun ? [] : await listBacklog(await openWorkspace(directory, () => {}, embedded));
  const { id } = requireTask([...listed.map((task) => ({ task })), ...journeys], name).task;
  return { records, journeys: journeys.filter(({ task }) => task.id === id) };
}
