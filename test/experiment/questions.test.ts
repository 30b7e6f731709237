import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { questionsText } from "../../src/experiment/core/questions.ts";
import { loadVariation } from "../../src/experiment/vary.ts";
import { loadConfig, parseConfig } from "../../src/project/config/config.ts";
import { scratchFolder } from "../support/scratch.ts";

function load(asked, yaml = "") {
  const root = scratchFolder();
  writeFileSync(join(root, "lineage.yaml"), `test: none\n${yaml}`);
  return { root, ...loadVariation(asked, root, loadConfig(root)) };
}

const withBuild = (settings) => `steps: { build: { ${settings} }, review: { on_fail: build }, land: }`;
const MINE = "agents: { mine: { type: command, command: x } }\n";
const RENAMED =
  "steps: { think: { do: plan }, make: { do: build }, look: { do: review, on_fail: make }, ship: { do: land } }";
const PLAN_FIRST = `steps:
  plan:
  agree: { do: approve, on_fail: { to: plan, memory: auto } }
  build: { from: plan, memory: fork }
  review: { reads: [task, plan, diff], on_fail: plan }
  land:`;
const RACE = `steps:
  plan:
  race: { from: plan, approaches: { a: One way, b: Another } }
  review: { on_fail: fix }
  land:
  fix: { do: build, from: race, next: review }`;
const TWO_REVIEWS =
  "steps: { build: {}, review: { on_fail: build }, lint: { do: check, run: x }, second: { do: review }, land: }";

// The last column is the arm that the user has now.
test.each([
  ["resume", "", "review.on_fail.memory=resume,fresh", -1],
  ["resume", withBuild("memory: resume"), "review.on_fail.memory=resume,fresh", 0],
  ["resume", withBuild("memory: fresh"), "review.on_fail.memory=fresh,resume", 0],
  ["resume", withBuild("memory: brief"), "review.on_fail.memory=brief,resume", 0],
  ["resume", RENAMED, "look.on_fail.memory=resume,fresh", -1],
  ["resume", RACE, "review.on_fail.memory=resume,fresh", -1],
  ["landing", "", "land.memory=fresh,resume", 0],
  ["landing", RENAMED, "ship.memory=fresh,resume", 0],
  ["landing", "steps: { build: {}, land: { memory: resume } }", "land.memory=resume,fresh", 0],
  ["model", "", 'build.model="",haiku', 0],
  ["model", withBuild("model: opus"), "build.model=opus,sonnet", 0],
  ["model", withBuild("model: 'claude-sonnet-5[1m]'"), "build.model=claude-sonnet-5[1m],haiku", 0],
  ["model", withBuild("agent: codex, model: gpt-6-sol"), "build.model=gpt-6-sol,gpt-6-luna", 0],
  ["model=small", `${MINE}${withBuild("model: 'big, slow'")}`, 'build.model="big, slow",small', 0],
  ["model=sonnet,haiku", RENAMED, 'make.model="",sonnet,haiku', 0],
  ["effort", "agent: codex", 'build.effort="",low', 0],
  ["effort", withBuild("effort: high"), "build.effort=high,medium", 0],
  ["effort=brisk", MINE, 'build.effort="",brisk', 0],
  ["plan", "", "plan=off,on", 0],
  ["plan", RENAMED, "think=on,off", 0],
  ["review", "", "review=on,off", 0],
  ["review", TWO_REVIEWS, "review+second=on,off", 0],
  ["review", "steps: { build: {}, land: }", "review=off,on", 0],
])("--ask %s of %j is --vary %s", (ask, yaml, vary, now) => {
  const variation = load({ ask }, yaml);
  expect(variation.vary).toBe(vary);
  expect(questionsText()).toContain(variation.question);
  expect(variation.arms.findIndex(({ change }) => change === null)).toBe(now);
  expect(load({ vary }, yaml).arms.map(({ change }) => change)).toEqual(
    variation.arms.map(({ change }) => change),
  );
});

test.each([
  ["reveiw", "", /no question "reveiw".*Did you mean "review".*model\[=NAME\]\s+Does a cheaper/s],
  ["constructor", "", /no question "constructor"\.\s+The questions are:\n--ask resume/],
  ["plan=opus", "", /takes no value/],
  ["model=", "", /Write --ask model=NAME/],
  ["resume", "steps: { build: {}, land: }", /no review of the work.*--ask review/s],
  ["resume", "steps: { build: {}, review: {}, land: }", /fails "review" parks.*`on_fail`/s],
  ["resume", PLAN_FIRST, /goes to "plan"/],
  ["resume", RACE.replace("from: race, ", ""), /"fix" has no session to resume/],
  ["resume", MINE, /"mine" cannot resume.*sessions: true/s],
  ["landing", MINE, /"mine" cannot resume/],
  ["landing", `agent: claude\n${withBuild("agent: codex")}`, /Give "land" `agent: codex`/],
  ["model", "agent: codex", /no cheaper model than its default.*--ask model=NAME/s],
  ["model", withBuild("model: haiku"), /no cheaper model than "haiku"/],
  ["model=opus", withBuild("model: opus"), /has the model "opus" already/],
  ["model=a,b,c,d", "", /^--ask model=a,b,c,d, as --vary .*from 2 to 4 values/],
  [
    "model",
    "steps: { race: { approaches: { a: { prompt: x, model: m }, b: { prompt: y, agent: codex } } }, land: }",
    /Every approach.*race\.approaches\.a\.model=/s,
  ],
  ["effort", MINE, /no lower effort than its default.*--ask effort=LEVEL/s],
  ["effort", withBuild("effort: low"), /no lower effort than "low"/],
  ["effort=low", "agent: gemini", /no setting for effort/],
  ["resume", withBuild("escalate: { after: 1, model: big }"), /escalates after one failure/],
  ["plan", "steps: { plan: { do: build }, land: }", /"plan" does not plan/],
])("--ask %s of %j is refused", (ask, yaml, message) => {
  expect(() => load({ ask }, yaml)).toThrow(message);
});

test.each([
  ["reviw=on,off", "", /no step "reviw".*Did you mean "review"/s],
  ["review=on,of", "", /step=on,off/],
  ["review=off", "", /from 2 to 4 values/],
  ["build=on,off", "", /No task can land without "build"/],
  ["review+land=on,off", "", /No task can land without "land"/],
  ["fix=on,off", RACE, /Only a task that has failed comes to "fix"/],
])("--vary %s is refused", (vary, yaml, message) => {
  expect(() => load({ vary }, yaml)).toThrow(message);
});

/** Each step as "name>next!on_fail". */
const shapeOf = (line) =>
  line
    .map(({ name, next, onFail }) => `${name}${next ? `>${next.to}` : ""}${onFail ? `!${onFail.to}` : ""}`)
    .join(" ");

test.each([
  ["review=on,off", "", "land", "build>land land"],
  ["review=on,off", RACE, "land", "plan>race race>land land"],
  ["review+second=on,off", TWO_REVIEWS, "lint", "build>lint lint>land land"],
  ["plan=on,off", PLAN_FIRST, "build", "build>review review>land!build land"],
  ["plan=on,off", RACE, "race", "race>review review>land!fix land fix>review"],
  [
    "plan=on,off",
    "steps: { plan: { next: build }, land: {}, build: { next: land } }",
    "build",
    "build>land land",
  ],
  ["plan=off,on", "", "build", "plan>build build>review review>land!build land"],
  [
    "plan=off,on",
    "steps: { red: { do: check, run: x, next: build }, land: {}, build: { next: land } }",
    "build",
    "red>plan plan>build land build>land",
  ],
  [
    "review=off,on",
    "steps: { build: {}, lint: { do: check, run: x }, approve: {}, land: }",
    "approve",
    "build>lint lint>review review>approve!build approve>land land",
  ],
])("--vary %s of %j repairs the edges", (vary, yaml, bypass, shape) => {
  const variation = load({ vary }, yaml);
  expect([variation.bypass, shapeOf(variation.arms[1].config.line)]).toEqual([bypass, shape]);
});

test("a step's artifact and session come and go with it", () => {
  const other = (vary, yaml) => load({ vary }, yaml).arms[1].config.line;
  expect(other("plan=on,off", PLAN_FIRST)).toMatchObject([
    { memory: "auto", from: undefined },
    { reads: ["task", "diff"] },
    {},
  ]);
  const terse = "steps: { build: { agent: codex, reads: [task] }, land: }";
  expect(other("plan=off,on", terse)).toMatchObject([{ agent: "codex" }, { reads: ["task", "plan"] }, {}]);
  expect(other("review=off,on", terse)).toMatchObject([
    { reads: ["task", "findings"] },
    { agent: "codex" },
    {},
  ]);
});

test.each([
  [
    "build.model=a,b",
    "",
    "steps:\n  build:\n    model: b\n  review:\n    on_fail:\n      to: build\n  land:",
  ],
  ["review=on,off", "", "steps:\n  build:\n  land:"],
  [
    "build.model=a,b",
    withBuild("effort: low"),
    "steps: # merge this into your steps\n  build:\n    model: b",
  ],
  [
    "look.on_fail.memory=resume,fresh",
    RENAMED,
    "steps: # merge this into your steps\n  look:\n    on_fail:\n      to: make\n      memory: fresh",
  ],
  [
    "review=on,off",
    withBuild("model: a"),
    "steps: # in place of all your steps\n  build:\n    model: a\n  land:",
  ],
])("the change for --vary %s of %j is as short as it can be", (vary, yaml, change) => {
  expect(load({ vary }, yaml).arms[1].change).toBe(change);
});

const merged = (old, own) =>
  [old, own].every((each) => each?.constructor === Object)
    ? Object.fromEntries(Object.keys({ ...old, ...own }).map((key) => [key, merged(old[key], own[key])]))
    : (own ?? old);

test.each([
  ["land.memory=resume,fork", ""],
  ["ship.memory=resume,fork", RENAMED],
  ["build.agent=codex,claude", MINE],
  ["build.agent=codex,gemini", withBuild("model: a")],
  ['build.model="",b', withBuild("model: a")],
  ["build.budget.usd=1,2", withBuild("budget: { turns: 9 }")],
  ["build.escalate=none,{ after: 1, model: big }", withBuild("escalate: { after: 2, effort: max }")],
  ["one.model=b,c", "steps: { one: &shared { do: build, model: a }, two: *shared, land: }"],
  ['build.prompt="a: b\\n# c",{{ task.title }}', withBuild("model: a")],
  ["plan=off,on", MINE],
  ["plan=off,on", withBuild("agent: codex")],
  ["plan=on,off", PLAN_FIRST],
  ["review=on,off", RACE],
  ["review=on,off", `${MINE}steps: { build: {}, review: { agent: mine }, land: }`],
])("each change for --vary %s of %j loads as its arm's line", (vary, yaml) => {
  const { arms, root, written } = load({ vary }, yaml);
  const changed = arms.filter(({ change }) => change !== null);
  expect(changed).not.toEqual([]);
  for (const { change, config } of changed) {
    const text = change.startsWith("steps: # merge")
      ? stringify(merged(written, parse(change)))
      : `${stringify({ ...written, steps: undefined })}${change}`;
    expect(parseConfig(text, root).line, text).toEqual(config.line);
  }
});
