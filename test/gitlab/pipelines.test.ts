import { expect, test } from "vitest";
import { slowTest } from "../support/full.ts";
import { connect } from "./adapter.ts";
import { FORK } from "./world.ts";

function statesOf(checks) {
  return Object.fromEntries(checks.map(({ name, state }) => [name, state]));
}

async function logOf(gitlab, checks, name) {
  const lines = [];
  await gitlab.readLog(
    checks.find((check) => check.name === name),
    (line) => lines.push(line),
  );
  return lines.join("\n");
}

test("each job, child job and outside status is a check, with its log or its reason", async (context) => {
  const { host, gitlab, open } = await connect(context);
  const pull = await open();
  const whole = host.addPipeline("work");
  const child = (status, fields) => {
    const downstream = host.addPipeline("work", { source: "parent_pipeline", ...fields });
    host.addJob(downstream, "unit", status, { log: "In the child" });
    return downstream;
  };
  host.check("work", "flaky", "failed");
  host.check("work", "flaky", "passed");
  host.check("work", "test", "failed", "section_start:1:step_script\r$ npm test\nRed ✗\n");
  host.check("work", "cancelled", "skipped");
  host.addJob(whole, "erased", "failed", { reason: "job_execution_timeout" });
  host.addJob(whole, "optional", "failed", { allow_failure: true });
  host.addJob(whole, "manual", "manual");
  host.addJob(whole, "deploy", "created");
  host.addJob(whole, "scan", "failed", {
    kind: "status",
    description: "2 findings",
    url: "https://scan.test/1",
  });
  host.addJob(whole, "web", "success", { kind: "bridge", downstream: child("failed") });
  host.addJob(whole, "extra", "failed", { kind: "bridge", downstream: child("failed"), allow_failure: true });
  host.addJob(whole, "other", "failed", { kind: "bridge", downstream: child("failed", { project_id: 99 }) });

  const checks = await gitlab.listChecks(pull.commit, pull);
  expect(statesOf(checks)).toEqual({
    flaky: "passed",
    test: "failed",
    cancelled: "skipped",
    erased: "failed",
    optional: "skipped",
    manual: "skipped",
    deploy: "skipped",
    scan: "failed",
    "web / unit": "failed",
    "extra / unit": "skipped",
    other: "failed",
  });
  expect(checks.find(({ name }) => name === "scan").url).toBe("https://scan.test/1");
  expect(await logOf(gitlab, checks, "test")).toBe("section_start:1:step_script\r$ npm test\nRed ✗");
  expect(await logOf(gitlab, checks, "web / unit")).toBe("In the child");
  expect(await logOf(gitlab, checks, "erased")).toContain("job_execution_timeout");
  expect(await logOf(gitlab, checks, "scan")).toBe("2 findings");
  expect(await logOf(gitlab, checks, "other")).toContain("ended as failed: http");
});

slowTest("a merged result counts only for the head that it was made from", async (context) => {
  const { host, gitlab, open, push } = await connect(context);
  const pull = await open();
  const merged = host.addPipeline("a".repeat(40), {
    project_id: FORK.id,
    source: "merge_request_event",
    ref: `refs/merge-requests/${pull.number}/merge`,
    parents: [host.tipOf("main"), pull.commit],
  });
  host.addJob(merged, "test", "running");
  host.addJob(merged, "deploy", "created");
  expect(statesOf(await gitlab.listChecks(pull.commit, pull))).toEqual({
    test: "running",
    deploy: "running",
  });
  expect(await gitlab.listChecks(push(), pull)).toEqual([]);
});

slowTest("a pipeline that failed with no job is a check, and an older pipeline is not", async (context) => {
  const { host, gitlab } = await connect(context);
  host.check("main", "test", "passed");
  host.addPipeline("main", {
    status: "failed",
    yaml_errors: "jobs:test config contains unknown keys: scrpt",
  });
  const checks = await gitlab.listChecks(host.tipOf("main"));
  expect(statesOf(checks)).toEqual({ pipeline: "failed" });
  expect(await logOf(gitlab, checks, "pipeline")).toContain("unknown keys: scrpt");
});

slowTest("a log of 100 MB is read to its end", async (context) => {
  const { host, gitlab } = await connect(context);
  host.check("main", "test", "failed", () =>
    Array.from({ length: 1000 }).fill(`${"x".repeat(99)}\n`.repeat(1000)),
  );
  const [check] = await gitlab.listChecks(host.tipOf("main"));
  let lines = 0;
  await gitlab.readLog(check, () => lines++);
  expect(lines).toBe(1_000_000);
});
