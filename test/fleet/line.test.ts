// The same lineage.yaml, backlog and script, run on one machine and on a fleet.

import { expect } from "vitest";
import { Host, requireGh, states } from "../github/host.ts";
import { slowTest } from "../support/full.ts";
import { Project } from "../support/project.ts";
import { eventually, Machine, publish, shownOnFailure, startTemporal } from "./support.ts";

/** A repair's id has the red commit in it. */
const named = (task) => task.replace(/^repair-.*/, "repair");

/** Each visit's events, less what differs between any two runs: ids, times, commits, and which approach was quicker. */
function decisionsOf(project) {
  const lines = project.read(".git/lineage/journal.jsonl").trim().split("\n");
  return lines
    .map((line) => JSON.parse(line))
    .filter(({ type }) => type !== "cache-warmed")
    .map(({ task, type, visit, step, approach, route, action, verdict, memory, landing }) => ({
      task: named(task),
      type,
      visit: visit ?? action?.visit ?? 0,
      step,
      approach,
      route,
      verdict,
      landing: landing?.kind,
      action: action && [action.kind, action.purpose, action.start?.how, action.winner],
      memory: memory && [memory.asked, memory.used, memory.reasons],
    }))
    .toSorted((a, b) => a.task.localeCompare(b.task) || a.visit - b.visit);
}

async function visitsOf(project) {
  return (await project.visits())
    .map(({ task, step, outcome, memory, usage }) => ({
      task: named(task),
      step,
      outcome,
      used: memory?.used,
      usage,
    }))
    .toSorted((a, b) => a.task.localeCompare(b.task));
}

const refsOn = (project, remote) =>
  project
    .git("-C", remote, "for-each-ref", "--format=%(refname)")
    .split("\n")
    .filter((ref) => !/fleet$|main$/.test(ref));

function bead(id, ...after) {
  const dependencies = after.map((other) => ({ issue_id: id, depends_on_id: other, type: "blocks" }));
  return `${JSON.stringify({ id, title: id, status: "open", issue_type: "task", dependencies })}\n`;
}

/** Its database is a file for each closed bead. With `crash` there, it kills the command that has just called it. */
const BD = `#!/bin/sh
for id; do :; done
if [ "$1" = close ]; then
  echo "$id" >> ../closed; touch "../closed-$id"
  if [ -e ../crash ]; then rm ../crash; kill -9 "$(cat ../starter)"; fi
elif [ "$1" = export ]; then cat .beads/issues.jsonl
elif [ -e "../closed-$id" ]; then echo "[{\\"id\\": \\"$id\\", \\"status\\": \\"closed\\"}]"
else echo "[{\\"id\\": \\"$id\\", \\"status\\": \\"open\\"}]"; fi
`;

/** A red base, a repair, a review that sends the task back to its session, and a task that parks on a wait. */
const MERGING = {
  files: {
    "src/app.txt": "BROKEN",
    ".beads/issues.jsonl": bead("repaired") + bead("reviewed") + bead("blocked", "repaired", "reviewed"),
    ".gitignore": "*.db\n",
  },
  config: {
    backlog: ".beads/issues.jsonl",
    checks: { key: "test -e ../key", always: "true" },
    agents: { critic: {} },
    steps: { build: {}, review: { agent: "critic", on_fail: { to: "build", memory: "resume" } }, land: {} },
  },
  agent: ({ task, step, n, write }) => {
    const usage = { input: 100, output: 10, usd: 0.25 };
    const waiting_on = ["key", "always"].map((check) => ({ what: `The ${check} check`, check }));
    if (task === "blocked" && step === "build" && n === 1)
      return { outcome: "blocked", why_stopped: "It needs a key.", waiting_on, usage };
    const file = task.startsWith("repair-") ? "app" : task;
    if (step === "build") write(`src/${file}.txt`, task === "repaired" && n === 1 ? "BROKEN" : `try ${n}`);
    const findings =
      task === "reviewed" && step === "review" && n === 1 ? [{ severity: "blocker", text: "No." }] : [];
    return { usage, findings };
  },
};

slowTest(
  "a fleet makes the visits and decisions of a local run, with each agent on a worker of its own",
  async (context) => {
    const server = await startTemporal(context);
    const both = [new Project(MERGING), new Project(MERGING)];
    const [local, project] = both;
    for (const each of both) each.write({ "../bin/bd": BD, ".beads/beads.db": "" });
    const remote = publish(project);
    const fleet = ["run", "--temporal", server.address];
    const [builder, critic] = await Promise.all(
      ["scripted", "critic"].map((agent) => new Machine(remote).work(server.address, "--agent", agent)),
    );
    const crashed = project.start([...fleet, "--repair"]);
    project.write({ "../crash": "", "../starter": String(crashed.child.pid) });
    await Promise.all([
      local.exits(1, "run", "--repair"),
      crashed.done.then(() => project.exits(1, ...fleet)),
    ]);
    expect(crashed.child.signalCode).toBe("SIGKILL");

    const kindsOf = (each) =>
      each
        .git("ls-files", ".lineage/log")
        .match(/\w+(?=\.md)/g)
        .toSorted();
    expect(kindsOf(project)).toEqual(["evidence", "landed", "landed", "landed", "parked"]);
    for (const each of both) each.write({ "../key": "" });
    await Promise.all([local.exits(0, "run"), project.exits(0, ...fleet)]);

    expect(decisionsOf(project)).toEqual(decisionsOf(local));
    expect(kindsOf(project)).toEqual(kindsOf(local));
    const visits = await visitsOf(project);
    expect(visits).toEqual(await visitsOf(local));
    expect(visits.filter(({ task }) => task === "reviewed").map(({ used }) => used)).toEqual([
      "fresh",
      "cold",
      "resume",
      "cold",
      undefined,
    ]);
    expect(project.turns("build").every((turn) => builder.ran(turn))).toBe(true);
    expect(project.turns("review").every((turn) => critic.ran(turn))).toBe(true);
    const [first, ...others] = project.landed().map(named);
    expect([first, others.toSorted()]).toEqual(["repair", ["blocked", "repaired", "reviewed"]]);
    expect(project.read("../closed").trim().split("\n").toSorted()).toEqual(others.toSorted());
    expect(project.git("rev-parse", "main")).toBe(project.git("-C", remote, "rev-parse", "main"));
    expect(refsOn(project, remote)).toEqual([]);

    const { continued, payloads } = await server.stored();
    expect(continued).toEqual(new Set(["backlogWorkflow", "taskWorkflow"]));
    expect(payloads).toContain("It needs a key.");
    // A reviewer's prompt has both of these: the diff, and the agenda.
    expect(project.turns("review").at(-1).prompt).toMatch(/\+try \d/);
    expect(project.turns("build")[0].prompt).toContain("## A clean exit");
    expect(payloads).not.toMatch(/\+try \d|## A clean exit/);
    expect(builder.git("status", "--porcelain") + builder.git("rev-list", "--count", "HEAD")).toBe("1");
  },
  600_000,
);

const RACE = { from: "plan", approaches: { slow: "Go slowly", fast: "Go fast" }, score: "cat src/score.txt" };

/** Two issues whose work conflicts, and one that parks. Each approach waits for its rival to have begun. */
const PROPOSING = {
  config: { backlog: { github: { label: "lineage" } }, via: "pr", steps: { plan: {}, race: RACE, land: {} } },
  agent: async ({ task, step, approach, write, mark, until, exists, root }) => {
    if (task === "3") return { outcome: "blocked", why_stopped: "It needs a key." };
    if (step === "land") write("src/app.txt", "both\n");
    if (!approach) return {};
    const rival = `${task}-${approach === "slow" ? "fast" : "slow"}`;
    write("src/app.txt", `${task} ${approach}\n`);
    write("src/score.txt", approach === "fast" ? "2" : "1");
    mark(`${task}-${approach}`);
    await until(rival);
    return exists(`${root}/../${rival}`) ? {} : { outcome: "failed", why_stopped: "It raced alone." };
  },
};

async function proposes(server) {
  const both = [new Project(PROPOSING), new Project(PROPOSING)];
  const [local, project] = both;
  const hosts = await Promise.all(both.map((each) => Host.withGh(each)));
  const [, host] = hosts;
  for (const each of hosts) for (const title of ["One", "Two", "Three"]) each.issue(title);
  project.env.TEMPORAL_NAMESPACE = "team";
  const join = () => {
    const machine = new Machine(host.bare);
    host.logIn(machine);
    return machine.work(server.address);
  };
  const run = () =>
    Promise.all([local.exits(1, "run"), project.exits(1, "run", "--temporal", server.address)]);

  const [first, [, { stdout, stderr }]] = await Promise.all([join(), run()]);
  expect(
    host.pulls.map(({ base, head }) => [base, head.ref]),
    stderr + stdout,
  ).toEqual([
    ["main", "lineage/1"],
    ["main", "lineage/2"],
  ]);
  expect(host.git("show", "lineage/2:src/app.txt")).toBe("2 fast");
  expect(refsOn(project, host.bare).filter((ref) => ref.includes("--"))).toEqual([]);
  expect(project.git("status", "--porcelain", "-uall")).toMatch(/^\?\? \S+-3-parked\.md$/);
  expect(first.git("status", "--porcelain")).toBe("");

  // The conflict is met by a worker that has never seen the task.
  first.worker.child.kill("SIGTERM");
  await first.worker.done;
  for (const each of hosts) each.merge("lineage/1");
  // As where the host leaves the issue open, so that the run must close it.
  for (const each of hosts) each.issues[0].state = "open";
  await Promise.all([join(), run()]);
  expect(decisionsOf(project)).toEqual(decisionsOf(local));
  expect(host.issues.map(({ state }) => state)).toEqual(["closed", "open", "open"]);
  expect([host.count("PATCH /issues/1"), host.count("POST /pulls")]).toEqual([1, 2]);
  expect(host.git("show", "lineage/2:src/app.txt")).toBe("both");
  expect(host.git("rev-parse", "lineage/2~", "lineage/2")).toBe(
    project.git("rev-parse", "main", "lineage/2"),
  );
  expect(refsOn(project, host.bare).filter((ref) => ref.endsWith("/1"))).toEqual([]);
}

async function outlivesAWorker(server) {
  const project = new Project({
    tasks: ["One", "Two\n  Depends on: one"],
    config: { via: "branch", steps: { plan: {}, race: RACE, land: {} } },
    agent: async ({ approach, n, write, mark, until }) => {
      if (!approach) return {};
      write("src/app.txt", `${approach} ${n}\n`);
      write("src/score.txt", approach === "fast" ? "2" : String(2 * n - 3));
      if (approach === "fast" || n > 1) return {};
      mark("racing");
      await until("thawed");
      return {};
    },
  });
  const remote = publish(project);
  const machines = await Promise.all([1, 2].map(() => new Machine(remote).work(server.address)));
  const run = shownOnFailure(
    project.start(["run", "--temporal", server.address, "--worker-timeout", "4", "--json"]),
  );
  await project.marked("racing");
  await eventually(() => project.read(".git/lineage/journal.jsonl").includes('"scored"'));
  const frozen = machines.find((machine) => machine.ran(project.turns()[0]));
  frozen.worker.child.kill("SIGSTOP");

  const { code, stdout, stderr } = await run.done;
  expect([code, states(JSON.parse(stdout))], stderr).toEqual([3, { one: "waiting", two: "waiting" }]);
  const before = project.git("-C", remote, "for-each-ref");
  project.mark("thawed");
  frozen.worker.child.kill("SIGCONT");
  await eventually(() => frozen.worker.soFar.stderr.includes("nothing more is pushed"));
  expect(project.git("-C", remote, "for-each-ref")).toBe(before);

  // The approach that had finished wins with the work that it pushed, and only the other is begun again.
  expect(project.git("show", "lineage/one:src/app.txt")).toBe("fast 1");
  expect(project.turns("race").slice(2)).toMatchObject([{ approach: "slow", start: "new" }]);
  expect((await project.visits("race")).map(({ memory }) => memory)).toMatchObject([
    { used: "brief", reasons: [{ code: "unavailable" }] },
    { used: "fork" },
  ]);
  expect(refsOn(project, remote).filter((ref) => ref.startsWith("refs/heads"))).toEqual([
    "refs/heads/lineage/one",
  ]);
}

slowTest(
  "races and proposals go as they do locally, and outlive a worker",
  async (context) => {
    requireGh(context);
    const server = await startTemporal(context);
    await Promise.all([proposes(server), outlivesAWorker(server)]);
  },
  600_000,
);

slowTest(
  "a comment is answered by a worker that has never seen the task, in a commit that is added to the pull request",
  async (context) => {
    requireGh(context);
    const server = await startTemporal(context);
    const project = new Project({
      config: { via: "pr", feedback: true, steps: { build: {}, land: {} } },
      agent: ({ n, write }) =>
        write(`src/${n}.txt`, "work\n") ?? { replies: [{ id: "F1", text: "Added it." }] },
    });
    const host = await Host.withGh(project);
    project.env.TEMPORAL_NAMESPACE = "team";
    const runOnNewWorker = async () => {
      const machine = new Machine(host.bare);
      host.logIn(machine);
      const { worker } = await machine.work(server.address);
      await project.exits(3, "run", "--temporal", server.address);
      worker.child.kill("SIGTERM");
      await worker.done;
      return host.git("rev-parse", "lineage/one");
    };
    const first = await runOnNewWorker();
    host.comment("lineage/one", { body: "Add another", file: "src/1.txt", line: 1 });
    const second = await runOnNewWorker();
    expect(host.git("rev-parse", `${second}~`)).toBe(first);
    expect(host.git("diff", "--name-only", first, second, "src")).toBe("src/2.txt");
    expect(host.posted("lineage/one")).toMatchObject([{ body: expect.stringMatching(/^Added it/) }]);
  },
  300_000,
);
