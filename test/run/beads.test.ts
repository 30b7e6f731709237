import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { createBeadsSource } from "../../src/backlog/beads.ts";
import { readBacklogStamp } from "../../src/project/change-stamp.ts";
import { findBacklog } from "../../src/setup/init/find-backlog.ts";
import { slowTest } from "../support/full.ts";
import { Project, Sandbox } from "../support/project.ts";

const FILE = ".beads/issues.jsonl";
const DATABASE = ".beads/beads.db";

/**
 * As Beads has it: `show --json` prints a list, and takes part of an id. Version 0.49 exits with 0 when it refuses to
 * close, and those after 1.1 refuse any actor but the assignee. The file `fault` holds a line to run first.
 */
const BD = String.raw`#!/bin/sh
cd "$BEADS_DIR"
echo "$*" >> ../../calls
[ ! -e ../../fault ] || . ../../fault
actor=tester
for id; do case "$id" in --actor=*) actor=$(echo "$id" | sed s,--actor=,,) ;; esac; done
bead=$(grep "^{\"id\":\"$id" beads.db)
mark() { sed "/^{\"id\":\"$id\"/s/\"status\":\"[a-z]*\"/\"status\":\"$1\"/" beads.db > new.db; mv new.db beads.db; }
case "$1" in
  export) [ "$BD_EXPORT_AUTO" = false ] || cp beads.db issues.jsonl; cat beads.db ;;
  show) echo "[$bead]" ;;
  reopen) mark open ;;
  close)
    assignee=$(echo "$bead" | sed -n 's/.*"assignee":"\([^"]*\)".*/\1/p')
    if [ -z "$assignee" ] || [ "$assignee" = "$actor" ]; then mark closed; exit; fi
    echo "cannot close $id: assignee is \"$assignee\", actor is \"$actor\"; reclaim or use --force to override" >&2
    exit 1 ;;
esac
`;

const bead = (id, more = {}) =>
  `${JSON.stringify({ id, title: `Do ${id}`, status: "open", issue_type: "task", ...more })}\n`;
const after = (id) => ({ dependencies: [{ depends_on_id: id, type: "blocks" }] });
const callsOf = (box, verb) =>
  box
    .read("../calls")
    .split("\n")
    .filter((line) => line.startsWith(verb));
const statusesIn = (text) => text.match(/(?<="status":")\w+/g);

/** A source in this process, with a sandbox's environment in place of its own. */
function sourceWith(database, files = {}) {
  const box = new Sandbox();
  box.write({ "../bin/bd": BD, [DATABASE]: database, ...files });
  for (const name of Object.keys({ ...process.env, ...box.env })) vi.stubEnv(name, box.env[name]);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    vi.useRealTimers();
  });
  return { box, source: createBeadsSource(box.root, FILE, () => true) };
}

function projectWith({ exported = undefined, ...config } = {}) {
  return new Project({
    config: { backlog: FILE, steps: { build: {}, land: {} }, ...config },
    files: { ".gitignore": "*.db\n", ...(exported && { [FILE]: exported }) },
  });
}

test("tasks come from bd and not from a stale file, which is left alone, at most once in ten seconds", async () => {
  const { box, source } = sourceWith(bead("s-1") + bead("s-2", after("s-1")), { [FILE]: bead("s-0") });
  await Promise.all([source.list(), source.list()]);
  expect(await source.list()).toMatchObject([{ id: "s-1" }, { id: "s-2", dependsOn: ["s-1"] }]);
  expect(callsOf(box, "export")).toEqual(["export --readonly"]);
  expect(box.read(FILE)).toBe(bead("s-0"));
  box.write({ [DATABASE]: bead("s-3") });
  vi.setSystemTime(Date.now() + 11_000);
  expect(await source.list()).toMatchObject([{ id: "s-3" }]);
});

test.each([
  ["echo 'no Dolt server' >&2; exit 1", "`bd export` exited with code 1: no Dolt server"],
  ["echo 'Usage: bd'; exit", "bd export:1"],
  ["exit 0", `has no issue, though ${FILE} lists some`],
])("the file does not stand in for a bd that does `%s`", async (fault, message) => {
  const { source } = sourceWith(bead("s-1"), { [FILE]: bead("s-1"), "../fault": fault });
  await expect(source.list()).rejects.toThrow(message);
});

test("a database that is locked is waited for, and one with only memories has no task", async () => {
  const fault = "rm ../../fault; echo 'another process holds the exclusive lock' >&2; exit 1";
  const { source } = sourceWith('{"_type":"memory","key":"a","value":"b"}\n', { "../fault": fault });
  expect(await source.list()).toEqual([]);
});

test("a bead is closed once, and reopened, and the next list shows it", async () => {
  const { box, source } = sourceWith(bead("s-1"));
  const close = (id) => source.close({ id });
  await source.list();
  await expect(close("s")).rejects.toThrow("bd does not show s");
  await close("s-1");
  await close("s-1");
  expect(callsOf(box, "close")).toEqual(["close --reason Landed by Lineage -- s-1"]);
  expect(await source.list()).toMatchObject([{ done: true }]);
  await source.reopen({ id: "s-1" });
  expect(await source.list()).toMatchObject([{ done: false }]);

  box.write({ "../fault": "[ $1 != close ] || { echo 'blocked by open issues' >&2; exit; }" });
  await expect(close("s-1")).rejects.toThrow("bd left s-1 open: blocked by open issues");
  box.write({ "../fault": `echo '{"data": [{"id": "s-1", "status": "open"}]}'; exit` });
  await expect(close("s-1")).rejects.toThrow("bd left s-1 open");
  box.write({ "../fault": "[ $1 != show ] || exit 0" });
  await close("s-1");
  expect(statusesIn(box.read(DATABASE))).toEqual(["closed"]);
});

test("a bead is closed as the assignee that it was built for, and not as one who claimed it since", async () => {
  const { box, source } = sourceWith(bead("s-1", { assignee: "night shift" }) + bead("s-2"));
  const [assigned, claimed] = await source.list();
  box.write({ [DATABASE]: bead("s-1", { assignee: "night shift" }) + bead("s-2", { assignee: "other" }) });
  await source.close(assigned);
  await expect(source.close(claimed)).rejects.toThrow('assignee is "other"');
  expect(statusesIn(box.read(DATABASE))).toEqual(["closed", "open"]);
});

test("a database with no export is found, and its arrival and its changes move the stamp", () => {
  const { box } = sourceWith("", { "TODO.md": "- [ ] One\n" });
  const stamp = () => readBacklogStamp({ root: box.root, records: box.root }, { file: FILE });
  const first = stamp();
  expect(findBacklog(box.root)).toBe(FILE);
  box.write({ ".beads/last-touched": "s-1" });
  const touched = stamp();
  rmSync(join(box.root, DATABASE));
  expect(new Set([first, touched, stamp()]).size).toBe(3);
  expect(findBacklog(box.root)).toBe("TODO.md");
});

test("beads land once though closing fails, and the export is ticked where it lists them", async () => {
  const repo = projectWith({ exported: bead("s-1") });
  repo.write({ "../bin/bd": BD, [DATABASE]: bead("s-1") + bead("s-2", after("s-1")) });
  const before = await repo.exits(0, "status");
  expect([before.stderr, before.stdout]).toEqual([
    expect.stringContaining("may be stale"),
    expect.stringContaining("s-1"),
  ]);
  expect(repo.has("../calls")).toBe(false);

  repo.write({ "../fault": 'case "$*" in close*s-2) exit 1 ;; esac' });
  await repo.exits(3, "run");
  expect(statusesIn(repo.read(DATABASE))).toEqual(["closed", "open"]);
  repo.write({ "../fault": "" });
  await repo.exits(0, "run");
  expect(statusesIn(repo.read(DATABASE))).toEqual(["closed", "closed"]);
  expect(repo.turns()).toHaveLength(2);
  expect(statusesIn(repo.git("show", `HEAD:${FILE}`))).toEqual(["closed"]);
  expect(repo.git("status", "--porcelain")).toBe("");
});

slowTest("with no export, a kill while closing builds nothing twice, nor does another clone", async () => {
  const repo = projectWith();
  repo.write({ "../bin/bd": BD, [DATABASE]: bead("s-1") });
  repo.write({ "../fault": "[ $1 != close ] || { rm ../../fault; kill -9 $PPID; exit; }" });
  const killed = repo.start(["run"]);
  await killed.done;
  expect(killed.child.signalCode).toBe("SIGKILL");
  await repo.exits(0, "run");
  expect(statusesIn(repo.read(DATABASE))).toEqual(["closed"]);

  await repo.exits(0, "revert", "s-1", "--why", "It is wrong.");
  expect(statusesIn(repo.read(DATABASE))).toEqual(["open"]);
  await repo.exits(0, "answer", "s-1", "Try again.");
  await repo.exits(0, "run");
  expect(repo.turns()).toHaveLength(2);

  // All that another clone has is the commits, and a database that is behind.
  rmSync(join(repo.root, ".git/lineage"), { recursive: true });
  repo.write({ [DATABASE]: bead("s-1") });
  await repo.exits(0, "run");
  expect(repo.turns()).toHaveLength(2);
  expect(repo.has(FILE)).toBe(false);
});

slowTest("what landed from the file is known once bd keeps the tasks, and status follows bd", async () => {
  const repo = projectWith({ exported: bead("s-1") });
  const states = async () => (await repo.json("status")).tasks.map(({ state }) => state);
  await repo.exits(0, "run");
  expect(await states()).toEqual(["done"]);
  repo.write({ "../bin/bd": BD, [DATABASE]: bead("s-1") + bead("s-2") });
  expect(await states()).toEqual(["done", "open"]);
  repo.write({ [DATABASE]: bead("s-1") + bead("s-2", { status: "closed" }) });
  expect(await states()).toEqual(["done", "done"]);
});

slowTest("init and tasks find a database with no export", async () => {
  const box = new Project();
  box.write({ "../bin/bd": BD, [DATABASE]: bead("s-1") });
  rmSync(join(box.root, "lineage.yaml"));
  expect((await box.json("tasks")).tasks).toMatchObject([{ id: "s-1" }]);
  await box.exits(0, "init", "--yes", "--test", "true");
  expect(box.read("lineage.yaml")).toContain(`backlog: ${FILE}`);
});

slowTest("a bead whose branch is merged is closed by the next run, and not before", async () => {
  const repo = projectWith({ via: "branch" });
  repo.write({ "../bin/bd": BD, [DATABASE]: bead("s-1") });
  await repo.exits(3, "run");
  expect(statusesIn(repo.read(DATABASE))).toEqual(["open"]);
  repo.git("merge", "-q", "lineage/s-1");
  await repo.exits(0, "run");
  expect(statusesIn(repo.read(DATABASE))).toEqual(["closed"]);
});
