/**
 * BMAD's sprint-status.yaml, in which `development_status` gives a status to each epic, story and retrospective.
 * The stories are the tasks. Their text is in other files, which the description points at.
 */
import { oneLine, paragraphs } from "../../core/text.ts";
import type { BacklogContents, BacklogItem, Remarks } from "../format.ts";
import { type Rival, tryReading } from "../rivals.ts";
import { normalizeWord, statusMeaningOf } from "../vocabulary.ts";
import { renderDetails } from "./item.ts";
import { STATUS } from "./keys.ts";
import { type MarkStyle, readMark, tickOf, untickOf } from "./marks.ts";
import { type DataDocument, type DataField, type DataTable, endOfLine, fieldOf, textAt } from "./value.ts";
import { parseYamlDocument, sprintStatusIn } from "./yaml.ts";

const EPIC = /^epic[-_ \d]/i;
const RETROSPECTIVE = /^(?:[a-z]+-)?[\w.]+(?:-\d+)?-retro(?:spective)?$/i;
/** "1-2-add-tax", and as people vary it: "1-2a-", "2.5-1-", "15-R1-" and "story-1-2". */
const STORY = /^(?:story-)?((\d{1,4}(?:\.\d{1,4})?[a-z]?)[-.][a-z]?\d{1,4}[a-z]?(?:[-.]\d{1,2})?)(?:[-_]|$)/i;
/** BMAD takes a story that was begun, then one that is ready, and only then one that has no file yet. */
const RANKS = new Map(Object.entries({ drafted: 1, readyfordev: 1, backlog: 2 }));
const STYLE: MarkStyle = { key: "status", done: "done", open: "backlog" };

/** Undefined for a file that is no sprint status. The plain YAML reading is preferred if it finds the same stories. */
export function sprintStatus(text: string): Rival | undefined {
  const offset = sprintStatusIn(text);
  if (offset === undefined) return undefined;
  const idsOf = ({ items }: BacklogContents): string => items.map(({ id }) => id).join("\n");
  const read = (remarks: Remarks): BacklogContents => readStories(text, offset, remarks);
  return {
    reading: { name: "stories", tasks: "each story" },
    standing: (usual) =>
      usual.items.length > 0 && idsOf(usual) === idsOf(tryReading(read)) ? "unlikely" : "likelier",
    read,
  };
}

function readStories(text: string, offset: number, remarks: Remarks): BacklogContents {
  // The rest is seldom needed, and often is not valid YAML, as in `story_location: {project-root}/docs`.
  const start = endOfLine(text, offset);
  const length = text.slice(start).search(/[\r\n][^\s#]/);
  const data = parseYamlDocument(text, start, length < 0 ? text.length : start + length);
  const entries = data.root.kind === "table" ? data.root.fields.flatMap(withStoriesInside) : [];
  const latest = new Map(entries.map((entry) => [entry.key, entry]));
  const isNumbered = entries.some(({ key }) => STORY.test(key));
  const folder = storyFolderIn(text);

  const items = entries.flatMap((entry) => {
    const why =
      latest.get(entry.key) === entry ? whyNoStory(entry.key, isNumbered) : "it is written again below";
    if (why) remarks.leftOut.push({ offset: entry.start, text: entry.key, why });
    if (why) return [];
    const item = itemFromStory(data, entry, folder, remarks);
    const epic = latest.get(`epic-${STORY.exec(entry.key)?.[2]}`);
    const status = epic ? textAt(recordOf(epic), ...STATUS) : "";
    // An epic in review may well have a story still to do.
    if (statusMeaningOf(status) === "on-hold" && !/review/i.test(status))
      item.onHold ??= `in an epic that is ${status}`;
    return { item, rank: RANKS.get(normalizeWord(textAt(recordOf(entry), ...STATUS))) ?? 0 };
  });
  for (const [index, { item }] of items.toSorted((a, b) => a.rank - b.rank).entries()) item.stage = index + 1;
  return {
    format: "BMAD sprint status",
    items: items.map(({ item }) => item),
    append: () => null,
  };
}

/** Some files nest an epic's stories under it, or under its `stories`. */
function withStoriesInside(entry: DataField): DataField[] {
  const inside = fieldOf(entry.value, ["stories"])?.value ?? entry.value;
  if (!EPIC.test(entry.key) || inside.kind !== "table") return [entry];
  return [entry, ...inside.fields.filter(({ key }) => inside !== entry.value || STORY.test(key))];
}

function whyNoStory(key: string, isNumbered: boolean): string | undefined {
  if (RETROSPECTIVE.test(key)) return "it is a retrospective";
  if (EPIC.test(key)) return "it is an epic, and its stories are the tasks";
  return isNumbered && !STORY.test(key) ? "it is not a story's key, such as 1-2-add-tax" : undefined;
}

/** The entry as a record with a status, whether it is written as one or as a word. */
function recordOf({ start, value }: DataField): DataTable {
  if (value.kind === "table") return value;
  const fields = [{ key: "status", name: "status", start, value }];
  return { kind: "table", start, end: value.end, fields, block: true };
}

/** Undefined where it is not given, or is a placeholder or a path on somebody's own machine. */
function storyFolderIn(text: string): string | undefined {
  const written = /^story_location:[ \t]*["']?([^"'#\r\n]{1,300})/m.exec(text)?.[1] ?? "";
  const folder = written.trim().replace(/^\{project-root\}\/|\/$/g, "");
  return /^$|^[/~]|[{:\\]/.test(folder) ? undefined : folder;
}

function itemFromStory(
  data: DataDocument,
  entry: DataField,
  folder: string | undefined,
  remarks: Remarks,
): BacklogItem {
  const { key, start, value } = entry;
  const record = recordOf(entry);
  const mark = readMark(record, remarks);
  const [lead = "", digits] = STORY.exec(key) ?? [];
  const name = digits ? `Story ${digits.replaceAll("-", ".")}` : "Story";
  const words = key.slice(lead.length).replace(/[-_]+/g, " ");
  const title = fieldOf(record, ["title", "name"]);
  const file = folder ? `\`${folder}/${key}.md\`` : `\`${key}.md\`, near sprint-status.yaml`;
  const comment = /^\s+#(.*)/.exec(data.text.slice(value.end, endOfLine(data.text, value.end)))?.[1];
  return {
    offset: start,
    id: key,
    title:
      oneLine(textAt(record, "title", "name") || words.replace(/^./, (first) => first.toUpperCase())) || name,
    description: paragraphs(
      `${name} of a BMAD plan. Its story file is ${file}: read it first. If it has not been written, find the story and its acceptance criteria in the plan's epics (\`epics.md\` or \`epic-*.md\`).`,
      renderDetails(record, [title]),
    ),
    background: comment && `Noted beside its status: ${oneLine(comment, 600)}`,
    done: mark.meaning === "done",
    onHold: mark.meaning === "open" ? undefined : mark.word,
    dependencies: [],
    tick: () => [tickOf(data, record, mark, STYLE)],
    untick: () => [untickOf(data, record, STYLE)],
  };
}
