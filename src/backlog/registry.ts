/** Every backlog format that Lineage reads. A new one is one file, and one line in one of these lists. */
import { fencedTasks } from "./data/fenced.ts";
import { json } from "./data/json.ts";
import { sprintStatus } from "./data/sprint-status.ts";
import { yaml } from "./data/yaml.ts";
import type { BacklogContents, BacklogFormat, ReadAs, Remarks } from "./format.ts";
import type { Dialect } from "./markdown/dialect.ts";
import { kiro, numberedPlan } from "./markdown/kiro.ts";
import { readMarkdown } from "./markdown/read.ts";
import { specKit } from "./markdown/spec-kit.ts";
import { readLikeliest } from "./rivals.ts";
import { csv } from "./rows/csv.ts";
import { taskTables } from "./rows/markdown.ts";
import { taskFile } from "./task-file.ts";
import { readTaskObject } from "./task-object.ts";

/** The first that recognises a file reads it. A file that none recognises is read as Markdown. */
const FORMATS: readonly BacklogFormat[] = [json, csv, yaml];

/** The first that finds a task in a Markdown file reads it. A file in which none does is a plain checklist. */
const MARKDOWN_DIALECTS: readonly Dialect[] = [specKit, kiro, numberedPlan];

export function readAnyFormat(text: string, remarks: Remarks, readAs: ReadAs): BacklogContents {
  const task = readTaskObject(text, remarks, readAs);
  if (task) return task;
  const format = FORMATS.find((each) => each.recognises(text));
  const readUsual = (into: Remarks): BacklogContents =>
    format ? format.read(text, into, readAs) : readMarkdown(text, MARKDOWN_DIALECTS, into, readAs);
  const rivals = [
    taskFile(text, readAs),
    sprintStatus(text) ?? fencedTasks(text),
    format ? undefined : taskTables(text),
  ].filter((rival) => rival !== undefined);
  return readLikeliest(readUsual, rivals, remarks, readAs);
}
