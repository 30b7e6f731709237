/** All that a JSON or YAML task says, as Markdown for a prompt. */
import { paragraphs } from "../../core/text.ts";
import { FLAGS, ID, OWNERS, STATUS, TITLE } from "./keys.ts";
import { type Field, fieldOf, hasText, type Table, textOf, type Value } from "./value.ts";

/** These say who does a task and when. A change to one is no change to the work, so no session is told of it. */
const SCHEDULING = new Set([...FLAGS, ...STATUS, ...OWNERS, "id", "priority", "parallelgroup"]);
const BOOKKEEPING =
  /^(?:(?:created|updated|started|closed|completed|compacted)(?:at|by)?|(?:dependency|dependent|comment)count|contenthash|sourcerepo|compactionlevel|originalsize)$/;

/** `shown` are the fields that the task has already, as its title and dependencies. */
export function detailsOf(table: Table, shown: readonly (Field | undefined)[]): string {
  const fields = table.fields.filter(
    (field) =>
      !shown.includes(field) &&
      !SCHEDULING.has(field.name) &&
      !BOOKKEEPING.test(field.name) &&
      field.key !== "_type",
  );
  const description = fields.find((field) => field.name === "description" && hasText(field));
  const rest = fields.filter((field) => field !== description).map((field) => labelled(field));
  return paragraphs(textOf(description?.value), ...rest).replace(/\r\n?/g, "\n");
}

function labelled({ key, value }: Field): string {
  const text = rendered(value);
  if (text === "") return "";
  return value.kind === "scalar" && !text.includes("\n") ? `${key}: ${text}` : `${key}:\n${text}`;
}

function bullets(texts: readonly string[]): string {
  return texts
    .filter(Boolean)
    .map((text) => `- ${text.replace(/\n(?=.)/g, "\n  ")}`)
    .join("\n");
}

function rendered(value: Value): string {
  if (value.kind === "scalar") return textOf(value);
  if (value.kind === "table") return bullets(value.fields.map(labelled));
  return bullets(value.items.map((item) => (item.kind === "table" ? subItem(item) : rendered(item))));
}

/** "2. Add the form (pending)", with the rest beneath. */
function subItem(table: Table): string {
  const [id, title, status] = [ID, TITLE, STATUS].map((names) => fieldOf(table, names, hasText));
  const rest = table.fields.filter((field) => !BOOKKEEPING.test(field.name));
  if (!title) return rest.map(labelled).filter(Boolean).join("\n");
  const head = `${id ? `${textOf(id.value)}. ` : ""}${textOf(title.value)}${status ? ` (${textOf(status.value)})` : ""}`;
  const below = bullets(rest.filter((field) => ![id, title, status].includes(field)).map(labelled));
  return below ? `${head}\n${below}` : head;
}
