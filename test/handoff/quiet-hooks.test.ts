// What the hooks do at their usual level, and at the others, on events as Claude Code sends them.
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { slowTest } from "../support/full.ts";
import { Sandbox } from "../support/project.ts";
import { handOff, hook, migrating, plainRepository } from "./support.ts";

const LONG = "line\n".repeat(100);
const contextOf = (answer) => answer?.hookSpecificOutput?.additionalContext;
const start = async (sandbox, session_id, source = "startup") =>
  contextOf(await hook(sandbox, "SessionStart", { session_id, source }));

async function turn(sandbox, work, fields = {}) {
  await hook(sandbox, "UserPromptSubmit", fields);
  await work();
  return hook(sandbox, "Stop", fields);
}

function handOffAs(sandbox, session, ...flags) {
  sandbox.env.CLAUDE_CODE_SESSION_ID = session;
  return sandbox.exits(0, "handoff", ...flags).finally(() => delete sandbox.env.CLAUDE_CODE_SESSION_ID);
}

/** Writes a transcript whose one answer is this old, and returns the event's field for it. */
function transcript(sandbox, tokens, minutes, cache_creation = {}) {
  const common = { sessionId: "s1", cwd: sandbox.root, timestamp: new Date(Date.now() - minutes * 60_000) };
  const usage = { input_tokens: 0, cache_creation_input_tokens: tokens, output_tokens: 0, cache_creation };
  const lines = [
    { type: "user", uuid: "u", parentUuid: null, message: { role: "user", content: "Add the export" } },
    {
      type: "assistant",
      uuid: "a",
      parentUuid: "u",
      message: { id: "m", model: "claude-sonnet-4-6", usage },
    },
  ];
  sandbox.write({
    "../s1.jsonl": lines.map((line) => `${JSON.stringify({ ...common, ...line })}\n`).join(""),
  });
  return { transcript_path: join(sandbox.scratch, "s1.jsonl") };
}

test("a piece of work is asked about once, and the next piece again", async () => {
  const sandbox = plainRepository();
  const edit = (files) => turn(sandbox, () => sandbox.write(files));
  sandbox.write({ "app.txt": LONG });
  expect(await edit({ "app.txt": `${LONG}a typo in the user's long edit\n` })).toBeNull();
  expect((await edit({ "a.txt": LONG })).reason).toMatch(/app.txt, a.txt.*101 lines.*Leave the commit/);
  expect(await edit({ "b.txt": LONG })).toBeNull();
  await handOffAs(sandbox, "s1", "--goal", "Export", "--state", "Half", "--why", "Lunch");
  expect(await edit({ "c.txt": LONG })).toBeNull();
  await handOffAs(sandbox, "s1", "--goal", "Export", "--state", "Built", "--done");
  expect((await turn(sandbox, () => sandbox.commit({ "d.txt": LONG }))).reason).toMatch(
    /changed d.txt with.*handoff --commit/s,
  );
});

test("a handoff within the turn covers what came before it, and not what came after", async () => {
  const sandbox = plainRepository();
  const answer = await turn(sandbox, async () => {
    sandbox.write({ "before.txt": LONG });
    await handOffAs(sandbox, "s1", "--state", "Built", "--done");
    sandbox.write({ "after.txt": "small\n" });
  });
  expect(answer).toBeNull();
  expect(await start(sandbox, "s2")).toContain(": after.txt (not committed)");
});

test("a context near its end is asked about twenty lines, even at a turn that only talks, and not about a typo", async () => {
  const sandbox = plainRepository();
  const edit = (text) => () => sandbox.write({ "app.txt": text });
  const full = transcript(sandbox, 160_000, 0);
  const roomy = { ...full, context_window: { context_window_size: 1_000_000 } };
  expect(await turn(sandbox, edit("one\n".repeat(20)), roomy)).toBeNull();
  expect((await hook(sandbox, "Stop", full)).reason).toContain("near its end");
  await handOffAs(sandbox, "s1", "--state", "Mended", "--done");
  expect(await turn(sandbox, edit("three\n"), full)).toBeNull();
});

test("a turn that ran no tool is not given another's edit, and its prompt is masked at its stop", async () => {
  const sandbox = plainRepository();
  await sandbox.exits(0, "install", "claude");
  const secret = `ghp_${"a1B2c3".repeat(6)}`;
  expect(
    await turn(sandbox, () => sandbox.write({ "theirs.txt": LONG }), { prompt: `Is ${secret} valid?` }),
  ).toBeNull();
  expect(sandbox.read(".git/lineage/sessions/s1.json")).toContain("Is [masked] valid?");
  const answer = await turn(sandbox, () => {
    sandbox.write({ "mine.txt": LONG });
    return hook(sandbox, "PostToolUse");
  });
  expect(answer.reason).toMatch(
    /changed mine.txt with.*If you did not make this edit, leave it and tell the user/s,
  );
});

slowTest("what git moves or brings in is not sizeable work, and leaves the one ask for what is", async () => {
  const names = ["a", "b", "c", "d"];
  const sandbox = plainRepository(Object.fromEntries(names.map((name) => [`old/${name}`, `${name}${LONG}`])));
  const shell = (command) =>
    turn(sandbox, () => spawnSync("/bin/sh", ["-c", command], { cwd: sandbox.root, env: sandbox.env }));
  sandbox.git("switch", "-qc", "mate");
  sandbox.commit({ "clash.txt": LONG, "theirs.txt": LONG });
  sandbox.git("switch", "-q", "main");
  sandbox.commit({ "clash.txt": "ours\n" });
  expect(await shell("git merge mate")).toBeNull();
  expect(sandbox.read("clash.txt")).toContain("<<<<<<<");
  sandbox.git("merge", "--abort");

  sandbox.write({ "clash.txt": LONG.repeat(9), "notes.txt": LONG });
  for (const command of [
    "git stash -u",
    "git stash pop",
    "git mv old new; echo more >> new/a; git commit -qam Move",
  ])
    expect(await shell(command), command).toBeNull();
  expect(
    await turn(sandbox, () => renameSync(join(sandbox.root, "new"), join(sandbox.root, "newer"))),
  ).toBeNull();
  expect(await turn(sandbox, () => sandbox.write({ "scratch.txt": "x\n".repeat(50) }))).toBeNull();
  expect(await shell("git clean -f scratch.txt")).toBeNull();
  expect(await turn(sandbox, () => sandbox.write({ "real.txt": "x\n".repeat(30) }))).toBeNull();
  expect((await shell("git show HEAD:clash.txt > big.txt")).reason).toContain("about 931 lines");
});

test("a teammate's change to kept code is not put down to the session that merges it", async () => {
  const project = migrating();
  await handOff(project);
  project.git("switch", "-qc", "mate");
  project.commit({ "src/compat.txt": "theirs\n" });
  project.git("switch", "-q", "main");
  await start(project, "s1");
  project.git("merge", "-q", "mate");
  expect([await hook(project, "PostToolUse"), await hook(project, "Stop")]).toEqual([null, null]);
  project.write({ "src/compat.txt": "" });
  expect(contextOf(await hook(project, "PostToolUse"))).toContain("If you did not make this edit");
});

test("work with no handoff is told to the next session, masked, until it is covered or undone", async () => {
  const project = migrating();
  const secret = `ghp_${"a1B2c3".repeat(6)}`;
  const work = () => [
    project.commit({ "src/a.txt": "a\n" }, "Add a"),
    project.write({ "src/app.txt": "b\n" }),
  ];
  await turn(project, work, { prompt: `Use the token ${secret}`, last_assistant_message: "It works." });
  await hook(project, "SessionEnd");

  expect(await start(project, "s2")).toMatch(
    /unverified.*on main: src\/app.txt, src\/a.txt \(1 not committed\)\n.*\w{7} Add a\n.*"Use the token \[masked\]"\n.*"It works."\n.* continue s1 --brief/s,
  );
  const folder = join(project.root, ".git/lineage/sessions");
  for (const name of readdirSync(folder))
    expect(readFileSync(join(folder, name), "utf8")).not.toContain(secret);
  expect(project.git("status", "--porcelain")).toBe(" M src/app.txt");
  expect(await start(project, "s1", "clear")).not.toContain("left no handoff");

  project.git("checkout", "src/app.txt");
  expect(await start(project, "s2")).toContain(": src/a.txt (committed)");
  await handOffAs(project, "s2", "--state", "Checked it", "--done");
  expect(await start(project, "s3")).not.toContain("left no handoff");
});

test("a session that dies in a turn is listed with its own edits, and not with later ones", async () => {
  const sandbox = plainRepository();
  await hook(sandbox, "UserPromptSubmit", { prompt: "Split the parser in two" });
  sandbox.write({ "parser.txt": "half\n" });
  await hook(sandbox, "PostToolUse");
  sandbox.write({ "app.txt": "the user's\n" });
  expect(await start(sandbox, "s2")).toMatch(/still open: parser.txt \(not committed\)\n.*Split the parser/);
  expect(await start(sandbox, "s1", "resume")).toMatch(/read them again: app.txt$/);
});

test("an edit to kept code is told once, and asked about once, unless the user made it or a decision covers it", async () => {
  const project = migrating();
  await start(project, "s1");
  await handOff(project);
  expect(await hook(project, "PostToolUse")).toBeNull();
  await hook(project, "Stop");
  project.write({ "src/compat.txt": "the user's\n" });
  await hook(project, "UserPromptSubmit");
  expect(await hook(project, "PostToolUse")).toBeNull();

  project.write({ "src/compat.txt": "" });
  const told = await hook(project, "PostToolUse");
  expect(contextOf(told)).toMatch(/because a worker writes it.*--decision.*--resolves/);
  expect([told.decision, told.systemMessage]).toEqual([undefined, expect.stringContaining("src/compat.txt")]);
  project.write({ "src/compat.txt": "again\n" });
  expect(await hook(project, "PostToolUse")).toBeNull();
  expect((await hook(project, "Stop")).reason).toContain("edited while its keep is open");
  expect(await turn(project, () => project.write({ "src/compat.txt": "and again\n" }))).toBeNull();

  const decide = () => {
    project.write({ "src/compat.txt": "old, reformatted\n" });
    return handOffAs(project, "s2", "--decision", "Reformatted src/compat.txt. Why: the linter");
  };
  expect(await turn(project, decide, { session_id: "s2" })).toBeNull();
});

test("a resumed session hears of refutations in its own thread, and not in another", async () => {
  const sandbox = plainRepository();
  const stop = ["--state", "Begun", "--why", "Lunch"];
  await start(sandbox, "s1");
  await handOffAs(sandbox, "s1", "--goal", "Login", ...stop, "--refuted", "MINE. Why: I saw it");
  await handOffAs(sandbox, "s2", "--goal", "Export", ...stop, "--refuted", "ELSEWHERE. Why: no");
  await handOffAs(sandbox, "s3", "--refuted", "EVERYWHERE. Why: no");
  await handOffAs(sandbox, "s3", "--goal", "Login", ...stop, "--refuted", "LOGIN. Why: no");
  expect((await start(sandbox, "s1", "resume")).match(/[A-Z]{4,}/g)).toEqual(["EVERYWHERE", "LOGIN"]);
});

test("a cold, dear session is warned with its price, and only a person's prompt is held back, once", async () => {
  const sandbox = plainRepository();
  const resume = (fields) => hook(sandbox, "SessionStart", { source: "resume", ...fields });
  expect(await resume(transcript(sandbox, 150_000, 1))).toBeNull();
  expect(await resume(transcript(sandbox, 30_000, 90))).toBeNull();
  const onLongCache = transcript(sandbox, 150_000, 50, { ephemeral_1h_input_tokens: 150_000 });
  expect(await hook(sandbox, "UserPromptSubmit", onLongCache)).toBeNull();
  const cold = transcript(sandbox, 150_000, 90);
  const warning = /idle for 1h 30m.*150k tokens again, for about \$0.56.* continue s1 --brief/s;
  expect(await resume(cold)).toEqual({ systemMessage: expect.stringMatching(warning) });

  const prompt = (session_id) => hook(sandbox, "UserPromptSubmit", { ...cold, session_id, prompt: "Go on" });
  expect(await prompt("script")).toEqual({ systemMessage: expect.stringMatching(warning) });
  sandbox.env.CLAUDE_CODE_ENTRYPOINT = "cli";
  expect(await prompt("s1")).toBeNull();
  expect(await prompt("open")).toEqual({ decision: "block", reason: expect.stringMatching(warning) });
  expect(await prompt("open")).toBeNull();
});

test("a person's level outranks the team's, and changing either keeps the trust", async () => {
  const project = migrating();
  await project.exits(0, "pickup");
  project.write({ "lineage.yaml": `${project.read("lineage.yaml")}hooks: strict # ours\n` });
  expect(await start(project, "s1")).toMatch(/^Two rules.*whenever you have changed code/s);
  project.git("config", "lineage.hooks", "quiet");
  expect(await start(project, "s1")).toContain("A small edit or a question needs no handoff");
  expect(await turn(project, () => project.write({ "src/app.txt": LONG }))).toBeNull();
  project.env.LINEAGE_HOOKS = "loud";
  expect((await hook(project, "SessionStart")).systemMessage).toMatch(/LINEAGE_HOOKS.*"loud".*off, quiet/);
  project.env.LINEAGE_HOOKS = "off";
  expect(await hook(project, "SessionStart")).toBeNull();
  expect(
    await hook(plainRepository({ "lineage.yaml": '{"test":"none","hooks":"off"}' }), "SessionStart"),
  ).toBeNull();
});

const send = (sandbox, ...flags) => {
  const event = { hook_event_name: "SessionStart", source: "startup", session_id: "s1", cwd: sandbox.root };
  return sandbox.start(["hook", "claude", ...flags], JSON.stringify(event)).done;
};

test("hooks for every folder say and write nothing where Lineage is not used", async () => {
  const unused = plainRepository();
  for (const sandbox of [new Sandbox(), unused])
    expect(await send(sandbox, "--user")).toEqual({ code: 0, stdout: "", stderr: "" });
  expect([unused.has(".git/lineage"), unused.git("status", "--porcelain")]).toEqual([false, ""]);
});

test("of the copies that get one event, one answers", async () => {
  const project = migrating();
  const results = await Promise.all([send(project), send(project, "--user"), send(project, "--user")]);
  expect(results.filter(({ stdout }) => stdout !== "")).toHaveLength(1);
});
