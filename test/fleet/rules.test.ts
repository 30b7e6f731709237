// What needs no server: the dispatcher's rules, the lease on a real remote, and what is refused.
import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { MAX_FILE_BYTES } from "../../src/core/gate/changes.ts";
import { orderFor } from "../../src/core/landing/queue.ts";
import { reportOf } from "../../src/core/report.ts";
import { bareTurn } from "../../src/core/turn.ts";
import { dispatch } from "../../src/fleet/core/dispatch.ts";
import { endingOf, missingWorkerNotice } from "../../src/fleet/core/ending.ts";
import { newRunState } from "../../src/fleet/core/run-state.ts";
import {
  applyLostWorkflow,
  applyPlaceUpdate,
  applySpending,
  applyTaskUpdate,
  applyWorkerStatus,
} from "../../src/fleet/core/updates.ts";
import { withoutSettings } from "../../src/fleet/run/payloads.ts";
import { dataConverter, packedSize } from "../../src/fleet/temporal/codec.ts";
import { withinSizeLimit } from "../../src/fleet/worker/action.ts";
import { Lease, LeaseLost } from "../../src/fleet/worker/lease.ts";
import { parseConfig } from "../../src/project/config/config.ts";
import { Remote } from "../../src/repo/git/remote.ts";
import { prepareToPush } from "../../src/repo/landing/outgoing.ts";
import { Repository } from "../../src/repo/repository.ts";
import { CLAIM, UNPROVED } from "../core/proof/samples.ts";
import { PACKAGE, Project, Sandbox } from "../support/project.ts";
import { freePort, Machine, publish } from "./support.ts";

function fleetOf(tasks, workers, budget = null) {
  const terms = {
    run: "r",
    fleet: "f",
    patienceSeconds: 1,
    budget,
    rules: { line: parseConfig("test: none", PACKAGE).line },
  };
  const tickets = tasks.map((task) => ({
    task: { title: task.id, description: "", source: "backlog", ...task },
    state: "open",
    mark: "",
    heard: [],
  }));
  const runState = newRunState(terms, { only: null, maxTasks: null }, tickets);
  const arrive = (worker, now = 0) =>
    applyWorkerStatus(
      runState,
      { run: "r", boot: "1", owners: [], agents: [], state: "ready", ...worker },
      now,
    );
  for (const worker of workers) arrive(worker);
  const handOf = (id) => runState.hands.find(({ task }) => task.id === id).id;
  const orders = (now = 0) =>
    dispatch(runState, now).map(({ kind, hand, worker, brake }) =>
      [kind, hand.split("/").at(-1), worker ?? brake?.level].filter(Boolean).join(" "),
    );
  const tell = (id, news) => {
    applyTaskUpdate(runState, { hand: handOf(id), after: "", events: [], ...news });
    return orders();
  };
  return {
    board: runState,
    arrive,
    handOf,
    orders,
    tell,
    place: (id, worker, update) => applyPlaceUpdate(runState, { hand: handOf(id), worker, update }),
    orderOf: (id) => orderFor(runState.queue, handOf(id)),
    ask: (id, ask) => tell(id, { ask: { agent: null, home: null, silent: null, ...ask } }),
    end: (id, phase, held = null) =>
      tell(id, { end: { phase, held, parking: null, task: { id, title: id } } }),
  };
}

const named = (...names) => names.map((name) => ({ name, id: name }));

test("tasks land side by side, a worker that fell silent is not heard, and its commit is dropped", () => {
  const { board, orders, ask, place, orderOf } = fleetOf(named("a", "b"), named("x", "y", "z"));
  orders();
  expect([...ask("a", { lands: true }), ...ask("b", { lands: true })]).toEqual(["grant a x", "grant b y"]);
  place("a", "x", { type: "joined", files: [] });
  place("b", "y", { type: "joined", files: [] });
  place("a", "x", { type: "made", attempt: 1, commit: "A" });
  expect(orderOf("b")).toEqual({ attempt: 2, parent: "A", isFinal: false });
  expect(ask("a", { lands: true, silent: "x" })).toEqual(["grant a z"]);
  place("a", "x", { type: "joined", files: [] });
  expect([orderOf("b"), board.queue.places.length]).toEqual([
    { attempt: 3, parent: null, isFinal: false },
    1,
  ]);
});

test("a task keeps its place while it settles a conflict, but not while it waits for a worker", () => {
  const { orders, ask, tell, place, orderOf } = fleetOf(named("a", "b"), named("x", "y"));
  orders();
  for (const [id, worker] of ["ax", "by"]) {
    ask(id, { lands: true });
    place(id, worker, { type: "joined", files: ["log"] });
  }
  place("a", "x", { type: "failed", attempt: 1, conflicts: ["log"] });
  tell("a", { keepsPlace: true });
  expect(orderOf("b").attempt).toBe(0);
  expect(tell("a", { keepsPlace: true, ask: { agent: null, home: null, silent: "x" } })).toEqual([]);
  expect(orderOf("b").attempt).toBe(2);
});

test("a task waits for the worker that has its session, and two that cross do not wait for each other", () => {
  const { orders, ask } = fleetOf(named("a", "b"), named("x", "y", "z"));
  orders();
  expect(ask("a", { home: "y" })).toEqual([]);
  expect(ask("b", { home: "x" })).toEqual(["grant a y", "grant b x"]);
});

test("a task waits for its session's worker to check the base, but not for one that died doing so", () => {
  const { arrive, orders, ask } = fleetOf(named("a"), [{ name: "x" }, { name: "y", state: "checking" }]);
  orders();
  expect(ask("a", { home: "y" })).toEqual([]);
  arrive({ name: "y", state: "checking" }, 2000);
  expect([orders(4000), orders(6000)]).toEqual([[], ["grant a x"]]);
});

test("no command goes to the server", () => {
  const race = "race: { approaches: [Use KEY, Do not], score: ./score KEY }";
  const steps = `{ build: { allow: [./login KEY] }, ${race}, e2e: { do: check, run: ./e2e KEY }, land: {} }`;
  const { line } = parseConfig(`test: none\nsteps: ${steps}`, PACKAGE);
  expect(JSON.stringify(withoutSettings(line))).not.toContain("KEY");
});

test("a secret or a huge file that an agent has committed is in no commit that is pushed", async () => {
  const project = new Project();
  for (const [name, value] of Object.entries(project.env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const repository = await Repository.open(project.root);
  const site = { repository, base: "main", config: { exempt: ["data/**"] } };
  const head = () => project.git("rev-parse", "HEAD");
  project.git("switch", "-qc", "work");
  project.commit({ "data/large.bin": "\0".repeat(MAX_FILE_BYTES + 1) });
  let pushed = head();
  expect(await prepareToPush(site, "work", pushed, null)).toBe(pushed);

  const hazards = { ".env": "API_KEY=q7Lm2Xv9Rt4Zp8Kw3Nb6", "dump.bin": "\0".repeat(MAX_FILE_BYTES + 2) };
  for (const [path, text] of Object.entries(hazards)) {
    project.commit({ [path]: text });
    expect(await prepareToPush(site, "work", head(), pushed)).toBeNull();
    project.git("rm", "-q", path);
    project.commit({ "work.txt": path });
    const fit = await prepareToPush(site, "work", head(), pushed);
    expect([head(), project.git("status", "--porcelain")]).toEqual([fit, ""]);
    expect(project.git("log", "--format=%P", "--name-only", `${pushed}..`)).toBe(`${pushed}\n\nwork.txt`);
    pushed = fit;
  }
});

test("a task waits for its dependency and for a worker that serves its owner, and the run says so", () => {
  const tasks = [
    { id: "a", owners: ["ann"] },
    { id: "b", dependsOn: ["a"] },
  ];
  const { board: runState, arrive, orders, end } = fleetOf(tasks, [{ name: "x", owners: ["bob"] }]);
  expect([orders(), endingOf(runState, 0)]).toEqual([[], undefined]);
  expect(missingWorkerNotice(runState)).toBe(
    'Task a waits for a worker that serves the agent "claude" and the owner "ann".',
  );
  arrive({ name: "y" });
  expect(orders()).toEqual(["start a"]);
  expect(end("a", "landed")).toEqual(["start b"]);
});

test("an expired login takes one worker out, and the run pauses only when none is left", () => {
  const { board: runState, arrive, orders, end } = fleetOf(named("a", "b", "c", "d"), named("x", "y"));
  const held = { reason: "Log in again.", pausesRun: true };
  orders();
  expect(end("a", "moving", held)).toEqual([]);
  arrive({ name: "x" });
  expect(end("b", "landed")).toEqual(["start c"]);
  expect(end("c", "moving", held)).toEqual([]);
  expect(endingOf(runState, 0).halt).toBe("No worker can go on. x: Log in again.");
  arrive({ name: "x", boot: "2" });
  expect(orders()).toEqual(["start d"]);
});

test("the budget counts turns under way on every worker, and what a dead worker last told", () => {
  const { board: runState, handOf, orders, ask, tell } = fleetOf(named("a", "b", "c"), named("x", "y"), 5);
  orders();
  for (const id of ["a", "b"]) ask(id, { paid: true });
  const turn = { ...bareTurn({ kind: "interrupted" }), usage: { usd: 3 } };
  applySpending(runState, { hand: handOf("a"), visit: 1, usd: 3 });
  expect(tell("a", { events: [{ type: "turn-ended", visit: 1, turn }] })).toEqual([]);
  applySpending(runState, { hand: handOf("a"), visit: 1, usd: 3 });
  expect(orders()).toEqual([]);
  // Two approaches of a race.
  for (const visit of [1, 2]) applySpending(runState, { hand: handOf("b"), visit, usd: 1 });
  expect(orders()).toEqual(["brake a spent", "brake b spent"]);
  expect([ask("a", { paid: true }), ask("a", { lands: true })]).toEqual([[], ["grant a x"]]);
});

test("a task whose workflow is gone frees its worker and the queue, holds up its dependant, and is not started again", () => {
  const tasks = [...named("a", "b"), { id: "c", dependsOn: ["a"] }, { id: "d" }];
  const { board: runState, handOf, orders, ask, end, place, orderOf } = fleetOf(tasks, named("x", "y"));
  orders();
  const [a, b] = ["a", "b"].map((id) => ({ hand: handOf(id), how: "was terminated" }));
  expect([...ask("a", { lands: true }), ...ask("b", { lands: true })]).toEqual(["grant a x", "grant b y"]);
  for (const [id, worker] of ["ax", "by"]) place(id, worker, { type: "joined", files: [] });
  expect(orderOf("b").attempt).toBe(0);
  expect(applyLostWorkflow(runState, a).task).toBe("a");
  expect([orders(), orderOf("b").attempt]).toEqual([["start d"], 2]);
  expect([...end("b", "landed"), ...end("d", "landed")]).toEqual([]);
  expect(applyLostWorkflow(runState, b)).toBeUndefined();
  expect(endingOf(runState, 0).halt).toContain("The workflow of task a was terminated");
});

test("a worker at a usage limit keeps its task and takes no other, while the rest go on", () => {
  const { orders, ask, end } = fleetOf(named("a", "b", "c", "d"), named("x", "y"));
  orders();
  expect([...end("b", "landed"), ...end("c", "landed")]).toEqual(["start c", "start d"]);
  expect(ask("a", { home: "x", paid: true })).toEqual(["grant a x"]);
});

test("a red base ends the run once every worker has had time to find it so, and not while one finds it green", () => {
  const red = { name: "x", state: "unfit", why: "The base is red.", redBase: { cause: "It failed" } };
  const { board: runState, arrive, orders } = fleetOf(named("a"), [red]);
  runState.gathering = 5000;
  expect([orders(), endingOf(runState, 4000)]).toEqual([[], undefined]);
  expect(endingOf(runState, 6000).redBase.cause).toBe("It failed");
  arrive({ name: "y" });
  expect([endingOf(runState, 6000), orders(6000)]).toEqual([undefined, ["start a"]]);
});

test("a word that is delivered twice starts its task once", () => {
  const { board: runState, orders, tell, end } = fleetOf(named("a"), named("x"));
  const word = {
    task: runState.tickets[0].task,
    state: "open",
    journey: { visits: [] },
    mark: "",
    heard: [],
  };
  orders();
  runState.reopened.push(word);
  expect(orders()).toEqual([]);
  expect(end("a", "parked")).toEqual(["start a"]);
  runState.reopened.push(word);
  tell("a", { end: { phase: "parked", task: word.task }, events: [{ type: "retried" }] });
  expect(runState.hands).toEqual([]);
});

test("a retried task is built from the text that the run began with, and not from what it stopped with", () => {
  const { board: runState, orders, end } = fleetOf([{ id: "a", description: "Edited" }], named("x"));
  const task = { ...runState.tickets[0].task, description: "Old" };
  orders();
  end("a", "parked");
  runState.reopened.push({ task, state: "open", journey: { task, visits: [] }, mark: "", heard: [] });
  expect(dispatch(runState, 0)).toMatchObject([{ ticket: { task: { description: "Edited" } } }]);
});

test("a report that is too large to send blocks its step, and its cost is kept", () => {
  const report = reportOf({ outcome: "done", state: randomBytes(250_000).toString("base64") });
  const turn = { ...bareTurn({ kind: "reported", report }), usage: { usd: 2 } };
  const facts = withinSizeLimit({ type: "turn-ended", visit: 1, turn });
  expect(facts).toMatchObject([{ turn: { usage: { usd: 2 }, end: { report: { outcome: "blocked" } } } }]);
  expect(packedSize(facts)).toBeLessThan(1000);
});

test("a gate's proof and claims are sent whole, or shortened where they would not fit", () => {
  const gated = (output) => {
    const proof = { ...UNPROVED, findings: [{ ...UNPROVED.findings[0], output }] };
    return {
      type: "gated",
      visit: 1,
      gate: { proof, claims: [{ ...CLAIM, check: { ...CLAIM.check, output } }] },
    };
  };
  expect(withinSizeLimit(gated("sum: 3"))).toEqual([gated("sum: 3")]);
  const facts = withinSizeLimit(gated(randomBytes(250_000).toString("base64")));
  const proof = { counts: UNPROVED.counts, findings: [{ decision: UNPROVED.findings[0].decision }] };
  expect(facts).toMatchObject([{ gate: { proof, claims: [{ fact: CLAIM.fact }] } }]);
  expect(packedSize(facts)).toBeLessThan(2000);
});

test("the server is sent no secret in a claim's command or output, or in a test's name", async () => {
  const key = `ghp_${randomBytes(18).toString("hex")}`;
  const check = { ...CLAIM.check, command: `./try --token ${key}`, output: key };
  const gate = { proof: { ...UNPROVED, broken: [key] }, claims: [{ ...CLAIM, check }] };
  const payload = {
    metadata: { encoding: Buffer.from("json/plain") },
    data: Buffer.from(JSON.stringify(gate)),
  };
  const [sent] = await dataConverter.payloadCodecs[0].encode([payload]);
  expect(sent.data.toString()).toBe(JSON.stringify(gate).replaceAll(key, "[masked]"));
});

test("a run of 10,000 tasks fits in a payload, and sheds each that lands", () => {
  const tasks = Array.from({ length: 10_000 }, (_, index) => ({
    id: `task-${index}`,
    title: `Fix part ${index}`,
  }));
  const { board: runState, orders, end } = fleetOf(tasks, named("x"));
  expect(packedSize(runState)).toBeLessThan(500_000);
  orders();
  expect(end("task-0", "landed")).toEqual(["start task-1"]);
  expect(runState.tickets).toHaveLength(9999);
});

test("the remote refuses a worker that has been replaced, though the base has not moved", async () => {
  const project = new Project();
  const remote = publish(project);
  for (const [name, value] of Object.entries(project.env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const [old, next] = await Promise.all(
    ["old", "next"].map(async (worker) => {
      const machine = new Machine(remote);
      machine.commit({ "work.txt": worker });
      const repository = await Repository.open(machine.root);
      const by = { repository, remote: new Remote(repository, "origin"), worker };
      return {
        commit: machine.git("rev-parse", "HEAD"),
        lease: (epoch) => new Lease(by, { id: "one" }, epoch),
      };
    }),
  );
  const base = project.git("rev-parse", "main");
  const refs = () => project.git("-C", remote, "for-each-ref");
  const branch = "refs/heads/lineage/one";
  const [stale, fresh] = [old.lease(1), next.lease(2)];
  await stale.claim();
  expect(await fresh.claim()).toBe("old");

  const before = refs();
  await expect(stale.moveBase("main", base, old.commit)).rejects.toThrow(LeaseLost);
  await expect(stale.push(branch, old.commit)).rejects.toThrow(LeaseLost);
  await expect(old.lease(1).claim()).rejects.toThrow(LeaseLost);
  expect(refs()).toBe(before);

  await fresh.push(branch, next.commit);
  expect(await fresh.moveBase("main", base, next.commit)).toBe(true);
  await fresh.remove([branch, "refs/lineage/leases/one"]);
  await expect(stale.push(branch, old.commit)).rejects.toThrow(LeaseLost);
  expect(refs()).toBe(`${next.commit} commit\trefs/heads/main`);

  const other = old.lease(3);
  await other.claim();
  expect(await other.moveBase("main", base, old.commit)).toBe(false);
});

test("a missing remote, --jobs and a server that is down are refused before anything starts", async () => {
  const address = `127.0.0.1:${await freePort()}`;
  const [lone, plain] = [new Project(), new Project()];
  publish(plain);
  const machine = new Machine(join(plain.scratch, "remote.git"));
  const refusals = await Promise.all([
    lone.exits(2, "run", "--temporal", address),
    lone.exits(2, "run", "--temporal", address, "--jobs", "2"),
    plain.exits(2, "run", "--temporal", address),
    machine.exits(2, "worker", "--temporal", address),
  ]);
  const down = `The Temporal server at ${address} cannot be used`;
  expect(refusals.map(({ stderr }) => stderr)).toEqual(
    ['There is no remote "origin"', "start another worker", down, down].map((text) =>
      expect.stringContaining(text),
    ),
  );
  expect(await plain.task("one")).toMatchObject({ state: "open" });
});

test("without Temporal's packages, the message names the command that installs them where Lineage is", () => {
  const { scratch, root, env } = new Sandbox();
  const messageIn = (folder) => {
    const own = join(folder, "node_modules/session-lineage");
    mkdirSync(own, { recursive: true });
    for (const name of ["dist/cli", "package.json"])
      cpSync(join(PACKAGE, name), join(own, name), { recursive: true });
    const args = [join(own, "dist/cli/main.js"), "worker", "--temporal", "127.0.0.1:1"];
    const { status, stderr } = spawnSync(process.execPath, args, { cwd: root, env, encoding: "utf8" });
    expect(status).toBe(2);
    return stderr;
  };
  expect(messageIn(join(scratch, "lib"))).toContain(
    `npm install --global --prefix "${scratch}" @temporalio/activity`,
  );
  writeFileSync(join(root, "package.json"), "{}");
  expect(messageIn(root)).toContain(`npm install --save-dev --prefix "${root}" @temporalio/activity`);
});
