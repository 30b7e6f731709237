/** The checks on a commit: the jobs of its pipelines and of their children, and outside services' statuses. */
import { z } from "zod";
import type { PullRequest } from "../../core/proposal/proposal.ts";
import type { HostCheck } from "../../core/proposal/review.ts";
import { type Api, unlessMissing } from "../api.ts";
import {
  type CheckKind,
  type CheckPlace,
  checkIdOf,
  type Job,
  job,
  newestBy,
  type Pipeline,
  pipeline,
  stateOf,
  unexplainedState,
} from "./ci-records.ts";
import type { Project } from "./project.ts";

/** The ref of a pipeline that tests the result of merging. Its commit has the head as a parent. */
const MERGED_RESULT = /^refs\/merge-requests\/\d+\/(?:merge|train)$/;
/** A commit of the base also has a pipeline for each branch and tag that was made from it. */
const MAX_PIPELINES = 5;

export async function listChecks(project: Project, commit: string, pull?: PullRequest): Promise<HostCheck[]> {
  if (!project.hasPipelines) return [];
  const checks = new Map<string, HostCheck>();
  for (const each of await findPipelines(project, commit, pull))
    for (const check of await listChecksIn(project.api, each))
      if (!checks.has(check.name)) checks.set(check.name, check);
  return [...checks.values()];
}

/** The commit's newest pipeline of each kind, newest first. A merge request's may have run in its fork. */
async function findPipelines(project: Project, commit: string, pull?: PullRequest): Promise<Pipeline[]> {
  const request = pull
    ? project.at(`merge_requests/${pull.number}/pipelines`)
    : project.at("pipelines", { query: { sha: commit } });
  const listed = await project.api.list(request, z.array(pipeline));
  const candidates = listed.filter(({ sha, ref }) => sha === commit || MERGED_RESULT.test(ref));
  const found: Pipeline[] = [];
  for (const each of newestBy(candidates, ({ source, ref }) => `${source} ${ref}`))
    if (each.sha === commit || (await readParents(project.api, each)).includes(commit)) found.push(each);
  return found.slice(0, MAX_PIPELINES);
}

async function readParents(api: Api, { project_id, sha }: Pipeline): Promise<string[]> {
  const request = { path: `projects/${project_id}/repository/commits/${sha}` };
  const commit = await unlessMissing(api.send(request, z.object({ parent_ids: z.array(z.string()) })));
  return commit?.parent_ids ?? [];
}

/** The newest try of each. The list of statuses has the pipeline's jobs and bridges too. */
export async function listJobs(
  api: Api,
  kind: Exclude<CheckKind, "pipeline">,
  { project_id, id, sha }: CheckPlace["pipeline"],
): Promise<Job[]> {
  const request =
    kind === "status"
      ? { path: `projects/${project_id}/repository/commits/${sha}/statuses`, query: { pipeline_id: `${id}` } }
      : { path: `projects/${project_id}/pipelines/${id}/${kind}s` };
  // An older server ignores the filter.
  const jobs = (await api.list(request, z.array(job))).filter(
    ({ pipeline_id }) => (pipeline_id ?? id) === id,
  );
  return newestBy(jobs, ({ name }) => name).reverse();
}

async function listChecksIn(api: Api, whole: Pipeline, { isChild = false } = {}): Promise<HostCheck[]> {
  const hasJobs = whole.source !== "external";
  const jobs = hasJobs ? await listJobs(api, "job", whole) : [];
  const bridges = hasJobs ? await listJobs(api, "bridge", whole) : [];
  // By name, since a job may be tried again between two of these requests.
  const names = new Set([...jobs, ...bridges].map(({ name }) => name));
  const statuses = isChild ? [] : await listJobs(api, "status", whole);
  const checks = [
    ...jobs.map((each) => checkOf("job", each, whole)),
    ...statuses.filter(({ name }) => !names.has(name)).map((each) => checkOf("status", each, whole)),
  ];
  for (const bridge of bridges) checks.push(...(await listChecksBehind(api, bridge, whole)));
  return [...checks, ...unexplainedState(whole, checks)];
}

/** A child pipeline's jobs stand for their bridge. Another project's pipeline is not looked into. */
async function listChecksBehind(api: Api, bridge: Job, parent: Pipeline): Promise<HostCheck[]> {
  const child = bridge.downstream_pipeline;
  const isOurs = child?.project_id === parent.project_id && child.sha === parent.sha;
  const checks = isOurs ? await listChecksIn(api, child, { isChild: true }) : [];
  if (checks.length === 0) return [checkOf("bridge", bridge, parent)];
  return checks.map((check) => ({
    ...check,
    name: `${bridge.name} / ${check.name}`,
    state: bridge.allow_failure && check.state === "failed" ? "skipped" : check.state,
  }));
}

function checkOf(kind: CheckKind, each: Job, within: Pipeline): HostCheck {
  return {
    id: checkIdOf({ kind, pipeline: within, id: each.id }),
    name: each.name,
    state: stateOf(each, within),
    url: each.web_url ?? each.target_url ?? null,
    endedAt: each.finished_at ?? null,
  };
}
