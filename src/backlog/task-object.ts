/** A JSON or YAML file that is one task, as each of Claude Code's task list is. */
import { itemFromRecord, titleField } from "./data/item.ts";
import { parseJsonDocument } from "./data/json.ts";
import { readMark, tickOf, untickOf } from "./data/marks.ts";
import { type DataDocument, fieldOf } from "./data/value.ts";
import { parseYamlDocument } from "./data/yaml.ts";
import { type BacklogContents, type ReadAs, type Remarks, UnreadableBacklog } from "./format.ts";
import { asWholeFile, WHOLE_FILE } from "./task-file.ts";

/** So that a long list is not parsed twice to learn that it is one. */
const MAX_UNASKED = 200_000;

/** Undefined unless the file is one of Claude Code's, or is an object with a title and `readAs` asks for one task. */
export function readTaskObject(text: string, remarks: Remarks, readAs: ReadAs): BacklogContents | undefined {
  const isAsked = readAs === WHOLE_FILE.name;
  const mayBe = isAsked || (text.length < MAX_UNASKED && text.includes('"subject"'));
  const data = mayBe ? objectIn(text) : undefined;
  if (data?.root.kind !== "table" || !titleField(data.root)) return undefined;
  const { root } = data;
  const isClaudes = ["id", "subject", "status"].every((name) => fieldOf(root, [name]));
  if (!isAsked && !(isClaudes && fieldOf(root, ["blockedby", "blocks", "activeform"]))) return undefined;

  const mark = readMark(root, remarks);
  // Claude Code drops a task whose status is any other word.
  const style = {
    key: "status",
    done: isClaudes ? "completed" : undefined,
    open: isClaudes ? "pending" : undefined,
  };
  const item = itemFromRecord(
    { value: root, headings: [], mark: mark.meaning === "deleted" ? { ...mark, meaning: "on-hold" } : mark },
    {
      tick: () => (mark.field ? [tickOf(data, root, mark, style)] : []),
      untick: () => (mark.field ? [untickOf(data, root, style)] : []),
    },
    remarks,
  );
  const format = isClaudes ? "Claude Code task" : "Task file";
  return asWholeFile(format, mark.field ? item : { ...item, markless: true }, root, readAs);
}

function objectIn(text: string): DataDocument | undefined {
  if (/^\s*\{\s*"/.test(text)) return parseJsonDocument(text);
  if (!/^(?:title|name|subject|summary):/m.test(text) || /^---/m.test(text.slice(1))) return undefined;
  try {
    return parseYamlDocument(text);
  } catch (error) {
    // It is Markdown that starts with a few labelled lines.
    if (error instanceof UnreadableBacklog) return undefined;
    throw error;
  }
}
