/** Where experiments are kept: a folder each beside the journal, with one file and a journal for each part. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { sumUsage, type Usage } from "../core/usage.ts";
import { InputError } from "../system/input-error.ts";
import { listFolder } from "../system/paths.ts";
import { readStored, writeStored } from "../system/stored.ts";
import type { DuePart } from "./core/next.ts";
import type { ExperimentPart, ExperimentPlan } from "./core/plan.ts";
import { type ExperimentReport, experimentReportOf } from "./core/report.ts";

/** The flags as they were typed. They are stored, to recognise the same request when it comes again. */
export interface ExperimentRequest {
  /** One of these two is set. `ask` names a ready question. */
  vary?: string;
  ask?: string;
  /** Take past tasks from this many commits. */
  history?: number;
  closeNetwork?: boolean;
  tasks?: string;
  repeat?: number;
  judge?: string;
  margin?: number;
  seed?: number;
}

/** A part that has begun and not ended. Its journal holds the rest. */
export interface ActivePart {
  due: DuePart;
  /** The arm's own copy of each session that it shares with the other arms. */
  forks: Record<string, string>;
  /** The tips that its scratch branches start with: its base, or where they were when it was stopped. */
  branches: Record<string, string>;
  /** What it has spent so far. */
  usage: Usage;
}

export interface Experiment {
  /** Counts from 1 in a repository. */
  id: string;
  startedAt: string;
  asked: ExperimentRequest;
  /** A hash of the settings that must not change while the experiment is unfinished. */
  settings: string;
  /** A hash of the user's own configuration and prompts, which no upgrade changes. 0.1 stored none. */
  written?: string;
  /** Stored, so that every part is given the same time limits, and none misses the cache for it. */
  baseTestSeconds?: number;
  /** The untracked paths that the tests leave on the base, which are no trial's work. */
  testOutput?: string[];
  /** The same for each past task that has been tried, and can be worked. */
  pastTestOutput?: Record<string, string[]>;
  plan: ExperimentPlan;
  /** In the order in which they ended. */
  parts: ExperimentPart[];
  underWay: ActivePart[];
}

export interface ListedExperiment extends Experiment {
  report: ExperimentReport;
}

export function reportOn({ plan, parts, underWay }: Experiment): ExperimentReport {
  return experimentReportOf(plan, parts, sumUsage(underWay.map(({ usage }) => usage)));
}

export function experimentFolder(records: string, id: string): string {
  return join(records, "experiments", id);
}

/** A part's journal, prompts and output. */
export function partFolder(records: string, id: string, number: number): string {
  return join(experimentFolder(records, id), String(number));
}

const fileOf = (records: string, id: string): string =>
  join(experimentFolder(records, id), "experiment.json");

/** Oldest first. */
export function listExperimentIds(records: string): string[] {
  return listFolder(experimentFolder(records, ""))
    .filter((id) => /^\d+$/.test(id) && existsSync(fileOf(records, id)))
    .toSorted((a, b) => Number(a) - Number(b));
}

/** Throws an InputError for a file that is damaged, or is from a newer Lineage. */
export function readExperiment(records: string, id: string): ListedExperiment {
  const file = fileOf(records, id);
  const stored = readStored<Experiment>("experiment", file);
  try {
    if (stored) {
      // Version 1 has one part under way or null, and no jobs.
      const underWay = [stored.underWay ?? []]
        .flat()
        .map((part) => ({ ...part, due: { ...part.due, job: part.due.job ?? 0 } }));
      return { ...stored, underWay, id, report: reportOn({ ...stored, underWay }) };
    }
  } catch {
    // Reported below.
  }
  throw new InputError({
    file,
    cause: `The record of experiment ${id} is damaged.`,
    fix: "Delete its folder. Nothing else depends on it.",
  });
}

/**
 * A repository's experiments with their reports, oldest first. It takes no lock and runs nothing.
 * `records` is `Repository.records`. Without `onUnreadable`, one that cannot be read throws its InputError.
 */
export function listExperiments(
  records: string,
  onUnreadable?: (error: InputError) => void,
): ListedExperiment[] {
  return listExperimentIds(records).flatMap((id) => {
    try {
      return [readExperiment(records, id)];
    } catch (error) {
      if (!onUnreadable || !(error instanceof InputError)) throw error;
      onUnreadable(error);
      return [];
    }
  });
}

export function saveExperiment(records: string, experiment: Experiment): void {
  // A listed experiment has its report, which is derived and not stored.
  writeStored("experiment", fileOf(records, experiment.id), { ...experiment, report: undefined });
}
