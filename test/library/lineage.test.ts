import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { InputError, openLineage } from "../../src/index.ts";
import { answer, save, user } from "../audit/support.ts";
import { Project, TEST } from "../support/project.ts";
import { aborted, enter } from "./support.ts";

const DONE = { outcome: "done", state: "Built" };
const STRAIGHT = { build: {}, land: {} };

function build({ directory, task, readOnly }) {
  if (!readOnly) writeFileSync(join(directory, `src/${task}.txt`), task);
  return DONE;
}

function open(project, turn, { abilities, backlog, ...config } = {}) {
  return openLineage({
    directory: project.root,
    agents: { mine: { abilities, turn } },
    config: { backlog: "TODO.md", test: TEST, steps: STRAIGHT, ...config },
    backlog,
  });
}

test("two repositories run at once in a process that is left as it was, and results are those of --json", async () => {
  const gated = { build: {}, ok: { do: "approve", on_fail: "build" }, land: {} };
  const [first, second] = [enter(new Project({ config: { steps: gated } })), new Project({ tasks: ["Two"] })];
  const listeners = () => ["SIGINT", "SIGTERM", "SIGHUP", "exit"].map((name) => process.listenerCount(name));
  const before = listeners();
  const writes = [vi.spyOn(process.stdout, "write"), vi.spyOn(process.stderr, "write")];
  const prompts = [];
  const scripted = {
    turn(turn) {
      expect(listeners()).toEqual(before);
      prompts.push(turn.prompt);
      turn.spend({ input: 10, output: 5, usd: 0.5 });
      return build(turn);
    },
  };
  const one = await openLineage({ directory: first.root, agents: { scripted } });
  const two = await open(second, build);
  const events = [];
  const onEvent = (event) => events.push(event);

  const { order } = await one.dryRun();
  const ends = await Promise.all([one.run({ onEvent }), two.run()]);
  expect(ends.map(({ end }) => end)).toEqual(["paused", "done"]);
  expect(order[0].prompts[0].prompt).toBe(prompts[0]);
  expect(second.landed()).toEqual(["two"]);
  expect(await one.reject("one", { why: "Too plain" })).toEqual({
    version: 1,
    task: "one",
    recorded: "rejected",
  });
  await one.run();
  expect(prompts.at(-1)).toContain("Too plain");
  await one.approve("One");
  const result = await one.run({ onEvent });
  for (const write of writes) expect(write).not.toHaveBeenCalled();
  vi.restoreAllMocks();

  const commit = first.git("rev-parse", "main");
  expect(events.map(({ type, step }) => [type, step].join(" ").trim())).toEqual([
    "task-started",
    "visit-started build",
    "spending",
    "visit-ended build",
    "visit-started ok",
    "task-waiting",
    "task-started",
    "visit-ended ok",
    "visit-started land",
    "visit-ended land",
    "task-landed",
  ]);
  expect(events.at(-1)).toEqual({ type: "task-landed", task: "one", commit });
  expect(result).toMatchObject({ end: "done", usage: { usd: 1 }, tasks: [{ id: "one", commit }] });

  const { entry } = await one.handoff({ state: "Half of it", why_stopped: "It is late", next: ["The rest"] });
  expect(first.read(entry)).toContain("It is late");
  for (const name of ["status", "tree", "tasks", "check", "pickup", "audit"])
    expect(await one[name](), name).toStrictEqual(await first.json(name));
  const transcript = save(join(first.scratch, "session.jsonl"), [user("Go on"), answer("first")]);
  const advice = await one.advise({ session: "../session.jsonl", refuted: ["It is the cache"] });
  expect(advice).toMatchObject({ version: 1, use: "brief", session: { path: transcript } });
  expect(advice.reasons.map(({ code }) => code)).toContain("refuted");
  const below = await openLineage({ directory: join(first.root, "src") });
  expect((await below.tasks({ file: "../TODO.md" })).tasks).toMatchObject([{ id: "one", done: true }]);
});

test("a signal, `stop --now` and a listener's error each stop a run, and the next one resumes its session", async () => {
  const project = enter(new Project());
  const sessions = [];
  let meanwhile;
  const lineage = await open(
    project,
    async (turn) => {
      sessions.push(turn.session);
      if (!meanwhile) return build(turn);
      turn.spend({ input: 1 });
      await meanwhile();
      await aborted(turn.signal);
      throw turn.signal.reason;
    },
    { abilities: { resume: true } },
  );

  const stop = new AbortController();
  meanwhile = () => stop.abort();
  expect(await lineage.run({ signal: stop.signal })).toMatchObject({
    end: "interrupted",
    tasks: [{ state: "open" }],
  });
  // A SIGINT would end this test's own process.
  meanwhile = () => project.exits(0, "stop", "--now");
  expect((await lineage.run()).end).toBe("interrupted");
  meanwhile = () => expect(lineage.run()).rejects.toThrow("Another run is already working");
  const error = new Error("A bug in the listener");
  await expect(
    lineage.run({ onEvent: ({ type }) => type === "spending" && Promise.reject(error) }),
  ).rejects.toBe(error);
  meanwhile = undefined;
  expect((await lineage.run()).end).toBe("done");

  expect(sessions.map(({ start }) => start)).toEqual(["new", "resume", "resume", "resume"]);
  expect(new Set(sessions.map(({ id }) => id)).size).toBe(1);
});

test("an agent's throw parks only its task, and the run's budget pauses the run", async () => {
  const project = enter(new Project({ tasks: ["Bad", "Dear"] }));
  const lineage = await open(project, async ({ task, spend, signal }) => {
    if (task === "bad") throw new Error("No model today");
    spend({ output: 1, usd: 3 });
    await aborted(signal);
  });
  const events = [];
  const result = await lineage.run({ budget: 2, onEvent: (event) => events.push(event) });
  expect(result).toMatchObject({ end: "parked", spent: { usd: 3 } });
  expect(result.tasks).toMatchObject([
    { state: "parked" },
    { state: "waiting", reason: expect.stringContaining("$2") },
  ]);
  expect(events).toContainEqual({
    type: "task-parked",
    task: "bad",
    reason: expect.stringContaining("No model today"),
  });
  expect((await lineage.retryAll()).tasks).toEqual(["bad"]);
});

test("a backlog is told of a landing until it has heard, and the task is built once", async () => {
  const project = enter(new Project());
  const [told, built] = [[], []];
  const backlog = {
    list: () => [
      { id: "B/2", title: "Second", depends_on: ["A 1", "closed-long-ago"] },
      { id: "A 1", title: "First" },
    ],
    onLanded(task) {
      if (told.push(task) === 1) throw new Error("The tracker is down");
    },
  };
  const turn = (each) => built.push(each.task) && build({ ...each, task: String(built.length) });
  const lineage = await open(project, turn, { backlog });

  const waiting = await lineage.run();
  expect(waiting.end).toBe("paused");
  expect(waiting.tasks[1].reason).toContain("The tracker is down");
  const { end, tasks } = await lineage.run();
  expect(end).toBe("done");
  await lineage.run();
  const [second, first] = tasks.map(({ id, title, commit }) => ({ id, title, commit }));
  expect(told).toEqual([first, first, second]);
  expect(built).toEqual(["A 1", "B/2"]);
  expect(project.read("TODO.md")).toBe("- [ ] One\n");
});

test("bad input is an InputError, with its cause and the next step", async () => {
  const project = enter(new Project());
  const directory = project.root;
  const lineage = await openLineage({ directory });
  const listing = async (list) => (await openLineage({ directory, backlog: { name: "Jira", list } })).tasks();
  const task = (id, more) => ({ id, title: "A task", ...more });
  const cases = [
    [() => openLineage(), "`options` is missing"],
    [() => openLineage({ directory: join(directory, "gone") }), "There is no folder"],
    [
      () => openLineage({ directory, agents: { mine: () => {} } }),
      "`options.agents.mine` cannot be a function",
    ],
    [() => openLineage({ directory, backlog: {} }), "`options.backlog.list` is missing"],
    [() => lineage.run({ budgt: 5 }), /no setting "budgt".*"budget"/s],
    [() => lineage.run({ budget: Number.NaN }), "`options.budget` cannot be NaN"],
    [() => lineage.run({ tasks: [] }), "leave it out to work them all"],
    [() => lineage.run({ text: "TODO.md" }), "TODO.md is a file"],
    [() => lineage.run({ workerTimeout: 5 }), "is for a fleet"],
    [async () => (await open(project, build)).run({ temporal: "unused" }), "workers read lineage.yaml"],
    [() => lineage.approve("won"), 'There is no task "won"'],
    [() => lineage.reject("one", { why: " " }), "It is empty"],
    [() => lineage.handoff({ state: "Half", kep: [] }), /no setting "kep".*"keep"/s],
    [() => lineage.advise(), `No Claude Code or Codex session was found for ${directory}`],
    [() => lineage.audit({ since: new Date(Number.NaN) }), "Expected a Date"],
    [async () => (await open(project, build, { agent: "mien" })).status(), /^config\.agent: .*"mine"/s],
    [
      async () => (await open(project, build, { agents: { mine: { turn: build } } })).status(),
      "beside `config`",
    ],
    [() => listing(() => Promise.reject(new Error("401"))), "Jira: `list` failed: 401."],
    [() => listing(() => undefined), "Jira: `tasks` is missing"],
    [() => listing(() => [task(7)]), "`tasks.0.id` cannot be 7"],
    [() => listing(() => [task("a\nb")]), "Expected one line"],
    [() => listing(() => [task("a", { dependsOn: [] })]), '"depends_on"'],
    [() => listing(() => [task("a"), task("a")]), 'Two tasks have the id "a"'],
    [() => listing(() => [task("a"), task("A")]), "in more than letter case"],
    [() => listing(() => [task("a", { depends_on: ["b"] }), task("b", { depends_on: ["a"] })]), "a → b → a"],
  ];
  for (const [call, message] of cases) {
    const error = await call().catch((thrown) => thrown);
    expect(error, String(message)).toBeInstanceOf(InputError);
    expect(error.message).toMatch(message);
    expect(error.complaints[0].fix).not.toBe("");
  }
  await expect(lineage.check({ signal: AbortSignal.abort("Enough") })).rejects.toBe("Enough");
});

test("a revert tells the program's backlog, names what depends on the task, and waits for no run", async () => {
  const project = enter(new Project());
  const done = new Set();
  const backlog = {
    list: () => [
      { id: "a", title: "First", done: done.has("a") },
      { id: "b", title: "Second", done: done.has("b"), depends_on: ["a"] },
    ],
    onLanded: ({ id }) => done.add(id),
    onReverted: ({ id }) => done.delete(id),
  };
  const lineage = await open(
    project,
    async (turn) => {
      await expect(lineage.revert("a", { why: "No" })).rejects.toThrow("lineage stop");
      return build(turn);
    },
    { backlog },
  );
  expect((await lineage.run()).end).toBe("done");
  await expect(lineage.revert("a", {})).rejects.toThrow(InputError);
  expect(await lineage.revert("a", { why: "No" })).toMatchObject({ files: ["src/a.txt"], dependants: ["b"] });
  expect((await lineage.status()).tasks.map(({ state }) => state)).toEqual(["parked", "done"]);
});
