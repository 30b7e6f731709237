/** Chooses a reader by a file's content, and settles the ids and dependencies of what it read. */

import type { ListedTask } from "../core/status.ts";
import { paragraphs } from "../core/text.ts";
import { decode } from "../system/text-file.ts";
import { isJson, jsonData } from "./data/json.ts";
import { readData } from "./data/read.ts";
import { isYaml, yamlData } from "./data/yaml.ts";
import { dependenciesOf, taskName } from "./dependencies.ts";
import { type Item, MAX_TASKS, type Reading, type Remarks, tooMany, Unreadable } from "./format.ts";
import { idsOf } from "./ids.ts";
import { readMarkdown } from "./markdown/read.ts";

export interface Parsed extends Reading, Remarks {
  /** One for each item. */
  tasks: readonly ListedTask[];
  lineAt: (offset: number) => number;
}

/** A run reads the user's copy and the base's several times a task, and they seldom change in between. */
const recent: { bytes: Buffer; parsed: Parsed; at: number }[] = [];
const MAX_RECENT = 3;
/** The same bytes can come to mean something else: a task may be deferred until a time. */
const RECENT_MS = 60_000;

/** Never throws for bad input: a file that cannot be read has a fault and no task. */
export function parse(bytes: Buffer): Parsed {
  const known = recent.find((each) => Date.now() - each.at < RECENT_MS && each.bytes.equals(bytes));
  if (known) return known.parsed;
  const { text } = decode(bytes);
  const remarks: Remarks = { leftOut: [], notes: [], faults: [] };
  const reading = read(text, remarks);
  const parsed = {
    ...reading,
    ...remarks,
    tasks: tasksOf(reading.items, remarks),
    lineAt: lineFinder(text),
  };
  recent.unshift({ bytes: Buffer.from(bytes), parsed, at: Date.now() });
  recent.splice(MAX_RECENT);
  return parsed;
}

function read(text: string, remarks: Remarks): Reading {
  try {
    const data = isJson(text) ? jsonData(text) : isYaml(text) ? yamlData(text) : undefined;
    const reading = data ? readData(data, remarks) : readMarkdown(text, remarks);
    const extra = reading.items[MAX_TASKS];
    if (extra) throw tooMany(extra.offset);
    return reading;
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    remarks.faults.push(error.fault);
    return { format: "unknown", items: [], append: () => null };
  }
}

function tasksOf(items: readonly Item[], remarks: Remarks): ListedTask[] {
  const ids = idsOf(items);
  const idOf = new Map(items.map((item, index) => [item, ids[index] ?? ""]));
  const dependencies = dependenciesOf(items, remarks);
  const staged = stagesHold(dependencies, remarks);
  return items.map((item) => {
    const { title, done, onHold, owners, priority } = item;
    const id = idOf.get(item) ?? "";
    if (item.id !== undefined && id !== item.id)
      remarks.notes.push({
        offset: item.offset,
        text: `The id ${item.id} is repeated, so this task is ${id}.`,
      });
    return {
      id,
      title,
      description: paragraphs(item.description, item.context),
      done,
      source: "backlog",
      owners,
      dependsOn: dependencies.get(item)?.map((each) => idOf.get(each) ?? ""),
      priority,
      stage: staged ? item.stage : undefined,
      onHold: done ? undefined : onHold,
    };
  });
}

/** A task that depends on a later stage would wait for ever. What the file says outranks what its order implies. */
function stagesHold(dependencies: ReadonlyMap<Item, Item[]>, remarks: Remarks): boolean {
  for (const [item, needed] of dependencies) {
    const later = needed.find(({ stage = 0, done }) => !done && stage > (item.stage ?? stage));
    if (item.done || !later) continue;
    remarks.notes.push({
      offset: item.offset,
      text: `Task ${taskName(item)} depends on ${taskName(later)}, which comes later. So only stated dependencies hold tasks up, and the file's order does not.`,
    });
    return false;
  }
  return true;
}

function lineFinder(text: string): (offset: number) => number {
  let ends: number[] | undefined;
  return (offset) => {
    ends ??= Array.from(text.matchAll(/\r\n?|\n/g), ({ index }) => index);
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((ends[middle] ?? 0) < offset) low = middle + 1;
      else high = middle;
    }
    return low + 1;
  };
}
