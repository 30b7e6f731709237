/** What GitLab's API says of pipelines and their jobs, and what that means for a check. */
import { z } from "zod";
import type { HostCheck } from "../../core/proposal/review.ts";

export const pipeline = z.object({
  id: z.int(),
  project_id: z.int(),
  sha: z.string(),
  ref: z.string(),
  status: z.string(),
  source: z.string().nullish(),
  web_url: z.string(),
  updated_at: z.string().nullish(),
});
export type Pipeline = z.infer<typeof pipeline>;

/** A job, a bridge (a job that starts another pipeline), or an outside service's status. They share one run of ids. */
export const job = z.object({
  id: z.int(),
  name: z.string(),
  status: z.string(),
  allow_failure: z.boolean().nullish(),
  finished_at: z.string().nullish(),
  failure_reason: z.string().nullish(),
  web_url: z.string().nullish(),
  downstream_pipeline: pipeline.nullish(),
  target_url: z.string().nullish(),
  description: z.string().nullish(),
  pipeline_id: z.int().nullish(),
});
export type Job = z.infer<typeof job>;

export type CheckKind = "job" | "bridge" | "status" | "pipeline";

/** Where a check's log is to be found. */
export interface CheckPlace {
  kind: CheckKind;
  pipeline: Pick<Pipeline, "project_id" | "id" | "sha">;
  id: number;
}

export function checkIdOf({ kind, pipeline: { project_id, id: pipelineId, sha }, id }: CheckPlace): string {
  return [kind, project_id, pipelineId, id, ...(kind === "status" ? [sha] : [])].join("-");
}

export function placeOf(checkId: string): CheckPlace {
  const [kind, projectId, pipelineId, id, sha = ""] = checkId.split("-");
  return {
    kind: kind as CheckKind,
    pipeline: { project_id: Number(projectId), id: Number(pipelineId), sha },
    id: Number(id),
  };
}

/** Nothing more happens in one of these states until a person acts. */
const AT_REST = new Set(["success", "failed", "canceled", "canceling", "skipped", "manual"]);

export function stateOf(
  { status, allow_failure }: Pick<Job, "status" | "allow_failure">,
  within: Pipeline,
): HostCheck["state"] {
  if (status === "success") return "passed";
  if (status === "failed") return allow_failure ? "skipped" : "failed";
  // A job behind a failed or manual one stays "created" for good.
  return AT_REST.has(status === "created" ? within.status : status) ? "skipped" : "running";
}

/** The newest of each kind, newest first. */
export function newestBy<Item extends { id: number }>(
  items: readonly Item[],
  kindOf: (item: Item) => string,
): Item[] {
  const oldestFirst = items.toSorted((a, b) => a.id - b.id);
  return [...new Map(oldestFirst.map((item) => [kindOf(item), item])).values()].sort((a, b) => b.id - a.id);
}

/** A check for the pipeline itself, when it has failed or goes on and none of its jobs shows that. */
export function unexplainedState(whole: Pipeline, checks: readonly HostCheck[]): HostCheck[] {
  const state = stateOf(whole, whole);
  const isShown = checks.some((check) => check.state === state || check.state === "running");
  if (state === "passed" || state === "skipped" || isShown) return [];
  const id = checkIdOf({ kind: "pipeline", pipeline: whole, id: whole.id });
  const endedAt = state === "failed" ? (whole.updated_at ?? null) : null;
  return [{ id, name: "pipeline", state, url: whole.web_url, endedAt }];
}
