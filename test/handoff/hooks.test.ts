import { expect, test } from "vitest";
import { runNamedChecks } from "../../src/repo/gate/named-checks.ts";
import { Sandbox } from "../support/project.ts";
import { cloneOf, handOff, hook, migrating, plainRepository, STOP, WAIT } from "./support.ts";

const told = async (sandbox, source) =>
  (await hook(sandbox, "SessionStart", { source }))?.hookSpecificOutput.additionalContext;

test("a hook runs no command of a configuration until the user has typed one under it", async () => {
  const project = migrating();
  await project.exits(0, "handoff", ...STOP, "--waiting-on", WAIT, "--commit");
  const clone = cloneOf(project);

  expect(await told(clone, "startup")).toContain("check deployed was not run");
  expect(clone.has("ran")).toBe(false);
  await clone.exits(0, "check");
  expect(await told(clone, "startup")).toContain("check deployed fails");

  clone.write({ "lineage.yaml": clone.read("lineage.yaml").replace("touch ran", "touch other") });
  expect(await told(clone, "startup")).toContain("check deployed was not run");
  expect(clone.has("other")).toBe(false);
});

test("a resumed session is warned of what changed, and a compacted one gets the keeps", async () => {
  const project = migrating();
  await handOff(project);
  await told(project, "startup");
  expect(await told(project, "resume")).toBeUndefined();

  project.commit({ "src/compat.txt": "new only\n" });
  await project.exits(0, "handoff", "--refuted", "It is safe. Why: it broke");
  expect(await told(project, "resume")).toMatch(
    /read them again: src\/compat.txt.*"It is safe".*Stale.*Reads fall back/s,
  );
  expect(await told(project, "compact")).toContain("Keep: The old column");
});

test("when strict, the user's own edits, a mere commit and a clean exit are not nagged, and red tests are", async () => {
  const project = migrating({ config: { hooks: "strict" } });
  const turn = async (work) => {
    await hook(project, "UserPromptSubmit");
    await work();
    return hook(project, "Stop");
  };
  const finish = (content) => () => {
    project.commit({ "src/app.txt": content });
    return project.exits(0, "handoff", "--state", "Built.", "--done", "--commit");
  };
  project.write({ "src/app.txt": "the user's\n" });
  expect(await turn(() => {})).toBeNull();
  expect(await turn(() => project.git("commit", "-qam", "Theirs"))).toBeNull();
  expect(await turn(finish("fine\n"))).toBeNull();
  expect((await turn(finish("BROKEN\n"))).reason).toContain("- tests:");
});

test("an edit is noticed from a subfolder of a linked worktree, and asked about once", async () => {
  const sandbox = plainRepository({ "src/my app.txt": "app\n" });
  sandbox.git("config", "lineage.hooks", "strict");
  sandbox.git("worktree", "add", "-q", "../linked");
  const cwd = `${sandbox.scratch}/linked/src`;
  await hook(sandbox, "UserPromptSubmit", { cwd });
  sandbox.write({ "../linked/src/my app.txt": "edited\n" });

  expect((await hook(sandbox, "Stop", { cwd })).reason).toContain("This turn changed src/my app.txt");
  expect(await hook(sandbox, "Stop", { cwd })).toBeNull();
});

test("a sub-agent that stops with nothing, or with a bare failure, is asked once, and compaction's never", async () => {
  const sandbox = plainRepository();
  const stop = (fields) =>
    hook(sandbox, "SubagentStop", { agent_type: "Explore", last_assistant_message: "", ...fields });
  expect(await stop({})).toMatchObject({ decision: "block" });
  expect((await stop({ last_assistant_message: "Failed." })).reason).toContain("not why");
  for (const fields of [
    { stop_hook_active: true },
    { agent_type: "" },
    { last_assistant_message: "Found it." },
  ])
    expect(await stop(fields)).toBeNull();
});

test("a hook is silent in a session that Lineage started, and blocks nothing when it fails", async () => {
  const project = migrating();
  project.env.LINEAGE_STEP = "build";
  expect(await told(project, "startup")).toBeUndefined();
  expect(await told(new Sandbox(), "startup")).toBeUndefined();
  expect(await new Sandbox().start(["hook", "claude"], "not JSON").done).toMatchObject({
    code: 0,
    stdout: "",
  });
});

test("a broken configuration hides no keep, and stops what needs its commands", async () => {
  const project = migrating();
  await handOff(project);
  project.write({ "lineage.yaml": "test: [" });
  expect(await told(project, "startup")).toMatch(/The old column.*The configuration cannot be read/s);
  const { stdout, stderr } = await project.exits(0, "pickup");
  expect(stdout).toContain("The old column");
  expect(stderr).toContain("lineage.yaml:1");
  await project.exits(2, "check");
  await project.exits(2, "handoff", ...STOP);
});

test("until the configuration is trusted, the agent is told to ask before it runs lineage", async () => {
  const project = migrating();
  expect(await told(project, "startup")).toContain("Ask the user before");
  project.write({ "src/app.txt": "edited\n".repeat(100) });
  expect((await hook(project, "Stop")).reason).toMatch(/--goal.*Ask the user before/s);
  await project.exits(0, "pickup");
  expect(await told(project, "startup")).not.toContain("Ask the user before");
});

test("a long log is cut to what Claude Code shows whole, with every keep and the warnings", async () => {
  const project = migrating();
  const keep = Array.from({ length: 45 }, (_, n) => ({
    what: `Thing ${n}`,
    why: "a worker needs it ".repeat(15),
    paths: [n ? "src/app.txt" : "src/compat.txt"],
  }));
  await project.start(["handoff", "--commit"], JSON.stringify({ state: "s", why_stopped: "Late.", keep }))
    .done;
  project.commit({ "src/compat.txt": "new\n" });
  for (const source of ["resume", "startup", "compact"]) {
    const text = await told(project, source);
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(9000);
    expect(text.match(/^- Keep k-/gm)).toHaveLength(45);
    expect(text).toMatch(/pickup` for the rest\.$/);
    if (source !== "compact") expect(text).toContain("changed since:\n- src/compat.txt");
  }
});

test("slow checks share one deadline", async () => {
  const place = {
    repository: { root: plainRepository().root, resolveCommit: async () => "" },
    config: { checks: { a: "sleep 20", b: "sleep 21", c: "sleep 22" }, timeoutSeconds: 60 },
    deadline: Date.now() + 500,
  };
  const results = await runNamedChecks(place, [{ check: "a" }, { check: "b" }, { check: "c" }]);
  expect([results.get("a").result, results.has("c")]).toEqual(["timed-out", false]);
});

test("a fast-forward and a stash that is popped are not nagged, and the turn's own commit is", async () => {
  const sandbox = plainRepository();
  sandbox.env.LINEAGE_HOOKS = "strict";
  const turn = async (work) => {
    await hook(sandbox, "UserPromptSubmit");
    work();
    return hook(sandbox, "Stop");
  };
  sandbox.git("switch", "-qc", "theirs");
  sandbox.commit({ "theirs.txt": "theirs\n" });
  sandbox.git("switch", "-q", "main");
  expect(await turn(() => sandbox.git("merge", "-q", "theirs"))).toBeNull();
  expect((await turn(() => sandbox.commit({ "mine.txt": "mine\n" }))).reason).toContain("changed mine.txt,");

  sandbox.write({ "app.txt": "one\n" });
  expect(await turn(() => [sandbox.git("stash", "-q"), sandbox.git("stash", "pop", "-q")])).toBeNull();
  expect((await turn(() => sandbox.write({ "app.txt": "two\n" }))).reason).toContain("changed app.txt,");
});
