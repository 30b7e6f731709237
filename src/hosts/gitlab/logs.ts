/** Reads a check's log, or whatever else GitLab knows of why it failed. */
import { z } from "zod";
import type { HostCheck } from "../../core/proposal/review.ts";
import { type Api, unlessMissing } from "../api.ts";
import { type CheckPlace, type Job, job, placeOf } from "./ci-records.ts";
import { listJobs } from "./pipelines.ts";

export async function readLog(api: Api, check: HostCheck, onLine: (line: string) => void): Promise<void> {
  const place = placeOf(check.id);
  let hasTrace = false;
  if (place.kind === "job") {
    const path = `projects/${place.pipeline.project_id}/jobs/${place.id}/trace`;
    const takeLine = (line: string): void => {
      hasTrace = true;
      onLine(line);
    };
    await unlessMissing(api.stream({ path }, takeLine));
  }
  if (hasTrace) return;
  const reasons = (await unlessMissing(readReasons(api, place))) ?? [];
  for (const line of reasons.flatMap((reason) => (reason ? reason.split("\n") : []))) onLine(line);
}

type Reasons = (string | null | undefined)[];

async function readReasons(api: Api, { kind, pipeline, id }: CheckPlace): Promise<Reasons> {
  const project = `projects/${pipeline.project_id}`;
  if (kind === "job") return reasonsOf(await api.send({ path: `${project}/jobs/${id}` }, job));
  if (kind === "pipeline") {
    const errors = z.object({ yaml_errors: z.string().nullish() });
    const { yaml_errors } = await api.send({ path: `${project}/pipelines/${id}` }, errors);
    return [yaml_errors ?? "The pipeline failed, and none of its jobs did."];
  }
  return (await listJobs(api, kind, pipeline)).filter((each) => each.id === id).flatMap(reasonsOf);
}

function reasonsOf({ description, failure_reason, downstream_pipeline: started }: Job): Reasons {
  return [
    description,
    failure_reason && `GitLab has no log of this job, and gives the reason as ${failure_reason}.`,
    started && `The pipeline that it started ended as ${started.status}: ${started.web_url}`,
  ];
}
