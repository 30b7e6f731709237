/** The ways in which parsed JSON or YAML can be read, and the choice among them. */
import type { ReadAs, Reading, Remarks } from "../format.ts";
import { type TaskRecord, titleField } from "./item.ts";
import { type FoundTasks, findTasks, type Search } from "./lists.ts";
import { withSubtaskIds } from "./phases.ts";
import { earlierVersions } from "./rewritten.ts";
import { type DataValue, fieldOf } from "./value.ts";

const RECORDS: Reading = { name: "records", tasks: "each record" };
const SUBTASKS: Reading = { name: "subtasks", tasks: "each subtask" };
const LATEST: Reading = { name: "latest", tasks: "the latest version of each record" };

type Searched = FoundTasks & Pick<Remarks, "leftOut">;

interface Choice {
  found: FoundTasks;
  readings: Reading[];
}

/** Chooses among Task Master's tags, or between phases and their subtasks. */
export function chooseTasks(root: DataValue, remarks: Remarks, readAs: ReadAs): Choice {
  const search = (options: Search): Searched => {
    const leftOut: Remarks["leftOut"] = [];
    return { ...findTasks(root, { ...remarks, leftOut }, options), leftOut };
  };
  const take = (found: Searched, readings: Reading[]): Choice => {
    for (const each of found.leftOut) remarks.leftOut.push(each);
    return { found, readings };
  };
  const split = search({ tag: readAs, bySubtask: true });
  const tags = split.tags.map((name) => ({ name, tasks: `each task of the tag "${name}"`, isTag: true }));
  if (!split.phases) return take(split, tags.length > 0 ? tags : [RECORDS]);

  const unsplit = search({});
  const { members } = unsplit;
  // Subtasks that are called "chunks" are found either way.
  const isSame =
    members.length === split.members.length &&
    members.every(({ value }, index) => value === split.members[index]?.value);
  if (isSame) return take(split, [SUBTASKS]);
  const key = members.some(({ value }) => fieldOf(value, ["subtasks"])) ? split.phases.key : undefined;
  const whole = key ? { name: key, tasks: `each of the ${key}` } : RECORDS;
  const isSound = members.every(({ value }) => titleField(value));
  if (isSound && readAs === whole.name) return take(unsplit, [whole, SUBTASKS]);
  return take({ ...split, members: withSubtaskIds(split.members) }, isSound ? [SUBTASKS, whole] : [SUBTASKS]);
}

/**
 * Chooses whether a record that was written twice is one task. An earlier release made twins of it, which matters
 * only if one of them is open.
 */
export function chooseVersions(
  records: readonly TaskRecord[],
  readings: Reading[],
  readAs: ReadAs,
): { earlier: Map<TaskRecord, TaskRecord[]>; readings: Reading[] } {
  const earlier = earlierVersions(readings[0] === RECORDS && readings.length === 1 ? records : []);
  if (earlier.size === 0) return { earlier, readings };
  if (readAs === RECORDS.name) return { earlier: new Map(), readings: [RECORDS, LATEST] };
  const hasOpenTwin = [...earlier].flat(2).some(({ mark }) => mark.meaning === "open");
  return { earlier, readings: hasOpenTwin ? [LATEST, RECORDS] : [LATEST] };
}
