/** Dependencies that say what kind they are, as Beads and the trackers modelled on it write them. */
import { paragraphs } from "../../core/text.ts";
import type { BacklogItem, NamedDependency } from "../format.ts";
import { normalizeWord } from "../vocabulary.ts";
import { DEPENDENCIES, ID } from "./keys.ts";
import { type DataValue, fieldOf, itemsOf, textAt } from "./value.ts";

/** Beads lets people invent types, and none but these holds anything up. */
const BLOCKING_IN_BEADS = /^(?:|blocks|waitsfor|conditionalblocks)$/;
/** Elsewhere a `type` may be "hard" or "feature", so an edge blocks unless it is one of these. */
const NEVER_BLOCKING =
  /^(?:relate[ds](?:to)?|seealso|discoveredfrom|duplicates?|supersedes|repliesto|tracks|causedby|parentchild)$/;

interface TypedEdge {
  need: NamedDependency;
  blocks: boolean;
  isToParent: boolean;
  /** It has a `depends_on_id`, as in Beads' export. `bd show` gives the other issue itself, with its `id`. */
  isExported: boolean;
}

export function edgesOf(record: DataValue): TypedEdge[] {
  const written = DEPENDENCIES.flatMap((key) => itemsOf(fieldOf(record, [key])?.value));
  return written.flatMap((edge) => {
    const name = textAt(edge, "dependsonid", ...ID);
    const type = normalizeWord(textAt(edge, "dependencytype", "deptype", "type"));
    const isExported = textAt(edge, "dependsonid") !== "";
    if (!name || !(type || isExported)) return [];
    const isBeads = isExported || fieldOf(edge, ["issuetype"]) !== undefined;
    return {
      need: { name, offset: edge.start, kind: name.startsWith("external:") ? "prose" : "stated" },
      blocks: isBeads ? BLOCKING_IN_BEADS.test(type) : !NEVER_BLOCKING.test(type),
      isToParent: type === "parentchild",
      isExported,
    };
  });
}

/**
 * Gives the items their typed dependencies. As in Beads, a child is held up by whatever blocks its parent, and an
 * epic comes after its children. A parent's text is part of a child's wording only in Beads' export, since
 * elsewhere an earlier release left it out.
 */
export function linkEdges(records: ReadonlyMap<BacklogItem, DataValue>, isBeads: boolean): void {
  const byId = new Map([...records.keys()].map((item) => [item.id, item]));
  const edges = new Map([...records].map(([item, record]) => [item, edgesOf(record)]));
  const blockersOf = (item: BacklogItem): NamedDependency[] =>
    edges.get(item)?.flatMap(({ need, blocks }) => (blocks ? need : [])) ?? [];
  const upwards = new Map([...edges].map(([item, own]) => [item, own.find(({ isToParent }) => isToParent)]));
  const parentOf = (item: BacklogItem): BacklogItem | undefined => {
    const edge = upwards.get(item);
    return edge && byId.get(edge.need.name);
  };

  for (const [item, own] of edges) {
    const typed = new Set(own.map(({ need }) => need.offset));
    item.dependencies = [
      ...item.dependencies.filter(({ offset }) => !typed.has(offset)),
      ...blockersOf(item),
    ];
    const parent = parentOf(item);
    if (!parent) continue;
    const place = isBeads && upwards.get(item)?.isExported ? "context" : "background";
    item[place] = paragraphs(`Listed under: ${parent.title}`, parent.description);
    if (item.done || parent.done || item.id === undefined) continue;
    const inferred = { offset: item.offset, kind: "inferred" } as const;
    parent.dependencies.push({ ...inferred, name: item.id });
    // A parent may be blocked by its own children, and they are not thereby blocked by each other.
    const outside = blockersOf(parent).filter(({ name }) => {
      const blocker = byId.get(name);
      return blocker && parentOf(blocker) !== parent;
    });
    item.dependencies.push(...outside.map(({ name }) => ({ ...inferred, name })));
  }
}
