import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { History } from "../../src/core/history.ts";
import { NO_USAGE } from "../../src/core/usage.ts";
import { designExperiment } from "../../src/experiment/design.ts";
import { examineJudge } from "../../src/experiment/judge.ts";
import { listExperiments, saveExperiment } from "../../src/experiment/store.ts";
import { loadVariation } from "../../src/experiment/vary.ts";
import { loadConfig } from "../../src/project/config/config.ts";
import { openWorkspace } from "../../src/project/workspace.ts";
import { Project, scratchFolder } from "../support/project.ts";

function vary(text, yaml = "test: none") {
  const root = scratchFolder();
  writeFileSync(join(root, "lineage.yaml"), yaml);
  return loadVariation({ vary: text }, root, loadConfig(root));
}

const stepsOf = ({ arms, step }) =>
  arms.map(({ config }) => config.line.find(({ name }) => name === step.name));

test.each([
  [
    "land.memory=fresh,resume",
    [
      { memory: "fresh", from: undefined },
      { memory: "resume", from: "build" },
    ],
  ],
  ["build.budget.usd=1, 2.5", [{ budget: { usd: 1 } }, { budget: { usd: 2.5 } }]],
  [
    "review.on_fail.memory=resume,brief",
    [{ onFail: { to: "build", memory: "resume" } }, { onFail: { memory: "brief" } }],
  ],
  ["build.reads=[task],[task, plan]", [{ reads: ["task"] }, { reads: ["task", "plan"] }]],
  ["build.model=sonnet[1m],4.50", [{ model: "sonnet[1m]" }, { model: "4.50" }]],
  [
    `build.prompt="Go, now",{{ task.title }}: don't stop`,
    [{ prompt: "Go, now" }, { prompt: "{{ task.title }}: don't stop" }],
  ],
  ["land.retest=true,false", [{ retest: true }, { retest: false }]],
])("--vary %s", (text, expected) => {
  expect(stepsOf(vary(text))).toMatchObject(expected);
});

test("an arm changes one step of the user's line, however that is written", () => {
  const yaml = `test: none
steps:
  v1.build: &builder { do: build, model: small }
  2: *builder
  review: { on_fail: v1.build }
  land:
`;
  const [, { config }] = vary("v1.build.model=small,large", yaml).arms;
  expect(config.line.map(({ name, model }) => [name, model])).toEqual([
    ["v1.build", "large"],
    ["2", "small"],
    ["review", undefined],
    ["land", undefined],
  ]);
  expect(stepsOf(vary("review.on_fail.memory=resume,brief", yaml))[1].onFail).toEqual({
    to: "v1.build",
    memory: "brief",
  });
});

test("varying one step's agent leaves the other steps with theirs", () => {
  const { arms } = vary(
    "build.agent=mine,codex",
    "test: none\nagents: { mine: { type: command, command: x } }",
  );
  expect(arms.map(({ config }) => config.line.map(({ agent }) => agent).join())).toEqual([
    "mine,mine,mine",
    "codex,mine,mine",
  ]);
});

test.each([
  ["memory=fresh,resume", /names no setting.*step\.setting=one,other/s],
  ["lnad.memory=fresh,resume", /no step "lnad".*Did you mean "land"/s],
  ["land.memroy=fresh,resume", /no setting "memroy".*Did you mean "memory"/s],
  ["land.memory=fresh,resme", /^--vary land.memory=resme: .*Did you mean "resume"/s],
  ["land.memory=fresh,cold", /cold session is read-only/],
  ["land.memory=fresh", /from 2 to 4 values/],
  ["land.memory=fresh,", /from 2 to 4 values/],
  ["land.via=merge,pr", /scratch branch/],
  ["build.agent=claude,codx", /no agent "codx"/],
  ["build.run=a,b", /means nothing for a step of kind build/],
  ["build.reads=[task],[plan", /not valid YAML/],
  ["build.__proto__.model=a,b", /no setting "__proto__"/],
])("--vary %s is refused", (text, message) => {
  expect(() => vary(text)).toThrow(message);
});

test("the judge gets the uncommitted paths that it names, however it names them", async () => {
  const project = new Project();
  project.write({ "hidden/a.sh": "true" });
  const notices = [];
  const workspace = await openWorkspace(project.root, (text) => notices.push(text));
  const filesOf = (command) => examineJudge(workspace, command, "HEAD");

  for (const command of ["sh hidden/*.sh", 'sh "hidden/$LINEAGE_TASK.sh"', "ls --in=./hidden src/*"])
    expect(await filesOf(command), command).toEqual(["hidden"]);
  expect(await filesOf('ls "$LINEAGE_ROOT/hidden" ./* src')).toEqual([]);
  expect(notices).toEqual([]);
  expect(await filesOf("ls hidden")).toEqual([]);
  expect(notices).toEqual([expect.stringContaining("write ./hidden.")]);
});

test.each([
  ["prompt.md", "Do it another way."],
  ["mcp.json", '{ "mcpServers": { "docs": { "command": "docs" } } }'],
])("an edit to %s, which a step names, is not taken for an upgrade", async (file, text) => {
  const project = new Project({
    files: { "prompt.md": "Do it.", "mcp.json": '{ "mcpServers": {} }' },
    config: { steps: { build: { prompt: "./prompt.md", mcp: "mcp.json" }, land: {} } },
  });
  const design = async () =>
    designExperiment(await openWorkspace(project.root, () => {}), new History(), { vary: "build.model=a,b" });
  saveExperiment(join(project.root, ".git/lineage"), (await design()).experiment);

  project.write({ [file]: text });
  await expect(design()).rejects.toThrow("changed since experiment 1 began");
});

test("what cannot give a pair, or cannot be carried on, is refused before anything is run", async () => {
  const project = new Project({
    files: { "TODO.md": "- [ ] One\n- [ ] Two\n- [ ] Three\n- [x] Old\n", "judge.sh": "true" },
  });
  const notices = [];
  const design = async (asked, options) =>
    designExperiment(
      await openWorkspace(project.root, (text) => notices.push(text)),
      new History(),
      { vary: "land.model=a,b", ...asked },
      options,
    );
  const tasks = async (list) => (await design({ tasks: list })).experiment.plan.tasks.map(({ id }) => id);

  expect([await tasks("2"), await tasks("three, one")]).toEqual([
    ["one", "two"],
    ["three", "one"],
  ]);
  await expect(design({ tasks: "1" })).rejects.toThrow("One task can give no pair");
  await expect(design({ repeat: 1e8 })).rejects.toThrow("at most 100");
  await expect(design({ tasks: "0" })).rejects.toThrow("A number is how many");
  await expect(design({ tasks: "one,old" })).rejects.toThrow("Task old is done already");
  await expect(design({ tasks: "one,twoo" })).rejects.toThrow('Did you mean "two"');
  await expect(design({ judge: "./missing.sh" })).rejects.toThrow('program "./missing.sh" was not found');

  const { experiment } = await design({ judge: "sh judge.sh" });
  expect(notices).toEqual([expect.stringContaining("judge.sh is committed, so agents can read")]);
  const records = join(project.root, ".git/lineage");
  saveExperiment(records, experiment);
  const ids = [await design({}), await design({ repeat: 2 }), await design({}, { anew: true })];
  expect(ids.map((each) => each.experiment.id)).toEqual(["1", "2", "2"]);

  const save = (fields) => saveExperiment(records, { ...experiment, ...fields });
  const unreached = (task) => ({ kind: "lead-in", task, round: 1, usage: NO_USAGE, reached: false });
  save({ parts: ["one", "two", "three"].map(unreached) });
  const finished = [await design({ judge: "sh judge.sh", repeat: 1 }), await design({})];
  expect(finished.map(({ begun }) => begun)).toEqual([true, false]);
  save({ underWay: [{ due: { kind: "lead-in" }, branches: { pruned: "1".repeat(40) }, usage: NO_USAGE }] });
  await expect(design({})).rejects.toThrow(/no longer has a commit.*--new/s);

  save({});
  const yaml = project.read("lineage.yaml");
  for (const changed of [`${yaml}retest: false`, `${yaml}setup: make`, yaml.replace("agent.mjs", "b.mjs")]) {
    project.write({ "lineage.yaml": changed });
    await expect(design({})).rejects.toThrow(/changed since experiment 1 began.*--new/s);
  }

  // Another release hashes the same configuration differently, and 0.1 stored no `written`.
  save({ settings: "older" });
  await expect(design({})).rejects.toThrow("changed since experiment 1 began");
  project.write({ "lineage.yaml": `# A comment\n${yaml}` });
  for (const written of [experiment.written, undefined]) {
    save({ settings: "older", written, parts: ["one", "two", "three"].map(unreached) });
    expect((await design({ judge: "sh judge.sh" })).begun).toBe(true);
    expect(notices.at(-1)).toMatch(/run by another release.*--new/);
    save({ settings: "older", written });
    const carriedOn = {
      settings: experiment.settings,
      written: experiment.written,
      plan: { upgraded: true },
    };
    expect(await design({})).toMatchObject({ begun: true, experiment: carriedOn });
    expect(notices.at(-1)).toMatch(/begun by another release.*--new/);
  }

  expect(listExperiments(records)).toMatchObject([{ id: "1", report: { finished: false, pairs: 0 } }]);
  const file = join(records, "experiments/1/experiment.json");
  writeFileSync(file, readFileSync(file, "utf8").replace('"version":2', '"version":3'));
  expect(() => listExperiments(records)).toThrow(/experiment.json: This has format version 3/);
  writeFileSync(file, '{"version":1,"pl');
  expect(() => listExperiments(records)).toThrow("The record of experiment 1 is damaged");
});
