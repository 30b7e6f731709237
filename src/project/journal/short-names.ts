/** Shortens ids for the commands that know only the tasks that they show. */
import { isLongId, shortIdsOf } from "../../core/short-ids.ts";
import { InputError } from "../../system/input-error.ts";
import type { EmbeddedSettings } from "../config/embedded.ts";
import { listBacklog, openWorkspaceToRead } from "../workspace.ts";
import { readHistory } from "./journal.ts";

/** A short id must name no other task in the journal or the backlog. It reads those only if one of `ids` is long. */
export async function readShortIds(
  { directory, embedded }: { directory: string; embedded?: EmbeddedSettings },
  ids: readonly string[],
): Promise<(id: string) => string> {
  if (!ids.some(isLongId)) return (id) => id;
  const workspace = await openWorkspaceToRead(directory, () => {}, embedded);
  // A tracker is not asked, since that takes the network.
  const listing = workspace.backlog?.doneBy === "tick" ? listBacklog(workspace) : Promise.resolve([]);
  const listed = await listing.catch((error: unknown) => {
    if (error instanceof InputError) return [];
    throw error;
  });
  const begun = readHistory(workspace).journeys.map(({ task }) => task);
  return shortIdsOf([...listed, ...begun].map(({ id }) => id));
}
