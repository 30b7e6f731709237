import type { Journey } from "../../core/journey/state.ts";
import { learnSecrets } from "../../repo/own-secrets.ts";
import { Repository } from "../../repo/repository.ts";
import { InputError } from "../../system/input-error.ts";
import type { EmbeddedSettings } from "../config/embedded.ts";
import { listBacklog, openWorkspace, openWorkspaceByHand, requireTask } from "../workspace.ts";
import { readHistory } from "./journal.ts";

/** The journeys of one task or of all, oldest first. It needs no configuration unless the name is unknown. */
export async function readJourneys(
  directory: string,
  name: string | undefined,
  embedded?: EmbeddedSettings,
): Promise<{ records: string; journeys: Journey[] }> {
  const { records, root, git } = await Repository.open(directory);
  // Opening the workspace learns its secrets, which may be newer than the journal that quotes them.
  await openWorkspaceByHand(directory, () => {}, embedded).catch((fault: unknown) => {
    if (!(fault instanceof InputError)) throw fault;
    return learnSecrets(root, [], git);
  });
  const { journeys } = readHistory(records);
  if (name === undefined) return { records, journeys };
  const begun = journeys.some(({ task }) => task.id === name);
  const listed = begun ? [] : await listBacklog(await openWorkspace(directory, () => {}, embedded));
  const { id } = requireTask([...listed.map((task) => ({ task })), ...journeys], name).task;
  return { records, journeys: journeys.filter(({ task }) => task.id === id) };
}
