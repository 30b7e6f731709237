/** The checks on a commit. GitHub has two kinds: check runs, as of Actions, and the older commit statuses. */
import { z } from "zod";
import type { HostCheck } from "../../core/proposal/review.ts";
import { type Client, explainForbidden } from "./client.ts";

const checkRun = z.object({
  id: z.int(),
  name: z.string(),
  status: z.string(),
  conclusion: z.string().nullish(),
  html_url: z.string().nullish(),
  completed_at: z.string().nullish(),
  check_suite: z.object({ id: z.int() }).nullish(),
  app: z.object({ slug: z.string().optional() }).nullish(),
});
type CheckRun = z.infer<typeof checkRun>;

const workflowRun = z.object({ check_suite_id: z.int().optional(), path: z.string(), event: z.string() });
type WorkflowRun = z.infer<typeof workflowRun>;

const status = z.object({
  id: z.int(),
  context: z.string(),
  state: z.string(),
  description: z.string().nullish(),
  target_url: z.string().nullish(),
  updated_at: z.string(),
});
type Status = z.infer<typeof status>;

export const NEEDS_ACTIONS = "Give its token the permission `actions: read`.";
export const NEEDS_CHECKS =
  "Give its token the permission `checks: read`. If a fine-grained token is not offered that, use `gh auth login`.";

/** Ids are "job:ID" for a job of Actions, "run:ID" for another check run, and "status:ID:COMMIT". */
export async function listChecks(client: Client, commit: string): Promise<HostCheck[]> {
  const page = z.object({ check_runs: z.array(checkRun) }).transform((each) => each.check_runs);
  const runs = await explainForbidden(
    client.list(`commits/${commit}/check-runs`, page, { filter: "latest" }),
    "read check runs",
    NEEDS_CHECKS,
  );
  const workflows = runs.some(isJob) ? await listWorkflowRuns(client, commit) : [];
  const statuses = await listStatuses(client, commit);
  return worstByName([
    ...newestRuns(runs, workflows),
    ...statuses.map((each) => checkOfStatus(each, commit)),
  ]);
}

/** The newest status of each context. */
export function listStatuses(client: Client, commit: string): Promise<Status[]> {
  const page = z.object({ statuses: z.array(status) }).transform((each) => each.statuses);
  return explainForbidden(
    client.list(`commits/${commit}/status`, page),
    "read commit statuses",
    "Give its token the permission `statuses: read`.",
  );
}

function listWorkflowRuns(client: Client, commit: string): Promise<WorkflowRun[]> {
  const page = z.object({ workflow_runs: z.array(workflowRun) }).transform((each) => each.workflow_runs);
  const query = { head_sha: commit, exclude_pull_requests: "true" };
  return explainForbidden(client.list("actions/runs", page, query), "read workflow runs", NEEDS_ACTIONS);
}

function isJob({ app }: CheckRun): boolean {
  return app?.slug === "github-actions";
}

/**
 * GitHub's own filter leaves a run from each time that a workflow was started. A job is named with its workflow's
 * file, as in "ci.yml / test", since a workflow's name need not be unique and a run's can differ on each commit.
 */
function newestRuns(runs: readonly CheckRun[], workflows: readonly WorkflowRun[]): HostCheck[] {
  const bySuite = new Map(workflows.map((each) => [each.check_suite_id, each]));
  const newest = new Map<string, HostCheck>();
  for (const run of runs.toSorted((a, b) => a.id - b.id)) {
    const workflow = run.check_suite ? bySuite.get(run.check_suite.id) : undefined;
    const file = workflow?.path.replace(/@.*/, "").split("/").at(-1);
    const name = file ? `${file} / ${run.name}` : run.name;
    // Jobs whose workflow is unknown may be of different ones, so none replaces another.
    const origin = workflow?.event ?? (isJob(run) ? run.check_suite?.id : run.app?.slug);
    newest.set(`${origin} ${name}`, {
      id: `${isJob(run) ? "job" : "run"}:${run.id}`,
      name,
      state: stateOfRun(run),
      url: run.html_url ?? null,
      endedAt: run.completed_at ?? null,
    });
  }
  return [...newest.values()];
}

function stateOfRun({ status: progress, conclusion }: CheckRun): HostCheck["state"] {
  if (progress !== "completed") return "running";
  if (conclusion === "success") return "passed";
  return ["failure", "timed_out", "startup_failure"].includes(conclusion ?? "") ? "failed" : "skipped";
}

function checkOfStatus({ id, context, state, target_url, updated_at }: Status, commit: string): HostCheck {
  const ended = state === "success" ? "passed" : "failed";
  return {
    id: `status:${id}:${commit}`,
    name: context,
    state: state === "pending" ? "running" : ended,
    url: target_url ?? null,
    endedAt: state === "pending" ? null : updated_at,
  };
}

const BEST_FIRST: readonly HostCheck["state"][] = ["skipped", "passed", "running", "failed"];

/** A job may run for the push and for the pull request. It has one name, so that it can be found on the base. */
function worstByName(checks: readonly HostCheck[]): HostCheck[] {
  const ranked = checks.toSorted((a, b) => BEST_FIRST.indexOf(a.state) - BEST_FIRST.indexOf(b.state));
  const worst = new Set(new Map(ranked.map((check) => [check.name, check])).values());
  return checks.filter((check) => worst.has(check));
}
