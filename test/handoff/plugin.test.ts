// The plugin and the installed files, in the real Claude Code and Codex, on scripted models.
import { execFile } from "node:child_process";
import { appendFileSync, existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { pluginFiles } from "../../src/handoff/install/plugin-files.ts";
import { readVersion } from "../../src/system/package-file.ts";
import { codex, pinned, projectOf } from "../support/agents.ts";
import { CLAUDE, claudeProject } from "../support/claude.ts";
import { slowTest } from "../support/full.ts";
import { report, use, writeFile } from "../support/model.ts";
import { MAIN, PACKAGE } from "../support/project.ts";
import { trustHooks } from "./codex-trust.ts";

const PICKUP = "Pick up earlier work";
const HANDOFF = "Hand this work off";
const STOP = {
  goal: "Rename the column",
  state: "Both are read.",
  why_stopped: "THE-REASON",
  next: ["Deploy"],
};

async function run({ root, env }, program, args, input = "") {
  const running = promisify(execFile)(program, args, { cwd: root, env, timeout: 100_000 });
  running.child.stdin.end(input);
  return (await running).stdout;
}

const eventsIn = (stdout) =>
  stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

/** Installs as a user with both programs on PATH would, and commits what that wrote in the project. */
async function install(project, agent, flags) {
  symlinkSync(pinned(agent), join(project.bin, agent));
  symlinkSync(MAIN, join(project.bin, "lineage"));
  await project.exits(0, "install", agent, ...flags);
  project.git("add", "-A");
  project.git("commit", "-q", "--allow-empty", "-m", "Connect the agent");
}

test("the plugin's files are those that the code makes; `npm run references` writes them", () => {
  for (const [path, content] of Object.entries(pluginFiles(readVersion())))
    expect(JSON.parse(readFileSync(join(PACKAGE, path), "utf8")), path).toEqual(content);
});

test("Claude Code's strict validator passes the marketplace and the plugin", async () => {
  const { project } = await claudeProject({}, () => []);
  for (const folder of [PACKAGE, join(PACKAGE, "plugin")])
    expect(await run(project, CLAUDE, ["plugin", "validate", "--strict", folder])).toContain(
      "Validation passed",
    );
});

async function askClaude(project, prompt) {
  const flags = ["--output-format", "stream-json", "--verbose", "--include-hook-events"];
  return eventsIn(await run(project, CLAUDE, ["--print", "--permission-mode", "default", ...flags], prompt));
}

async function tryInClaude(flags, server) {
  const { project, model } = await claudeProject({}, ({ prompt }) => [
    ...(prompt.includes(HANDOFF) ? [use(`mcp__${server}__handoff`, { ...STOP, commit: true })] : []),
    ...(prompt.includes(PICKUP) ? [use(`mcp__${server}__pickup`, { task: STOP.goal })] : []),
    { text: "Done." },
  ]);
  await install(project, "claude", flags);

  await askClaude(project, "/handoff mind the worker");
  expect(model.requests[0].body).toContain("One task a session");
  expect(model.requests[0].prompt).toContain("mind the worker");
  expect(model.requests[1].toolResult.isError, model.requests[1].toolResult.text).toBe(false);
  expect(project.git("status", "--porcelain")).toBe("");
  expect(project.git("show", "HEAD")).toContain(`"session":"${model.requests[0].session}"`);

  await askClaude(project, "/pickup the column $(touch ran) !`touch ran`");
  expect(model.requests[2].prompt).toContain("the column $(touch ran)");
  expect(model.requests[3].toolResult.text).toContain("THE-REASON");
  expect(project.has("ran")).toBe(false);

  // As for a teammate who lacks Lineage.
  rmSync(join(project.bin, "lineage"));
  const events = await askClaude(project, "A question");
  const hooks = events.filter(({ subtype }) => subtype === "hook_response");
  expect(hooks.map(({ hook_event }) => hook_event)).toEqual(["SessionStart", "UserPromptSubmit", "Stop"]);
  for (const hook of hooks) expect(hook).toMatchObject({ exit_code: 0, stdout: "", stderr: "" });
  expect(events.find(({ subtype }) => subtype === "init").mcp_servers).toMatchObject([
    { status: "connected" },
  ]);

  await project.exits(0, "install", "claude", ...flags, "--remove");
  const { mcp_servers, slash_commands } = (await askClaude(project, "Another")).find(
    ({ subtype }) => subtype === "init",
  );
  expect([mcp_servers, slash_commands.filter((name) => /pickup|handoff/.test(name))]).toEqual([[], []]);
}

const IN_CLAUDE = "Claude Code has the hooks, the tools and both commands, and no error without Lineage";
test(`with the plugin, ${IN_CLAUDE}`, () => tryInClaude(["--plugin"], "plugin_lineage_lineage"));
test(`with a project's files, ${IN_CLAUDE}`, () => tryInClaude([], "lineage"));
slowTest(`with the user's files, ${IN_CLAUDE}`, () => tryInClaude(["--user"], "lineage"));

for (const first of ["--user", "--plugin"])
  slowTest(`the status line stays when ${first} goes and the other remains`, async () => {
    const { project } = await claudeProject({}, () => []);
    await install(project, "claude", ["--plugin"]);
    await project.exits(0, "install", "claude", "--user");
    const settings = () => readFileSync(join(project.home, ".claude/settings.json"), "utf8");
    await project.exits(0, "install", "claude", first, "--remove");
    expect(settings()).toContain("statusLine");
    for (const flag of ["--user", "--plugin"]) await project.exits(0, "install", "claude", flag, "--remove");
    expect(settings()).not.toContain("statusLine");
  });

slowTest("the sessions of a run get none of the installed tools or commands", async () => {
  const { project, model } = await claudeProject({}, ({ prompt }) => [
    ...(prompt.includes("You are building") ? [writeFile("src/new.txt", "new\n")] : []),
    report(),
  ]);
  await install(project, "claude", ["--plugin"]);
  await project.exits(0, "run");
  expect(model.requests).toHaveLength(3);
  for (const { body } of model.requests) expect(body).not.toMatch(/lineage__pickup|lineage:pickup/);
});

async function tryInCodex(flags, prefix) {
  const call = (name, input) => ({ call: { name, namespace: "mcp__lineage", input } });
  const { project, model } = await projectOf(codex, {}, ({ prompt }) => [
    ...(prompt.includes(HANDOFF)
      ? [{ shell: "git commit --allow-empty -m Sandboxed" }, call("handoff", { ...STOP, commit: true })]
      : []),
    ...(prompt.includes(PICKUP) ? [call("pickup", { task: STOP.goal })] : []),
    { say: "Done." },
  ]);
  const config = join(project.home, ".codex/config.toml");
  const isPlugin = flags.includes("--plugin");
  if (isPlugin) {
    const settings = readFileSync(config, "utf8");
    writeFileSync(config, settings.replace("plugins = false\n", ""));
    // With plugins on, Codex looks for its own catalogue. The scripted server, as its proxy, refuses that.
    project.env.https_proxy = project.env.HTTPS_PROXY = /http:\/\/[\d.:]+/.exec(settings)[0];
  }
  await install(project, "codex", flags);
  await trustHooks(project);
  // What Codex writes when a person answers "always allow" for a tool.
  const server = `${isPlugin ? 'plugins."lineage@lineage".' : ""}mcp_servers.lineage`;
  for (const tool of ["handoff", "pickup"])
    appendFileSync(
      flags.length > 0 ? config : join(project.root, ".codex/config.toml"),
      `\n[${server}.tools.${tool}]\napproval_mode = "approve"\n`,
    );
  project.git("commit", "-qa", "--allow-empty", "-m", "Allow the tools");
  // Codex waits only briefly for a server that is not required, and says nothing if it fails. A plugin's cannot be.
  const required = isPlugin ? [] : ["-c", "mcp_servers.lineage.required=true"];
  const ask = async (prompt) =>
    eventsIn(
      await run(
        project,
        pinned("codex"),
        ["exec", "--json", "-s", "workspace-write", ...required, "-"],
        prompt,
      ),
    );

  await ask(`${prefix}handoff`);
  expect(model.requests[0].body).toContain("One task a session");
  expect(project.git("log", "--format=%s")).not.toContain("Sandboxed");
  expect(project.git("show", "HEAD")).toContain("THE-REASON");
  expect(project.git("show", "HEAD")).toContain(`"session":"${model.requests[0].session}"`);
  expect(project.git("status", "--porcelain")).toBe("");

  const picked = (await ask(`${prefix}pickup the column`)).findLast(({ item }) => item?.tool === "pickup");
  expect(picked.item.result.content[0].text).toContain("THE-REASON");

  // As for a teammate who lacks Lineage.
  rmSync(join(project.bin, "lineage"));
  const events = await ask("A question");
  expect(events.map(({ type, item }) => item?.type ?? type)).toEqual([
    "thread.started",
    "turn.started",
    "agent_message",
    "turn.completed",
  ]);

  await project.exits(0, "install", "codex", ...flags, "--remove");
  expect(await run(project, pinned("codex"), ["mcp", "list"])).not.toContain("lineage");
  expect([project.has(".agents/skills"), existsSync(join(project.home, ".codex/skills/pickup"))]).toEqual([
    false,
    false,
  ]);
}

const IN_CODEX = "Codex hands off from its sandbox, picks up, and has no error without Lineage";
test(`with a project's files, ${IN_CODEX}`, () => tryInCodex([], "$"));
slowTest(`with the user's files, ${IN_CODEX}`, () => tryInCodex(["--user"], "$"));
slowTest(`with the plugin, ${IN_CODEX}`, () => tryInCodex(["--plugin"], "$lineage:"));

test("the plugin is refused with a way on, where it could not work", async () => {
  const { project } = await claudeProject({}, () => []);
  const refusal = async () => (await project.exits(2, "install", "claude", "--plugin")).stderr;
  expect(await refusal()).toMatch(/starts the `lineage` on PATH.*--user/s);
  symlinkSync(MAIN, join(project.bin, "lineage"));
  expect(await refusal()).toMatch(/`claude` is not on PATH.*--user/s);
});
