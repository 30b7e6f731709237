/** The ids of a file's tasks. They are stored, so these rules must keep their results. */
import { twinHashOf } from "../core/schedule/which-task.ts";
import { unticked } from "../core/schedule/wording.ts";
import { caseless } from "../core/task.ts";
import { idFromTitle } from "../core/task-id.ts";
import type { BacklogItem } from "./format.ts";

/** Tasks that share an id are told apart by their text, so that reordering the file changes no id. */
export function idsOf(items: readonly BacklogItem[]): string[] {
  const named = items.map((item) => ({ item, stem: item.id ?? idFromTitle(item.title) }));
  const groups = new Map<string, BacklogItem[]>();
  for (const { item, stem } of named)
    if (!groups.get(caseless(stem))?.push(item)) groups.set(caseless(stem), [item]);
  const differing = new Set(
    [...groups].flatMap(([stem, group]) =>
      group.length > 1 &&
      new Set(group.map(({ title, description }) => `${title}\n${unticked(description)}`)).size > 1
        ? [stem]
        : [],
    ),
  );

  const copies = new Map<string, number>();
  const taken = new Set<string>();
  return named.map(({ item, stem }) => {
    const name = differing.has(caseless(stem)) ? `${stem}-${twinHashOf(item)}` : stem;
    let [id, copy] = [name, copies.get(name) ?? 1];
    while (taken.has(caseless(id)) || (id !== stem && groups.has(caseless(id)))) id = `${name}-${++copy}`;
    copies.set(name, copy);
    taken.add(caseless(id));
    return id;
  });
}

/** The ids that follow a file's own: after "US-009" come "US-010" and "US-011". None if they have no number. */
export function nextIds(items: readonly BacklogItem[], count: number): string[] {
  const partsOf = ({ id }: BacklogItem): RegExpExecArray | null => /^(.{0,40}?)(\d{1,9})$/.exec(id ?? "");
  const numbered = items.map(partsOf).filter((parts) => parts !== null);
  const [, prefix, digits] = numbered.at(-1) ?? [];
  if (digits === undefined) return [];
  const highest = numbered.reduce(
    (most, parts) => (parts[1] === prefix ? Math.max(most, Number(parts[2])) : most),
    0,
  );
  return Array.from(
    { length: count },
    (_, n) => `${prefix}${String(highest + n + 1).padStart(digits.length, "0")}`,
  );
}
