import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { HOOK_EVENTS } from "../../src/handoff/hooks/events.ts";
import * as hooks from "../../src/handoff/install/hooks.ts";
import { ON_PATH } from "../../src/handoff/install/invocation.ts";
import { mcpPart } from "../../src/handoff/install/mcp-entry.ts";
import { statusLinePart } from "../../src/handoff/install/status-line.ts";
import { Project, Sandbox, TEST } from "../support/project.ts";
import { migrating, plainRepository } from "./support.ts";

const SETTINGS = ".claude/settings.json";

const withHooks = (text, lineage) =>
  hooks.withHooks(SETTINGS, text, hooks.hooksFor("claude", `${lineage} hook claude`));
const withoutHooks = (text) => hooks.withoutHooks(SETTINGS, text);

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
  expect(project.read("CLAUDE.md")).toMatch(/small edit.*needs no handoff.*leave sizeable work unfinished/);
  expect((await project.json("install", "rules")).changed).toEqual([]);
  project.commit({ "lineage.yaml": `${project.read("lineage.yaml")}hooks: strict\n` });
  await project.exits(0, "install", "rules");
  expect(project.read("CLAUDE.md")).toContain("whenever you have changed code");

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
  expect(Object.keys(JSON.parse(installed).hooks).toSorted()).toEqual(
    Object.keys(HOOK_EVENTS.claude).toSorted(),
  );
  expect(withHooks(installed, "lineage")).toBe(installed);
  expect(withoutHooks(installed)).toBe(before);

  for (const part of [statusLinePart(SETTINGS, ON_PATH), mcpPart(SETTINGS, ON_PATH)]) {
    const both = part.add(installed);
    expect(JSON.parse(both)).not.toEqual(JSON.parse(installed));
    expect(part.add(both)).toBe(both);
    expect(part.remove(withoutHooks(both))).toBe(before);
  }
});

test("hooks that are current stay where they are, before those that the user added since", () => {
  const settings = JSON.parse(withHooks("", "lineage"));
  settings.hooks.Stop.push({ hooks: [{ type: "command", command: "./notify.sh" }] });
  expect(withHooks(JSON.stringify(settings), "lineage")).toBe(JSON.stringify(settings));
});

const toml = mcpPart("config.toml", ON_PATH);

test.each([
  "",
  'model = "x"',
  '# Mine\r\nmodel = "x"\r\n',
  '[mcp_servers.lineage_docs]\ncommand = "docs"\n\n# The end\n\n',
])("removing the MCP server gives back the TOML %j exactly", (before) => {
  const installed = toml.add(before);
  expect(parse(installed).mcp_servers.lineage.command).toBe("sh");
  expect(toml.add(installed)).toBe(installed);
  expect(toml.remove(installed)).toBe(before);
});

test("a table that Codex put under the server goes with it, and the next one stays with its comment", () => {
  const later = '\n# Mine\n[projects."/a"]\ntrust_level = "trusted"\n';
  const approval = '\n[mcp_servers.lineage.tools.handoff]\napproval_mode = "approve"\n';
  expect(toml.remove(toml.add('model = "x"\n') + approval + later)).toBe(`model = "x"\n${later}`);
});

test.each([
  ['model = "x"\nmodel = ', "config.toml:2: This is not valid TOML"],
  ['mcp_servers = { docs = { command = "docs" } }\n', "cannot edit safely"],
])("the TOML %j is refused", (text, message) => {
  expect(() => toml.add(text)).toThrow(message);
});

test("one unreadable file stops the install before any other is written", async () => {
  const sandbox = plainRepository({ ".mcp.json": '{ "mcpServers": [] }' });
  expect((await sandbox.exits(2, "install", "claude")).stderr).toMatch(/\.mcp\.json.*at mcpServers/);
  await sandbox.exits(0, "install", "claude", "--remove");
  expect(sandbox.git("status", "--porcelain")).toBe("");
});

test("the user's own server and commands of the same names are kept, and named", async () => {
  const own = {
    ".mcp.json": '{ "mcpServers": { "lineage": { "command": "lineage", "args": ["mcp"] } } }',
    ".claude/commands/handoff.md": "Mine\n",
    ".claude/skills/pickup/SKILL.md": "Mine\n",
  };
  const sandbox = plainRepository(own);
  expect(await sandbox.json("install", "claude")).toMatchObject({
    changed: [SETTINGS],
    skipped: Object.keys(own).map((file) => expect.stringContaining(file)),
  });
  await sandbox.exits(0, "install", "claude", "--remove");
  expect(sandbox.git("status", "--porcelain")).toBe("");
});

test.each([
  ["claude", "CLAUDE_CONFIG_DIR", ["settings.json", ".claude.json"]],
  ["codex", "CODEX_HOME", ["hooks.json", "config.toml"]],
])("%s is set up for the user in %s, from outside any repository", async (agent, variable, files) => {
  const sandbox = new Sandbox();
  const folder = join(sandbox.scratch, "elsewhere");
  sandbox.env[variable] = folder;
  expect((await sandbox.exits(2, "install", agent)).stderr).toContain("add --user");

  const written = [...files, "skills/handoff/SKILL.md", "skills/pickup/SKILL.md"].map((file) =>
    join(folder, file),
  );
  expect((await sandbox.json("install", agent, "--user")).changed).toEqual(written);
  expect(readFileSync(written[0], "utf8")).toContain(`hook ${agent} --user"`);
  expect((await sandbox.json("install", agent, "--user", "--remove")).changed).toEqual(written);
  expect([readdirSync(folder), readdirSync(sandbox.home)]).toEqual([[], [".gitconfig"]]);
});

test("the user's own status line is never replaced or removed, even one that calls Lineage's", async () => {
  const sandbox = new Sandbox();
  const file = join(sandbox.home, SETTINGS);
  const own = '{ "statusLine": { "type": "command", "command": "whoami; lineage statusline" } }';
  mkdirSync(join(sandbox.home, ".claude"));
  writeFileSync(file, own);
  expect((await sandbox.exits(1, "install", "statusline")).stderr).toContain("a status line of your own");
  expect((await sandbox.exits(0, "install", "claude", "--user")).stderr).toContain(
    "a status line of your own",
  );
  await sandbox.exits(0, "install", "claude", "--user", "--remove");
  expect(readFileSync(file, "utf8")).toBe(own);
});

test("doctor names the first release's hooks, which an install replaces, and hooks that are there twice", async () => {
  const old = { Stop: [{ hooks: [{ type: "command", command: "lineage hook claude", timeout: 600 }] }] };
  const project = new Project({ files: { [SETTINGS]: `${JSON.stringify({ hooks: old }, null, 2)}\n` } });
  const advice = async () => (await project.json("doctor")).checks.install;
  expect(await advice()).toEqual({
    ok: true,
    detail: expect.stringMatching(/not those of this release.*install claude$/),
  });

  await project.exits(0, "install", "claude");
  expect(JSON.parse(project.read(SETTINGS)).hooks.Stop).toMatchObject([
    { hooks: [{ command: expect.stringContaining("|| exit 0") }] },
  ]);
  await project.exits(0, "install", "claude", "--user");
  expect((await advice()).detail).toMatch(/^The hooks are in \.claude\/settings\.json and \//);
});
