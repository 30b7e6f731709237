// What the clones of a fleet tell each other through the remote. None of it needs a server.
import { expect, onTestFinished, test, vi } from "vitest";
import { deriveStatuses } from "../../src/core/schedule/statuses.ts";
import { eventsToShare, missingEvents } from "../../src/fleet/core/sharing.ts";
import { readFleetBranch } from "../../src/fleet/local/branch.ts";
import { Repository } from "../../src/repo/repository.ts";
import { Project } from "../support/project.ts";
import { publish } from "./support.ts";

const JOURNAL = ".git/lineage/journal.jsonl";

/** A journey's events: its start, then one at each of `times`. The time "landed" lands it. */
function trail(task, journey, times = []) {
  const later = times.map((at) =>
    at === "landed" ? { type: "landing-tried", landing: { kind: "landed" }, at } : { type: "slept", at },
  );
  const start = { type: "task-started", journey, at: "0" };
  return [start, ...later].map((event) => ({ ...event, task }));
}

test("a clone takes in just what it lacks of a journey, and taking it in again adds nothing", () => {
  const shared = trail("a", "j", ["1", "2"]);
  const cases = {
    unknown: [[], shared],
    behind: [trail("a", "j", ["1"]), shared.slice(2)],
    ahead: [trail("a", "j", ["1", "2", "3"]), []],
    "begun anew since": [[...trail("a", "j", ["1"]), ...trail("a", "k")], []],
    "begun here too": [trail("a", "k", ["9"]), shared],
    "carried on here too": [trail("a", "j", ["1", "8", "9"]), shared],
  };
  for (const [name, [own, lacked]] of Object.entries(cases)) {
    expect(missingEvents(own, shared), name).toEqual(lacked);
    expect(missingEvents([...own, ...lacked], shared), name).toEqual([]);
  }
});

test("a journey is shared until its task is done", () => {
  const [going, added] = [trail("going", "new", ["1"]), trail("added", "j")];
  const own = [
    trail("going", "old", ["landed"]),
    going,
    added,
    trail("landed", "j", ["landed"]),
    trail("ticked", "j"),
    trail("private", "j"),
    trail("brief", "j", ["landed"]),
  ].flat();
  const before = ["going", "landed", "ticked"].flatMap((task) => trail(task, "j"));
  const changes = { also: new Set(["added", "brief"]), done: new Set(["ticked"]) };
  expect(eventsToShare(own, before, changes)).toEqual([...going, ...added]);
});

test("a secret that a task's text once held is not shared, nor later by a command that does not know it", async () => {
  const project = new Project();
  const remote = publish(project);
  for (const [name, value] of Object.entries(project.env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const key = "q7Lm2Xv9Rt4Zp8Kw3Nb6";
  const description = `Use ${key}, or postgres://dev:dev@localhost/app`;
  const definition = { id: "one", title: "One", description, source: "backlog" };
  const started = { v: 1, type: "task-started", task: "one", at: "2026-01-01", journey: "j", definition };
  project.write({ [JOURNAL]: `${JSON.stringify(started)}\n` });
  const repository = await Repository.open(project.root);

  for (const token of [key, ""]) {
    // Secrets are known for the life of a process, so each command gets modules of its own.
    vi.stubEnv("API_TOKEN", token);
    vi.resetModules();
    const { pushFleetBranch } = await import("../../src/fleet/run/share.ts");
    const sharing = { before: await readFleetBranch(repository, "origin"), going: null, also: ["one"] };
    await pushFleetBranch({ repository }, { remote: "origin", base: "main" }, sharing);
    expect(JSON.parse(project.git("-C", remote, "show", "lineage/_fleet:journal.jsonl"))).toMatchObject({
      definition: { description: "Use [masked], or postgres://dev:dev@localhost/app" },
    });
  }
});

test("a journey that another clone has landed is not carried on here, unless only its tidying up is left", () => {
  const stateOf = ({ source = "backlog", done = true, phase = "moving", due }) => {
    const task = { id: "a", title: "A", source };
    const listed = source === "backlog" ? [{ ...task, done }] : [];
    const journey = {
      id: "j",
      task,
      phase,
      due: null,
      visits: [{ step: "s", kind: "land", turns: [], gates: [], due: { kind: due } }],
    };
    const entries = [{ kind: "landed", journey: "j", task }];
    const sources = { listed, onBase: listed, entries, journeys: [journey] };
    const [status] = deriveStatuses({ ...sources, commits: new Map(), running: new Set() });
    return [status.state, status.journey?.id];
  };
  for (const source of ["backlog", "text"]) {
    expect(stateOf({ source, due: "turn" })).toEqual(["done", "j"]);
    expect(stateOf({ source, phase: "parked" })).toEqual(["done", "j"]);
    expect(stateOf({ source, due: "land" })).toEqual(["open", "j"]);
  }
  expect(stateOf({ done: false, due: "turn" })).toEqual(["open", undefined]);
});

test("a local run that takes over from a worker runs its own check, and does not resume the worker's session", async () => {
  const check = { do: "check", run: "grep 2 src/try.txt", on_fail: "build" };
  const project = new Project({
    config: { steps: { build: { memory: "resume" }, approve: {}, check, land: {} } },
    agent: ({ n, write }) => write("src/try.txt", `try ${n}`),
  });
  await project.exits(3, "run");
  // As a fleet leaves it: the session is a worker's, and the check is due with a stand-in for its command.
  const lines = project.read(JOURNAL).trim().split("\n");
  const { at, gate } = JSON.parse(lines.find((line) => line.includes('"type":"gated"')));
  const later = [
    { type: "visit-ended", visit: 2, verdict: { kind: "passed" } },
    { type: "action-due", action: { kind: "prepare" } },
    { type: "prepared", work: gate.work },
    {
      type: "visit-started",
      visit: 3,
      step: "check",
      kind: "check",
      round: 3,
      assignee: null,
      route: { to: "check" },
    },
    { type: "action-due", action: { kind: "check", visit: 3, command: "true" } },
  ].map((event) => `${JSON.stringify({ v: 1, at, task: "one", ...event })}\n`);
  const begun = project.read(JOURNAL).replace('"type":"turn-started"', '$&,"machine":"far"');
  project.write({ [JOURNAL]: begun + later.join("") });

  await project.exits(3, "run");
  expect(project.turns().map(({ start }) => start)).toEqual(["new", "new"]);
  expect((await project.visits("build"))[1].memory.reasons).toMatchObject([{ code: "unavailable" }]);
});
