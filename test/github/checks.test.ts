import { expect, test } from "vitest";
import { slowTest } from "../support/full.ts";
import { openAdapter, times } from "./adapter.ts";

async function logOf(github, check) {
  const lines = [];
  await github.readLog(check, (line) => lines.push(line));
  return lines;
}

test("each job and status counts once, as it last ended, under a name that it has on every commit", async (context) => {
  const { host, github, pull } = await openAdapter(context);
  host.check("work", "test", "failed");
  host.check("work", "test", "passed", "", { workflow: "nightly.yml" });
  host.check("work", "restarted", "failed", "", { workflow: "docs.yml" });
  host.check("work", "restarted", "passed", "", { workflow: "docs.yml", anew: true });
  host.check("work", "twice", "failed", "", { event: "push" });
  host.check("work", "twice", "passed");
  for (const state of ["running", "timed_out", "cancelled", "neutral", "action_required"])
    host.check("work", state, state, "", { app: "outside" });
  for (const state of ["error", "pending", "success"]) host.status("work", state, state);
  times(100, (n) => host.check("work", `shard ${n}`, "passed"));

  const checks = await github.listChecks(pull.commit);
  const named = checks.filter(({ name }) => !name.includes("shard"));
  expect(checks.length - named.length).toBe(100);
  expect(named.map(({ name, state }) => `${name}: ${state}`)).toEqual([
    "ci.yml / test: failed",
    "nightly.yml / test: passed",
    "docs.yml / restarted: passed",
    "ci.yml / twice: failed",
    "running: running",
    "timed_out: failed",
    "cancelled: skipped",
    "neutral: skipped",
    "action_required: skipped",
    "error: failed",
    "pending: running",
    "success: passed",
  ]);
  expect(named.filter(({ endedAt }) => !endedAt).map(({ name }) => name)).toEqual(["running", "pending"]);
  expect(host.requests).toHaveLength(4);

  host.check("work", "test", "failed");
  const again = (await github.listChecks(pull.commit)).filter(({ name }) => name === "ci.yml / test");
  expect(again.map(({ id }) => id === checks[0].id)).toEqual([false]);
});

slowTest("a token that may not read one kind of check is told which permission it lacks", async (context) => {
  const { host, github, pull } = await openAdapter(context);
  host.check("work", "test", "failed");
  for (const permission of ["checks", "actions", "statuses"]) {
    host.lacks = new Set([permission]);
    await expect(github.listChecks(pull.commit)).rejects.toThrow(`\`${permission}: read\``);
  }
  host.limit(60);
  await expect(github.listChecks(pull.commit)).rejects.toThrow(/^gh failed.*rate limit/);
});

test("a job gives its log, and any other check gives its own words", async (context) => {
  const { host, github, pull } = await openAdapter(context);
  const note = { path: "a.ts", start_line: 3, annotation_level: "failure", message: "No such name" };
  host.check("work", "job", "failed", "\u001b[31mred\u001b[0m\nend");
  host.check("work", "expired", "failed", null, { annotations: [note] });
  host.check("work", "app", "failed", "", { app: "outside", output: { title: "Low", summary: "1\r\n2" } });
  host.status("work", "deploy", "failure", "No room");
  const checks = await github.listChecks(pull.commit);
  const logs = [];
  for (const check of checks) logs.push(await logOf(github, check));
  expect(logs).toEqual([
    ["\u001b[31mred\u001b[0m", "end"],
    ["a.ts:3: failure: No such name"],
    ["Low", "1", "2"],
    ["No room"],
  ]);

  host.intercept = (line) => (line.endsWith("/logs") ? 502 : undefined);
  await expect(logOf(github, checks[0])).rejects.toThrow("HTTP 502");
});

slowTest("a log of 100 MB is given line by line, while it is still being sent", async (context) => {
  const { host, github, pull } = await openAdapter(context);
  const megabyte = `${"x".repeat(99)}\n`.repeat(10_000);
  let [sent, lines, sentAtFirstLine] = [0, 0, 0];
  host.check("work", "job", "failed", function* () {
    for (; sent < 100; sent++) yield megabyte;
  });
  await github.readLog((await github.listChecks(pull.commit))[0], () => {
    if (lines++ === 0) sentAtFirstLine = sent;
  });
  expect(lines).toBe(1_000_000);
  expect(sentAtFirstLine).toBeLessThan(50);
});
