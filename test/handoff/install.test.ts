import { expect, test } from "vitest";
import * as hooks from "../../src/handoff/install/hooks.ts";
import { TEST } from "../support/project.ts";
import { migrating, plainRepository } from "./support.ts";

const withHooks = (text, lineage) => hooks.withHooks(text, lineage, "claude");
const withoutHooks = (text) => hooks.withoutHooks(text, "claude");

const SETTINGS = ".claude/settings.json";

test("hooks merge into the user's settings, and leave them as they were when removed", async () => {
  const own = { hooks: [{ type: "command", command: "./notify.sh" }] };
  const before = `${JSON.stringify({ model: "opus", hooks: { Stop: [own] } }, null, "\t")}\n`.replaceAll(
    "\n",
    "\r\n",
  );
  const sandbox = plainRepository({ [SETTINGS]: before });

  await sandbox.exits(0, "install", "claude");
  expect(JSON.parse(sandbox.read(SETTINGS))).toMatchObject({
    model: "opus",
    hooks: { Stop: [own, { hooks: [{ command: expect.stringMatching(/hook claude$/) }] }] },
  });
  expect((await sandbox.json("install", "claude")).changed).toEqual([]);
  await sandbox.exits(0, "install", "claude", "--remove");
  expect(sandbox.read(SETTINGS)).toBe(before);
});

test("settings that are not JSON are named with the line, and left alone", async () => {
  const sandbox = plainRepository({ [SETTINGS]: '{\n"a": 1\n"b": 2}' });
  expect((await sandbox.exits(2, "install", "claude")).stderr).toContain(
    `${SETTINGS}:3: This is not valid JSON`,
  );
  expect(sandbox.git("status", "--porcelain")).toBe("");
});

test("the rules name the test command, once, and go without a trace", async () => {
  const project = migrating();
  project.commit({ "CLAUDE.md": "# Ours\n" });
  await project.exits(0, "install", "rules");
  expect(project.read("CLAUDE.md")).toContain(`\`${TEST}\` passes`);
  expect((await project.json("install", "rules")).changed).toEqual([]);

  await project.exits(0, "install", "claude");
  for (const part of ["rules", "claude"]) await project.exits(0, "install", part, "--remove");
  expect(project.git("status", "--porcelain")).toBe("");
});

test.each([
  "",
  "{}\n",
  "{\n}\n",
  '{"hooks":{}}',
  '{ "hooks": { "Stop": [] } }',
  '{\n  "permissions": {"allow": ["Bash(ls)", "Read"]}\n}\n',
  '{\n  "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "echo hi"}]}]},\n  "env": {"A": "1"}\n}\n',
])("removing the hooks gives back %j exactly", (before) => {
  const installed = withHooks(before, "lineage");
  expect(Object.keys(JSON.parse(installed).hooks)).toHaveLength(5);
  expect(withHooks(installed, "lineage")).toBe(installed);
  expect(withoutHooks(installed)).toBe(before);
});
