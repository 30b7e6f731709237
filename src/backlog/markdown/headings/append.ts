/** Adds tasks to a plan of headings, after its last task and in that one's style. */
import { type BacklogItem, insertion, lineEndOf, type Splice, type TaskAddition } from "../../format.ts";
import { nextIds } from "../../ids.ts";
import { lastNumbersOf, type Plan } from "./plan.ts";
import { filedAs, type Habits } from "./state.ts";
import { rewritten } from "./status.ts";

interface PlanAsRead {
  plan: Plan;
  items: readonly BacklogItem[];
  habits: Habits;
}

/** Null when the last task is under a heading such as "Done", where a new one would be taken for finished. */
export function appendHeadings(
  text: string,
  { newTasks }: TaskAddition,
  { plan, items, habits }: PlanAsRead,
): Splice | null {
  const last = plan.tasks.findLast(({ heading }) => heading)?.heading;
  if (!last || filedAs(last)) return null;
  const { level, offset, close } = last.section;
  const label = plan.tasks.findLast(
    (task) => task.label && task.label.kind !== "peer" && task.heading,
  )?.label;
  const numbered = plan.hasArchive ? items.filter(({ id = "" }) => /^\d+$/.test(id)) : items;
  const lasts = lastNumbersOf(plan.tasks);
  const counted = numbered.map((item) => ({ ...item, id: lasts.get(item.id ?? "") ?? item.id }));
  const ids = label ? nextIds(counted, newTasks.length) : [];
  const box = last.marks.some(({ written }) => written.startsWith("[")) ? "[ ] " : "";
  const status = [...habits.lines.values()].at(-1);
  const open =
    status &&
    (status.meaning === "open" && status.isFlag
      ? status.written
      : rewritten(status.written, false, status.isFlag ? undefined : habits.openLine));
  const statusLine =
    status &&
    `${status.lead.replace(/^.*[|·•] /u, "")}${open}${/^[\]*_`"]{0,2}/.exec(text.slice(status.end, status.end + 2))?.[0]}`;
  // Boxes in a plan that has none would have it read as a checklist.
  const hasSteps = plan.tasks.some(({ steps }) => steps.length > 0);

  const blocks = newTasks.flatMap(({ title, description, steps, after }, index) => {
    const id = ids[index];
    const lead = label && id ? label.lead.replace(label.id, id).trimEnd() : "";
    const needs = after.map((each) =>
      ids[each] ? `${label?.word} ${ids[each]}`.trim() : `"${newTasks[each]?.title}"`,
    );
    const list = (hasSteps && steps.length === 0 ? [title] : steps).map(
      (step) => `- ${hasSteps ? "[ ] " : ""}${step}`,
    );
    return [
      `${"#".repeat(level)} ${box}${lead && `${lead} `}${title}`,
      statusLine,
      description,
      needs.length > 0 && `Depends on: ${needs.join(", ")}`,
      plan.hasArchive && "**Plans**: TBD",
      list.length > 0 &&
        `${hasSteps && !plan.hasArchive ? "Acceptance criteria:\n\n" : ""}${list.join("\n")}`,
    ].filter(Boolean);
  });
  const body = text.slice(offset, close).trimEnd();
  // A rule that closes the last task closes the new ones.
  const end = offset + body.replace(/(?<=[\r\n])-{3,20}$/, "").trimEnd().length;
  return insertion(end, `\n\n${blocks.join("\n\n")}`.replaceAll("\n", lineEndOf(text)));
}
