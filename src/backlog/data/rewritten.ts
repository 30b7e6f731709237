/** Finds the records that a merge wrote twice, as when it keeps both sides of a changed line. */
import type { TaskRecord } from "./item.ts";
import { ID, TITLE } from "./keys.ts";
import { textAt } from "./value.ts";

function timeOf({ value }: TaskRecord, key: "createdat" | "updatedat"): number {
  return Date.parse(textAt(value, key));
}

/**
 * The latest version of each such record, with its earlier ones. Versions are dated, and share an id and a time of
 * creation, or else a title: two branches may also have given one id to different tasks. Of versions as late as
 * each other, a finished one wins, and then the last.
 */
export function earlierVersions(records: readonly TaskRecord[]): Map<TaskRecord, TaskRecord[]> {
  const versions = new Map<string, TaskRecord[]>();
  for (const record of records) {
    const id = textAt(record.value, ...ID);
    if (!id || Number.isNaN(timeOf(record, "updatedat"))) continue;
    const key = `${id}\n${timeOf(record, "createdat") || textAt(record.value, ...TITLE)}`;
    if (!versions.get(key)?.push(record)) versions.set(key, [record]);
  }
  const isDone = ({ mark }: TaskRecord): number => Number(mark.meaning === "done");
  const earlier = new Map<TaskRecord, TaskRecord[]>();
  for (const all of versions.values()) {
    all.sort((a, b) => timeOf(a, "updatedat") - timeOf(b, "updatedat") || isDone(a) - isDone(b));
    const latest = all.pop();
    if (latest && all.length > 0) earlier.set(latest, all);
  }
  return earlier;
}
