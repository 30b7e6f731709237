/** Where experiments are kept: a folder each beside the journal, with one file and a journal for each part. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Usage } from "../core/usage.ts";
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

/** The part that has begun and not ended. Its journal holds the rest. */
export interface ActivePart {
  due: DuePart;
  /** The arm's own copy of each session that it shares with the other arms. */
  forks: Record<string, string>;
  /** The tips of the scratch branches, saved when the experiment stopped and the branches were deleted. */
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
  plan: ExperimentPlan;
  parts: ExperimentPart[];
  underWay: ActivePart | null;
}

export interface ListedExperiment extends Experiment {
  report: ExperimentReport;
}

export function reportOn({ plan, parts, underWay }: Experiment): ExperimentReport {
  return experimentReportOf(plan, parts, underWay?.usage);
}

export function experimentFolder(records: string, id: string): string {
  return join(records, "experiments", id);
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
    if (stored) return { ...stored, id, report: reportOn(stored) };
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
