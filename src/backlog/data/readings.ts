/** The ways in which parsed JSON or YAML can be read, and the choice among them. */
import type { ReadAs, Reading, Remarks } from "../format.ts";
import { type TaskRecord, titleField } from "./item.ts";
import { type FoundTasks, findTasks } from "./lists.ts";
import { withSubtaskIds } from "./phases.ts";
import { earlierVersions } from "./rewritten.ts";
import { type DataValue, fieldOf } from "./value.ts";

const RECORDS: Reading = { name: "records", tasks: "each record" };
const SUBTASKS: Reading = { name: "subtasks", tasks: "each subtask" };
const LATEST: Reading = { name: "latest", tasks: "the latest version of each record" };

/** Chooses among Task Master's tags, or between phases and their subtasks. */
export function chooseTasks(
  root: DataValue,
  remarks: Remarks,
  readAs: ReadAs,
): { found: FoundTasks; readings: Reading[] } {
  const { phases, members } = findTasks(root, { leftOut: [], notes: [], faults: [] }, { tag: readAs });
  const areWhole = members.some(({ value }) => fieldOf(value, ["subtasks"]));
  const whole = phases?.key && areWhole ? { name: phases.key, tasks: `each of the ${phases.key}` } : RECORDS;
  const isSound = members.every(({ value }) => titleField(value));
  if (phases && isSound && readAs === whole.name)
    return { found: findTasks(root, remarks), readings: [whole, SUBTASKS] };

  const found = findTasks(root, remarks, { tag: readAs, bySubtask: true });
  const tags = found.tags.map((name) => ({ name, tasks: `each task of the tag "${name}"` }));
  if (!phases) return { found, readings: tags.length > 0 ? tags : [RECORDS] };
  // Subtasks that are called "chunks" are found either way.
  const isSame =
    members.length === found.members.length &&
    members.every(({ value }, index) => value === found.members[index]?.value);
  return {
    found: isSame ? found : { ...found, members: withSubtaskIds(found.members) },
    readings: isSame || !isSound ? [SUBTASKS] : [SUBTASKS, whole],
  };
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
