/** What is particular to Beads: lines that are not issues, issues that are not work, and new issues. */
import { shortHash } from "../../core/hash.ts";
import { type BacklogItem, linesAtEnd, type Splice, type TaskAddition } from "../format.ts";
import { edgesOf } from "./edges.ts";
import { type DataValue, fieldOf, textAt } from "./value.ts";

/** The types and flags of what Beads does not offer as ready work. */
const NOT_WORK_TYPES = new Set(["message", "gate", "molecule", "merge-request", "agent", "role", "rig"]);
const NOT_WORK_FLAGS = { istemplate: "template", ephemeral: "ephemeral", pinned: "pinned" };

export function isBeads(record: DataValue): boolean {
  return fieldOf(record, ["issuetype"]) !== undefined || edgesOf(record).some(({ isExported }) => isExported);
}

/** Why a line is no task, if it is not. */
export function whyNotAnIssue(record: DataValue): string | undefined {
  const kind = record.kind === "table" ? record.fields.find(({ key }) => key === "_type") : undefined;
  const name = kind?.value.kind === "scalar" ? kind.value.text : "issue";
  if (name !== "issue") return `it is a ${name}, not an issue`;
  return !fieldOf(record, ["title"]) && fieldOf(record, ["schema"]) ? "it is the file's header" : undefined;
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
