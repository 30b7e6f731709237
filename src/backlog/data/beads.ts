/** What is particular to Beads: typed dependencies, epics, and lines that are not issues. */
import { shortHash } from "../../core/hash.ts";
import { paragraphs } from "../../core/text.ts";
import {
  type BacklogItem,
  linesAtEnd,
  type NamedDependency,
  type Splice,
  type TaskAddition,
} from "../format.ts";
import { normalizeWord } from "../vocabulary.ts";
import { type DataValue, fieldOf, itemsOf, textAt } from "./value.ts";

/** Beads' other edges, such as "related" and "discovered-from", hold nothing up. */
const BLOCKING = new Set(["", "blocks", "waitsfor", "conditionalblocks"]);
/** The types and flags of what Beads does not offer as ready work. */
const NOT_WORK_TYPES = new Set(["message", "gate", "molecule", "merge-request", "agent", "role", "rig"]);
const NOT_WORK_FLAGS = { istemplate: "template", ephemeral: "ephemeral", pinned: "pinned" };

export function isBeads(record: DataValue): boolean {
  return fieldOf(record, ["issuetype"]) !== undefined || edgesOf(record).length > 0;
}

/** Why a line is no task, if it is not. */
export function whyNotAnIssue(record: DataValue): string | undefined {
  const kind = record.kind === "table" ? record.fields.find(({ key }) => key === "_type") : undefined;
  const name = kind?.value.kind === "scalar" ? kind.value.text : "issue";
  if (name !== "issue") return `it is a ${name}, not an issue`;
  return !fieldOf(record, ["title"]) && fieldOf(record, ["schema"]) ? "it is the file's header" : undefined;
}

function edgesOf(record: DataValue): (NamedDependency & { type: string })[] {
  return itemsOf(fieldOf(record, ["dependencies"])?.value).flatMap((edge) => {
    const name = textAt(edge, "dependsonid");
    const kind = name.startsWith("external:") ? "prose" : "stated";
    return name ? [{ name, offset: edge.start, kind, type: normalizeWord(textAt(edge, "type")) }] : [];
  });
}

/**
 * Puts on hold what Beads would not offer as ready work. It stays in the list, since an open gate still blocks
 * other tasks.
 */
export function holdUnready(records: ReadonlyMap<BacklogItem, DataValue>, now: number): void {
  for (const [item, record] of records) {
    const [type, until] = [textAt(record, "issuetype"), textAt(record, "deferuntil")];
    item.onHold ??= Object.entries(NOT_WORK_FLAGS).find(([key]) => textAt(record, key) === "true")?.[1];
    if (NOT_WORK_TYPES.has(type)) item.onHold ??= type;
    if (Date.parse(until) > now) item.onHold ??= `deferred until ${until.slice(0, 10)}`;
  }
}

/**
 * Adds Beads' dependencies to the items. As in Beads, a child is held up by whatever blocks its parent, and an
 * epic comes after its children.
 */
export function linkIssues(records: ReadonlyMap<BacklogItem, DataValue>, deleted: ReadonlySet<string>): void {
  const byId = new Map([...records.keys()].map((item) => [item.id, item]));
  const edges = new Map(
    [...records].map(([item, record]) => [item, edgesOf(record).filter(({ name }) => !deleted.has(name))]),
  );
  const blockersOf = (item: BacklogItem): NamedDependency[] =>
    edges.get(item)?.filter(({ type }) => BLOCKING.has(type)) ?? [];
  const parentOf = (item: BacklogItem): BacklogItem | undefined => {
    const edge = edges.get(item)?.find(({ type }) => type === "parentchild");
    return edge && byId.get(edge.name);
  };

  for (const item of records.keys()) {
    item.dependencies.push(...blockersOf(item));
    const parent = parentOf(item);
    if (!parent) continue;
    item.context = paragraphs(`Listed under: ${parent.title}`, parent.description);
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

export function appendIssues(
  text: string,
  items: readonly BacklogItem[],
  { newTasks, at }: TaskAddition,
): Splice {
  const prefix = items.at(-1)?.id?.replace(/-[^-]*$/, "") ?? "bd";
  const ids = newTasks.map(({ title }) => `${prefix}-${shortHash(title + at)}`);
  const issues = newTasks.map(({ title, description, steps, after }, index) => ({
    id: ids[index],
    title,
    description,
    acceptance_criteria: steps.map((step) => `- ${step}`).join("\n"),
    status: "open",
    priority: 2,
    issue_type: "task",
    created_at: at,
    updated_at: at,
    dependencies: after.map((each) => ({
      issue_id: ids[index],
      depends_on_id: ids[each],
      type: "blocks",
      created_at: at,
    })),
  }));
  return linesAtEnd(
    text,
    issues.map((issue) => JSON.stringify(issue)),
  );
}
