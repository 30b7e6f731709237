import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { type PermissionPolicy, permissionFor } from "../../src/agents/acp/policy.ts";
import { endFromMessage } from "../../src/agents/ending.ts";
import {
  buildOnly,
  DOCS_SERVER,
  DONE,
  faultyAcp,
  opencode,
  projectOf,
  projectWith,
} from "../support/agents.ts";
import { billed } from "../support/openai-model.ts";
import { scratchFolder } from "../support/project.ts";

test("OpenCode gets what its step allows, goes on after a refusal, and is billed in full for a long session", async () => {
  const steps = buildOnly({ allow: ["sh allowed.sh"], mcp: { docs: DOCS_SERVER } });
  const files = { "allowed.sh": "touch src/allowed.txt\n", "refused.sh": "touch src/refused.txt\n" };
  const { project, model } = await projectOf(opencode, { steps, files }, () => [
    { shell: "sh refused.sh" },
    { shell: "sh allowed.sh" },
    { write: [join(project.root, "src/outside.txt"), "x\n"] },
    { call: { name: "docs_lookup", input: {} } },
    { write: ["src/long.txt", "A line of a long file.\n".repeat(12_000)] },
    DONE,
  ]);

  const { stderr } = await project.exits(0, "run");

  expect(project.git("ls-files", "-co", "src")).toBe("src/allowed.txt\nsrc/app.txt\nsrc/long.txt");
  expect(stderr).toContain("denied: sh refused.sh");
  expect(model.requests.at(-1).body).toContain("FROM-THE-SERVER");
  const spent = billed(model.requests);
  const usd = expect.closeTo((spent.input + spent.output * 10 + spent.cache_read * 0.1) / 1e6, 8);
  expect((await project.json("status")).usage).toEqual({ ...spent, usd });
});

describe("an agent that Lineage does not know", () => {
  const projectFor = (fault, build = {}) =>
    projectWith({ agents: { other: faultyAcp(fault) }, steps: buildOnly({ max_visits: 1, ...build }) });

  test("gets a brief when it cannot resume, and what it sends that is unknown is skipped", async () => {
    const project = projectFor("none");

    expect((await project.exits(0, "run")).stderr).not.toMatch(/novel|Error/);

    expect((await project.visits("build"))[0]).toMatchObject({
      memory: {
        used: "brief",
        reasons: [{ code: "unavailable", text: "the agent cannot resume a session" }],
      },
      usage: { input: 140, cache_read: 60, output: 20, usd: null },
    });
  });

  test.each([
    ["exits", {}, /exited with code 9.*"Segmentation fault"/],
    ["refuses", {}, /No room for a session/],
    ["malformed", {}, /answer could not be used/],
    ["future", {}, /speaks version 2 of ACP/],
    ["none", { model: "huge" }, /does not offer the model "huge"/],
  ])("fails with the cause named: %s %o", async (fault, build, cause) => {
    const project = projectFor(fault, build);

    await project.exits(1, "run");

    expect((await project.task("one")).reason).toMatch(cause);
  });
});

describe("the step's policy", () => {
  const allows = (call, own: Partial<PermissionPolicy> = {}) => {
    const directory = join(scratchFolder(), "worktree");
    mkdirSync(directory);
    symlinkSync(join(directory, ".."), join(directory, "link"));
    const policy: PermissionPolicy = {
      access: "edit",
      allow: ["npm test"],
      directory,
      scratch: join(directory, "../files"),
      hidden: [join(directory, "notes")],
      mcp: {},
      ...own,
    };
    return permissionFor({ toolCallId: "1", ...call }, policy).allowed;
  };
  const shell = (command) => ({ kind: "execute", rawInput: { command } });
  const on = (kind, path) => ({ kind, locations: [{ path }] });

  test("gives the parts of an allowed list no further arguments", () => {
    const own = { access: "sealed", allow: ["rm -rf dist && npm test"] };
    expect(["rm -rf dist", "rm -rf dist src"].map((line) => allows(shell(line), own))).toEqual([true, false]);
  });

  test("takes a star for any value of a variable in front", () => {
    const lines = ["DEBUG=1 go test ./a", "OTHER=1 go test", "DEBUG=1 go run ."];
    expect(lines.map((line) => allows(shell(line), { allow: ["DEBUG=* go test"] }))).toEqual([
      true,
      false,
      false,
    ]);
  });

  test.each(["rm -rf .", "cd src && rm x", "cat .[.]/x"])("refuses %s, which could reach too far", (line) =>
    expect(allows(shell(line))).toBe(false),
  );

  test.each(["npm test", "npm test -- 'a b' 2>&1 | tail -5", "git diff HEAD~1", "mkdir -p src/a && ls src"])(
    "runs %s",
    (command) => expect(allows(shell(command))).toBe(true),
  );

  test.each([
    "npm testing",
    "npm test; npm publish",
    "npm test & npm publish",
    "npm test\nnpm publish",
    'npm test "$(npm publish)"',
    "npm test > ../out",
    "git push",
    "git diff --output=out",
    "cat ../secret",
    "cat ~/secret",
    "cat link/secret",
    "cat notes/today",
    "cd && rm notes",
    "rm .git",
    "rm .gi*",
    "",
  ])("refuses %j", (command) => expect(allows(shell(command))).toBe(false));

  test("lets only a step that edits write, and only in its worktree", () => {
    expect(allows(on("edit", "src/new.txt"))).toBe(true);
    expect(allows(on("edit", "link/new.txt"))).toBe(false);
    expect(allows({ kind: "edit" })).toBe(false);
    expect(allows(on("edit", "src/new.txt"), { access: "read" })).toBe(false);
    expect(allows(shell("rm src/app.txt"), { access: "read" })).toBe(false);
  });

  test("lets a cold session read its artifacts, and not git's history", () => {
    expect(allows(on("read", "../files/diff.txt"), { access: "sealed" })).toBe(true);
    expect(allows(shell("git log"), { access: "sealed" })).toBe(false);
  });
});

test.each([
  ['{"outcome":"done","state":"A } in it"}', "A } in it"],
  [
    'Like {"outcome":"done","state":"old"}, so:\n```json\n{"outcome":"done","state":"new"}\n```\nSee {x}.',
    "new",
  ],
  ['{"outcome":"done","state":"nested","tried":[{"what":"a"}]}', "nested"],
  ['{"outcome":"done","state":"cut off', undefined],
  ["Done.", undefined],
])("the report in the message %j has the state %j", (message, state) => {
  expect(endFromMessage(message)).toMatchObject(state ? { report: { state } } : { kind: "no-report" });
});
