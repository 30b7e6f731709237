/** Reads what needs a person, and dismisses items of it. */
import { type Need, type NeedSources, needsOf } from "../core/needs-you.ts";
import { InputError } from "../system/input-error.ts";
import { mask } from "../system/secrets/mask.ts";
import { readLogTip } from "./backlog-records.ts";
import { readDismissed, saveDismissed } from "./journal/dismissed.ts";
import { requireTask, type Workspace } from "./workspace.ts";

export async function readNeeds(
  { repository, config, log }: Workspace,
  known: Omit<NeedSources, "entries" | "dismissed">,
): Promise<Need[]> {
  const tip = await readLogTip({ repository, config });
  const logged = await log.abridged.readAll(tip);
  const entries = [...logged, ...(await log.abridged.readProposed(tip, logged))];
  return mask(needsOf({ ...known, entries, dismissed: readDismissed(repository.records) }));
}

/**
 * Each name is an item's id, or a task, which stands for all its items. Returns the items. Throws an InputError, with
 * nothing dismissed, for a name that is neither.
 */
export function dismissNeeds(
  { repository }: Pick<Workspace, "repository">,
  { needs, statuses }: { needs: readonly Need[] } & Pick<NeedSources, "statuses">,
  names: readonly string[] | "all",
): Need[] {
  const listed = new Set(statuses.map(({ task }) => task.id));
  const unlisted = needs.flatMap(({ task: id }) =>
    id === null || listed.has(id) ? [] : { task: { id, title: id } },
  );
  const named = (name: string): Need[] => {
    const item = needs.find(({ id }) => id === name);
    if (item) return [item];
    if (/^[\da-f]{8}$/.test(name) && !listed.has(name))
      throw new InputError({
        cause: `There is no item ${name}.`,
        fix: "`lineage status` lists what is left.",
      });
    const { id } = requireTask<{ task: { id: string; title: string } }>(
      [...unlisted, ...statuses],
      name,
    ).task;
    return needs.filter(({ task }) => task === id);
  };
  const chosen = [...new Set(names === "all" ? needs : names.flatMap(named))];
  saveDismissed(repository.records, chosen);
  return chosen;
}
