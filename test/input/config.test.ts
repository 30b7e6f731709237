import { expect, test } from "vitest";
import { parseConfig } from "../../src/project/config/config.ts";
import { scratchFolder } from "../support/scratch.ts";

const parse = (text) => parseConfig(text, scratchFolder());
const steps = (...lines) => `test: x\nsteps:\n${lines.map((line) => `  ${line}\n`).join("")}`;

test("one setting is a whole configuration, with the default line", () => {
  expect(parse("test: pnpm test").line).toMatchObject([
    {
      name: "build",
      agent: "claude",
      memory: "auto",
      repairs: 2,
      maxVisits: 4,
      budget: { seconds: 3600, idleSeconds: 600 },
    },
    { name: "review", memory: "cold", onFail: { to: "build" }, maxVisits: null },
    { name: "land", memory: "fresh", next: null },
  ]);
});

test("hard spaces read as spaces", () => {
  expect(parse("test:\u00a0npm\u00a0test").test).toBe("npm test");
});

test("values are taken as people write them", () => {
  const config = parse(
    "test: true\r\nsetup:\r\ncopy: .env\r\nretest: no\r\nsteps:\r\n  build: { memory: Fresh, budget: { time: 1h30m, usd: $5, context: 150k } }\r\n  2: { do: approve }\r\n  land:\r\n",
  );
  expect(config).toMatchObject({ test: "true", setup: null, copy: [".env"] });
  expect(config.line).toMatchObject([
    { memory: "fresh", budget: { seconds: 5400, usd: 5, contextTokens: 150_000 } },
    { name: "2" },
    { retest: false },
  ]);
});

test.each([
  ["backlog: a", /:1: `test` is missing/],
  [
    "test: x\nbudget: { idle: 30m }",
    /no setting "budget"\.\n {2}It is a step's setting.*steps\.build\.budget/,
  ],
  ["backlog: a\ntset: x", /^lineage.yaml:2: There is no setting "tset".\n {2}Did you mean "test"\?$/],
  ["test: a\nsetup: [b", /:2: This is not valid YAML/],
  ["test: a\ntest: b", /:2: .*Remove one/s],
  ["- a", /The file cannot be/],
  ["test: a\nversion: 2\nnovel: 1", /:2: .*format version 2.*Upgrade/s],
  ["test: a\nagent: claud", /:2: .*Did you mean "claude"/s],
  ["test: a\ntimeout: 90", /:2: .*with its unit/s],
  ["test: a\nagents:\n  a: { type: comand }", /:3: .*Did you mean "command"/s],
  ["test: a\nagents:\n  a: { type: command }", /:3: `agents.a.command` is missing/],
  ["test: a\ncommit_message: '{{ task.titel }}'", /:2: .*Did you mean "title"/s],
  ["test: a\nnotes: .git/config", /:2: The summary cannot go/],
  ["test: a\nnotes: .", /:2: The summary cannot go/],
  ["test: a\nnotes: ../elsewhere.md", /:2: The summary cannot go/],
  [
    `a: &a [${"x,".repeat(9)}]\nb: &b [${"*a,".repeat(9)}]\nc: &c [${"*b,".repeat(9)}]\nd: [${"*c,".repeat(9)}]`,
    /aliases cannot be expanded/,
  ],
  [
    steps("build:", "review: { on_fail: biuld }", "land:"),
    /:4: There is no step "biuld".*Did you mean "build"/s,
  ],
  [steps("biuld:", "land:"), /:3: .*Did you mean "build"/s],
  [steps("build: { reads: [task, sumary] }", "land:"), /:3: .*Did you mean "summary"/s],
  [steps("build: { memory: resum }", "land:"), /:3: .*Did you mean "resume"/s],
  [
    steps("build:", "review:", "  on_fail: { to: build, memroy: fresh }", "land:"),
    /:5: .*Did you mean "memory"/s,
  ],
  [
    steps("build:", "  prompt: |", "    Hello", "    {{ difff }}", "land:"),
    /:6: .*variable "difff".*Did you mean "diff"/s,
  ],
  [
    steps("build: { prompt: '{% include \"/etc/hosts\" %}' }", "land:"),
    /:3: A template cannot use "include"/,
  ],
  [steps("build: { prompt: '{{ task | shout }}' }", "land:"), /:3: .*not valid Liquid/],
  [steps("build: { prompt: gone.liquid }", "land:"), /:3: There is no file "gone.liquid"/],
  [steps("build: { run: x }", "land:"), /:3: `run` means nothing/],
  [steps("build:", "check:", "land:"), /:4: .*has no command/],
  [steps("race: { approaches: [one] }", "land:"), /:3: A race needs from 2/],
  [steps("build: { next: land }", "review:", "land:"), /:4: Step "review" is unreachable/],
  [steps("build:", "review:"), /:4: .*would never land/],
  [
    steps("build:", "check: { run: x }", "review: { on_fail: check }", "land:"),
    /:4: The loop through "check", "review".*max_visits/s,
  ],
  [
    steps("build: { from: review }", "review: { on_fail: build }", "land:"),
    /:3: Step "review" cannot have run before "build"/,
  ],
  [steps("plan:", "build: { from: pln }", "land:"), /:4: .*Did you mean "plan"/s],
  [steps("build: { memory: cold }", "land:"), /:3: A cold session is read-only/],
  [
    steps("build:", "review: { memory: fork, from: build }", "land:"),
    /:4: .*would inherit the author's session/,
  ],
  [
    steps("build: { next: { to: review, memory: resume, from: build } }", "review:", "land:"),
    /:3: .*would inherit the author's session/,
  ],
  [
    steps("build:", "review: { memory: resume, on_fail: { to: build, from: review } }", "land:"),
    /:4: .*would inherit the author's session/,
  ],
])("%j is refused with its line and a fix", (text, message) => expect(() => parse(text)).toThrow(message));

test("an edge that loops back may name a later step's session", () => {
  expect(
    parse(steps("build: { on_fail: { to: build, from: review } }", "review: { on_fail: build }", "land:"))
      .line,
  ).toHaveLength(3);
});

test("with no top-level agent, landing goes to the one that builds", () => {
  expect(parse(steps("build: { agent: codex }", "land:")).line[1].agent).toBe("codex");
});

test("a loop with a bound, and a reviewer that resumes its own session, are valid", () => {
  expect(
    parse(
      steps(
        "build:",
        "check: { run: x, on_fail: check, max_visits: 3 }",
        "review: { memory: resume, on_fail: build }",
        "land:",
      ),
    ).line,
  ).toHaveLength(4);
});
