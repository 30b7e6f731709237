// What a prompt says of the commands that its session can run.
import { expect, test } from "vitest";
import { mayRun } from "../../src/agents/registry.ts";
import { commandSeconds, testTime } from "../../src/core/memory/test-time.ts";
import { loadTemplates, render } from "../../src/project/prompts/templates.ts";
import { Project, scratchFolder } from "../support/project.ts";

const CLAUDE = { type: "claude", permissionMode: "acceptEdits" };
const BYPASS = { type: "opencode", permissionMode: "bypassPermissions" };

test.each([
  [CLAUDE, "edit", ["npm test", "WebFetch", "Bash(go vet:*)"], ["npm test", "go vet"]],
  [CLAUDE, "edit", ["Bash"], "anything"],
  [{ ...CLAUDE, permissionMode: "auto" }, "edit", [], null],
  [BYPASS, "edit", [], "anything"],
  [BYPASS, "read", ["npm test", "Bash"], ["npm test"]],
  [{ type: "codex" }, "sealed", [], "anything"],
  [{ type: "command" }, "edit", [], "anything"],
])("%j with %s access and %j may run %j", (settings, access, allow, expected) => {
  expect(mayRun(settings, access, allow)).toEqual(expected);
});

test("the tests' time is coarse, and comes from the nearest green run of them", () => {
  const check = (seconds, fields = {}) => ({ command: "t", result: "passed", seconds, ...fields });
  const gated = (...checks) => ({ visits: [{ gates: [{ checks }] }] });
  const journeys = [
    gated(check(5000)),
    gated(check(1, { result: "failed" }), check(1, { command: "other" })),
  ];
  const time = (known) => testTime("t", { journey: gated(), journeys: [], ...known });

  expect(time({})).toBeNull();
  expect(time({ journeys })).toBe("up to 90 minutes");
  expect([200, 290].map((seconds) => time({ journeys, baseTestSeconds: seconds }))).toEqual(
    Array(2).fill("up to 5 minutes"),
  );
  expect(time({ journey: gated(check(3)), baseTestSeconds: 200 })).toBe("up to 10 seconds");
  expect(time({ baseTestSeconds: 0.2 })).toBeNull();
});

test.each([
  ["an untimed suite", undefined, "new", 1800],
  ["an instant one", 0.2, "new", 120],
  ["one of 200 seconds", 200, "new", 600],
  ["one of 290", 290, "new", 600],
  ["one that only just meets `timeout`", 1790, "new", 2100],
  ["a resume, which keeps its session's figure", 200, "resume", 240],
  ["a fork, which does too", 200, "fork", 240],
])("a command's usual limit, for %s", (_, seconds, how, usual) => {
  const journey = { visits: [{ session: "s", gates: [], turns: [{ commandSeconds: 240 }, {}] }] };
  const timings = { journey, journeys: [], baseTestSeconds: seconds };
  const limits = commandSeconds({ test: "t", timeoutSeconds: 1800 }, { how, session: "s" }, timings);
  expect(limits).toEqual({ usual, most: 2100 });
});

const BUILD = { kind: "build", edits: true, test: "t", slot: 2 };
const REVIEW = { ...BUILD, kind: "review", edits: false, test_time: "up to 1 minute" };

test.each([
  [{ ...BUILD, may_run: null }, /^$/],
  [{ ...BUILD, may_run: "anything" }, /\n\nYou may run any command\.$/],
  [{ ...BUILD, may_run: [] }, /likely to be refused, except git's read-only commands/],
  [{ ...BUILD, may_run: ["a", "{{ test }}"] }, /\n\n`a`, `\{\{ test \}\}`\n\nAnything else/],
  [
    { ...BUILD, start: "s", ready: "r" },
    /commands\n\nThe app .*`s`.*`r`.*`LINEAGE_SLOT` is 2.*before your edits/,
  ],
  [{ ...REVIEW, may_run: [] }, /\n\nYou can run no command, so work by reading\.$/],
  [{ ...REVIEW, may_run: "anything" }, /any command that changes no file\.\n\n`t` takes up to 1 minute\./],
  [
    { ...REVIEW, may_run: "anything", throwaway: true },
    /throwaway copy.*discarded\. It has the code that was checked.*So try the change/,
  ],
])("with %j the prompt matches %s", (facts, pattern) => {
  expect(render(loadTemplates(scratchFolder()).commands, facts)).toMatch(pattern);
});

test("a dry run says the same beside a project's own templates, and the time once a gate has run", async () => {
  const project = new Project({
    tasks: ["One", "Two"],
    config: {
      test: "sleep 3",
      start: "sleep 60",
      ready: "true",
      steps: { build: { prompt: "Slot {{ slot }}." }, land: {} },
    },
    files: { ".lineage/prompts/exit.liquid": "Leave it clean." },
    agent: ({ write }) => write("src/one.txt", "one\n"),
  });
  const dry = async () => (await project.exits(0, "run", "--dry-run")).stdout;
  const before = await dry();
  expect(before).toMatch(/Slot 0\..*You may run any command\..*`sleep 60`.*Leave it clean/s);
  expect(before).not.toContain("takes up to");

  await project.lineage("run", "--max-tasks", "1");
  expect(await dry()).toContain("takes up to");
});
