import { entryPath, entryWithoutVisits } from "../../src/core/log/entry.ts";
import { reportOf } from "../../src/core/report.ts";

/** A handoff of finished work on the nth day of 2025, unless `report` or `fields` say otherwise. */
export function entryOn(day: number, report = {}, fields = {}) {
  const entry = entryWithoutVisits(
    {
      at: new Date(Date.UTC(2025, 0, day, 12)).toISOString(),
      kind: "handoff",
      task: null,
      report: reportOf({ outcome: "done", goal: `Goal ${day}`, state: "It works.", ...report }),
    },
    [],
  );
  return { ...entry, ...fields, path: entryPath({ ...entry, ...fields }) };
}
