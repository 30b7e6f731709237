/** The first view's heading: the most pressing thing that is true. */
import { count } from "../../../core/text.ts";
import type { OverviewView } from "./overview.ts";

export function headlineOf({ tasks, needs, waits, redBase }: OverviewView): string {
  const endedEarly = needs.some(({ kind }) => kind === "run");
  if (endedEarly && redBase) return "The last run stopped on a red base";
  const needingPerson = tasks.filter((task) => task.needsPerson).length;
  if (needingPerson > 0) return `${count(needingPerson, "task needs", "tasks need")} you`;
  if (endedEarly) return "The last run ended early";
  if (needs.length > 0) return `${count(needs.length, "thing needs", "things need")} a look`;
  const decided = tasks.filter((task) => task.decided).length;
  if (decided > 0) return `${count(decided, "task waits", "tasks wait")} for a run`;
  if (waits.length > 0) return `${count(waits.length, "wait is", "waits are")} open`;
  if (tasks.length === 0) return "Nothing here yet";
  return tasks.every(({ state }) => state === "done") ? "Every task is done" : "Nothing needs you";
}
