import { expect, test } from "vitest";
import { callTool } from "../support/mcp-client.ts";
import { cloneOf, handOff, migrating, plainRepository } from "./support.ts";

const stop = (sandbox, state, ...flags) =>
  sandbox.exits(0, "handoff", "--commit", "--state", state, "--why", "Lunch", ...flags);
const pickup = async (sandbox, ...name) => (await sandbox.exits(0, "pickup", ...name)).stdout;

test("two sessions in one checkout keep to their own work, and a third picks one up by its goal", async () => {
  const sandbox = plainRepository();
  const as = (session) => Object.assign(sandbox.env, { CLAUDE_CODE_SESSION_ID: session });
  as("one");
  await stop(sandbox, "The lock is in.", "--goal", "Import with a lock", "--next", "Delete the queue");
  as("two");
  await stop(sandbox, "The queue is in.", "--goal", "Import with a queue", "--next", "Delete the lock");
  as("one");
  expect((await sandbox.exits(0, "handoff", "--tried", "A row lock. Result: slow")).stdout).toContain(
    'It adds to "Import with a lock"',
  );
  const own = await pickup(sandbox);
  expect(own).toMatch(/1 other piece of unfinished work.*The lock is in.*A row lock/s);
  expect(own).not.toContain("Delete the lock");

  as("three");
  expect((await sandbox.exits(2, "pickup", "import")).stderr).toMatch(/fits several goals: .*queue.*lock/);
  expect(await pickup(sandbox, "queue")).not.toMatch(/The lock is in|Delete the queue/);
  await sandbox.exits(0, "handoff", "--state", "Shipped.", "--done");
  expect((await sandbox.json("pickup")).open_goals).toEqual(["Import with a lock"]);
  expect((await sandbox.exits(2, "handoff", "--goal", "Import", "--tried", "x")).stderr).toContain(
    "Import with a lock",
  );
});

test.each(["base", "branch"])("with log: %s, handoffs on two branches stay apart, and merge", async (log) => {
  const sandbox = plainRepository({ "lineage.yaml": `test: none\nlog: ${log}\n` });
  await stop(sandbox, "Planned.", "--goal", "Plan");
  for (const name of ["left", "right"]) {
    sandbox.git("switch", "-qc", name, "main");
    sandbox.commit({ [`${name}.txt`]: "work\n" });
    await stop(sandbox, `The ${name} is half done.`);
  }
  sandbox.git("switch", "-q", "left");
  expect((await sandbox.json("pickup")).entry.brief).toContain("The left is half done.");
  sandbox.git("switch", "-q", "main");
  await stop(sandbox, "Planned more.", "--goal", "Plan");
  for (const name of ["left", "right"]) sandbox.git("merge", "--no-edit", name);
  expect((await sandbox.json("search", "--unfinished")).entries.map(({ thread }) => thread.title)).toEqual([
    "Plan",
    "The right is half done.",
    "The left is half done.",
  ]);
  expect((await cloneOf(sandbox).json("search", "planned")).entries).toHaveLength(2);
});

test("with log: branch, a branch's keep and state stay there until it is squashed in", async () => {
  const sandbox = plainRepository({ "lineage.yaml": "test: none\nlog: branch\n", "cart.txt": "old\n" });
  await stop(sandbox, "Not started.", "--goal", "Cart");
  sandbox.git("switch", "-qc", "cart");
  sandbox.commit({ "cart.txt": "new\n" });
  await stop(sandbox, "Built.", "--goal", "Cart", "--keep", "The total. Why: tax (paths: cart.txt)");
  sandbox.git("switch", "-q", "main");
  expect(await pickup(sandbox, "cart")).toMatch(/Not started.*On the branch cart, which is not merged/s);
  expect((await sandbox.json("check")).checks.finished.ok).toBe(true);
  sandbox.git("merge", "--squash", "cart");
  sandbox.git("commit", "-qm", "Cart");
  sandbox.commit({ "cart.txt": "newer\n" });
  expect(await pickup(sandbox, "cart")).toMatch(/Built.*Kept in place, and changed since/s);
});

test("with log: branch, a branch has its thread's past when the base moves, and its keep after an amend", async () => {
  const sandbox = plainRepository({ "lineage.yaml": "test: none\nlog: branch\n" });
  await stop(sandbox, "Planned.", "--goal", "Cart", "--decision", "Count in cents. Why: rounding");
  sandbox.git("branch", "cart");
  sandbox.commit({ "other.txt": "x\n" });
  sandbox.git("switch", "-q", "cart");
  sandbox.commit({ "compat.txt": "old\n" });
  await stop(
    sandbox,
    "Built.",
    "--goal",
    "Cart",
    "--keep",
    "The fallback. Why: a worker (paths: compat.txt)",
  );
  sandbox.git("commit", "-q", "--amend", "-m", "Reworded");
  sandbox.git("rm", "-q", "compat.txt");
  sandbox.git("commit", "-qm", "Tidy");
  expect(await pickup(sandbox)).toMatch(/Built.*Count in cents.*but deleted:\n- compat.txt/s);
});

test("an edit to kept code fails the exit until a decision covers it, and a later edit fails it again", async () => {
  const project = migrating();
  await handOff(project);
  const finished = async () => (await project.json("check")).checks.finished;
  project.commit({ "src/compat.txt": "gutted\n" });
  const { stdout } = await handOff(project);
  expect(stdout).toContain("`lineage check` will fail: edited while its keep is open: src/compat.txt");
  expect(await finished()).toEqual({
    ok: false,
    detail: expect.stringContaining("because a worker writes it"),
  });
  const decided = await project.exits(
    0,
    "handoff",
    "--commit",
    "--decision",
    "Shortened compat.txt. Why: style",
  );
  expect(decided.stdout).toMatch(/covers an edit to kept code.*a worker writes it/);
  expect((await finished()).ok).toBe(true);
  project.commit({ "src/compat.txt": "gutted again\n" });
  expect((await finished()).ok).toBe(false);
  project.commit({ "src/compat.txt": "old\n" });
  expect((await finished()).ok).toBe(true);
});

test("a new file under a kept folder is no edit of kept code", async () => {
  const sandbox = plainRepository({ "sql/1.sql": "one\n" });
  await stop(sandbox, "Migrated.", "--keep", "The migrations. Why: they have run (paths: sql/**)");
  sandbox.commit({ "sql/2.sql": "two\n" });
  expect((await sandbox.json("pickup")).keep[0].changed).toEqual([]);
  sandbox.write({ "sql/1.sql": "changed\n" });
  expect((await sandbox.json("pickup")).keep[0].changed).toEqual(["sql/1.sql"]);
});

test("a pass on uncommitted edits says so in another clone, and no tests is not a tick", async () => {
  const sandbox = plainRepository({ "lineage.yaml": "test: test -f fixed\n" });
  sandbox.write({ fixed: "" });
  await stop(sandbox, "Fixed.", "--verified", "It is fixed. Evidence: I say so");
  const text = await pickup(cloneOf(sandbox));
  expect(text).toMatch(/passed, with 1 uncommitted file on top of commit/);
  expect(text).toMatch(/^Claimed as verified.*\n- It is fixed/m);

  const untested = plainRepository();
  await stop(untested, "Written.");
  expect((await untested.exits(0, "check")).stdout).toMatch(/^- tests .*clean, but untested/s);
});

test("search finds old items, says which have ended since, and counts what it leaves out", async () => {
  const sandbox = plainRepository();
  const fact = 'The <Pool> "leaks" in C:\\Größe';
  await stop(
    sandbox,
    "Slow.",
    "--goal",
    "Import",
    "--tried",
    "An advisory lock. Result: deadlock",
    "--verified",
    fact,
  );
  await stop(sandbox, "Slow too.", "--goal", "Export", "--refuted", `${fact}. Why: the count is flat`);
  const found = async (...words) => (await sandbox.json("search", ...words)).entries;
  expect(await found("ADVISORY", "lock")).toMatchObject([
    { thread: { title: "Import" }, lines: [{ field: "tried" }] },
  ]);
  expect(await found("<pool> c:\\größe", "import")).toMatchObject([
    { lines: [{ field: "verified", ended: "refuted" }] },
  ]);
  expect(await found("why_stopped")).toEqual([]);
  expect((await sandbox.exits(0, "search", "slow", "--limit", "1")).stdout).toMatch(
    /Export.*Up to 1 older entry/s,
  );

  const [id] = /r-\w{6}/.exec(await pickup(sandbox));
  await sandbox.exits(0, "handoff", "--resolves", `${id}: it grows overnight`);
  expect(await callTool(sandbox, "search", { text: "flat" })).toContain("(since overturned)");
});
