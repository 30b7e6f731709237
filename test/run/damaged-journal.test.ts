// A journal with a damaged line: docs/formats.md.
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { advance } from "../../src/core/journey/advance.ts";
import { entryText } from "../../src/core/log/entry-text.ts";
import { entryOf, notesOf } from "../../src/core/log/from-journey.ts";
import { experienceOf } from "../../src/core/memory/experience.ts";
import { deriveStatuses } from "../../src/core/schedule/statuses.ts";
import { treeOf } from "../../src/core/tree.ts";
import { rowContextOf, taskRows } from "../../src/frontends/cli/views/status.ts";
import { overviewViewOf } from "../../src/frontends/web/views/overview.ts";
import { loadConfig } from "../../src/project/config/config.ts";
import { JournalFold } from "../../src/project/journal/fold.ts";
import { slowTest } from "../support/full.ts";
import { Project, scratchFolder } from "../support/project.ts";

const JOURNAL = ".git/lineage/journal.jsonl";
const FIELDS_A_LINE = 4;

/** One needs a repair and is then sent back by its review, and Two parks with some work done. */
const agent = ({ task, step, n, write }) => {
  if (task === "two" && n === 1 && step === "build") {
    write("src/half.txt", "half");
    return { outcome: "blocked", why_stopped: "No key." };
  }
  if (step === "build") write(`src/${task}.txt`, task === "one" && n === 1 ? "BROKEN" : `${n}`);
  return step === "review" && task === "one" && n === 1
    ? { findings: [{ severity: "major", text: "No." }] }
    : {};
};

const pathsIn = (value, path = []) =>
  typeof value === "object" && value !== null
    ? Object.keys(value).flatMap((key) => [[...path, key], ...pathsIn(value[key], [...path, key])])
    : [];

function withField(line, path, value) {
  const event = JSON.parse(line);
  path.slice(0, -1).reduce((within, key) => within[key], event)[path.at(-1)] = value;
  return JSON.stringify(event);
}

/** Each way to damage the line at `at`, as the text that takes the place of it and the next line. */
function damagesOf(lines, at) {
  const [line, next = ""] = lines.slice(at, at + 2);
  // A higher `v` is a newer format, which is refused.
  const paths = pathsIn(JSON.parse(line)).filter(([key]) => key !== "v");
  const field = fc.tuple(
    fc.constantFrom(...paths),
    fc.constantFrom(undefined, null, 2, -1, "x", [], [null], {}),
  );
  return {
    missing: next,
    twice: line + line + next,
    cut: `${line.slice(0, line.length / 2)}\n${next}`,
    "cut, with its line feed": line.slice(0, line.length / 2) + next,
    swapped: next + line,
    "not text": line.replace(/"at":"/, "$&\xff") + next,
    "of an unknown type": `${withField(line, ["type"], "new")}\n${next}`,
    ...Object.fromEntries(
      fc
        .sample(field, { seed: at, numRuns: FIELDS_A_LINE })
        .map(([path, value]) => [
          `${path.join(".")} = ${JSON.stringify(value)}`,
          `${withField(line, path, value)}\n${next}`,
        ]),
    ),
  };
}

/** Carries a journey on to its end. Each action is answered as the first of its kind was in the sound journal. */
function carryOn(rules, begun, sound) {
  const first = (type) => sound.find((event) => event.type === type);
  const answers = {
    prepare: [first("prepared")],
    survey: [first("surveyed")],
    turn: [first("turn-started"), first("turn-ended")],
    gate: [sound.find(({ gate }) => gate?.problems.length === 0)],
    save: [first("saved")],
    land: [first("landing-tried")],
    park: [first("parked")],
  };
  const stamp = { task: begun.task.id, at: new Date().toISOString() };
  let state = advance(rules, begun, { type: "task-resumed", definition: begun.task, ...stamp });
  for (let steps = 0; state.actions.length > 0; steps++) {
    expect(steps).toBeLessThan(100);
    const [{ kind, visit }] = state.actions;
    for (const fact of answers[kind]) state = advance(rules, state.journey, { ...fact, visit, ...stamp });
  }
  return state.journey;
}

/** All that the commands make of a history. */
function readEverything(history, rules, sound) {
  const { journeys, whole } = history;
  const listed = journeys.map(({ task }) => ({ ...task, done: false }));
  const statuses = deriveStatuses({
    listed,
    onBase: [],
    entries: [],
    commits: new Map(),
    journeys,
    running: new Set(),
  });
  taskRows(statuses, [], rowContextOf(statuses));
  const quiet = { entries: [], needs: [], posted: [], underWay: new Map() };
  overviewViewOf({ ...quiet, statuses, journeys: whole, line: rules.line });
  experienceOf(whole, "scripted", "build", new Date().toISOString());
  for (const journey of whole) {
    treeOf(journey);
    const ended = journey.phase === "moving" ? carryOn(rules, journey, sound) : journey;
    expect(ended.phase).not.toBe("moving");
    entryText(
      entryOf(ended, {
        kind: ended.phase,
        at: ended.now,
        notes: notesOf(ended, ended.visits),
        branch: true,
        files: [],
      }),
    );
  }
}

slowTest("damage to any one line stops no reader, and costs at most its own task's journey", async () => {
  const project = new Project({ tasks: ["One", "Two"], agent });
  await project.exits(1, "run", "--jobs", "2");
  const lines = project.read(JOURNAL).split(/(?<=\n)/);
  const sound = lines.map((line) => JSON.parse(line));
  const rules = {
    line: loadConfig(project.root).line,
    abilities: { scripted: { resume: true, fork: true } },
  };
  const records = scratchFolder();
  const fold = (text) => {
    writeFileSync(join(records, "journal.jsonl"), text, "latin1");
    return JournalFold.readWhole(records);
  };
  const expected = fold(lines.join(""));
  expect(expected.describeDamage()).toEqual([]);

  for (const at of lines.keys()) {
    for (const [how, damaged] of Object.entries(damagesOf(lines, at))) {
      const what = `Line ${at + 1}, ${sound[at].type}: ${how}`;
      const upTo = (end) => [...lines.slice(0, at), damaged, ...lines.slice(at + 2, end)].join("");
      // A run may have been stopped just after the damaged write, so that the next one goes on from it.
      const stopped = fold(upTo(sound.findIndex(({ more }, index) => index > at && !more) + 1));
      expect(() => readEverything(stopped.history, rules, sound), what).not.toThrow();
      const found = fold(upTo(undefined));
      expect(() => readEverything(found.history, rules, sound), what).not.toThrow();

      const other = sound[at].task === "one" ? "two" : "one";
      // The last write is dropped whole if its last line is gone, as after a kill.
      if (at < lines.length - 2)
        expect(found.history.journeyOf(other), what).toEqual(expected.history.journeyOf(other));
      if (found.history.whole.length < 2)
        expect(found.describeDamage().join(), what).toMatch(/journal.jsonl:\d+: /);
      if (how === "twice") expect(found.history.journeys, what).toEqual(expected.history.journeys);
    }
  }
});

test("each command names the damage, and a run begins the unfinished task again from its branch", async () => {
  const project = new Project({ tasks: ["One", "Two"], agent });
  await project.exits(1, "run");
  const withoutStart = project.read(JOURNAL).replaceAll(/^.*"visit-started","visit":1,.*\n/gm, "");
  project.write({
    [JOURNAL]: `${withoutStart}not json\n`,
    ".git/lineage/inbox/1.json": '{"v":1,"type":"retried"}',
  });

  for (const command of ["status", "tree", "logs"]) {
    const { stderr } = await project.exits(0, command);
    expect(stderr).toMatch(/journal.jsonl:5: .* task one .* has landed, so you can go on/);
    expect(stderr).toMatch(/journal.jsonl:\d+: .* task two .* `lineage retry two`/);
    expect(stderr).toMatch(
      /journal.jsonl:\d+: This line of the journal is damaged: it is cut short, or is not JSON/,
    );
    expect(stderr).toMatch(/1.json: This decision is damaged: its "task" is wrong or missing/);
  }
  expect((await project.json("status")).tasks).toMatchObject([
    { state: "done", proof: {} },
    { state: "parked", reason: expect.stringContaining("No key") },
  ]);
  await project.exits(0, "retry", "two");
  expect((await project.exits(0, "run")).stderr).toContain("The journal is damaged");
  expect([project.landed(), project.read("src/half.txt")]).toEqual([["one", "two"], "half"]);
  expect(readdirSync(join(project.root, ".git/lineage/inbox"))).toEqual(["1.json.damaged"]);
  expect((await project.exits(0, "status")).stderr).toBe("");
});
