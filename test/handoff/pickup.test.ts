import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cloneOf, handOff, migrating, plainRepository, STOP } from "./support.ts";

test("work that was uncommitted at the handoff is no drift until it changes again", async () => {
  const project = migrating();
  project.write({ "src/new.txt": "new\n" });
  rmSync(join(project.root, "src/app.txt"));
  await project.exits(0, "handoff", ...STOP, "--commit");
  expect((await project.json("pickup")).drift).toMatchObject({ commits: [], files: [] });

  project.write({ "src/new.txt": "newer\n" });
  expect((await project.json("pickup")).drift.files).toEqual(["src/new.txt"]);
});

test("an edit that was squashed in with the entry shows in a fresh clone, and in a shallow one", async () => {
  const project = migrating();
  project.git("switch", "-qc", "work");
  project.commit({ "src/compat.txt": "both\n" });
  await handOff(project);
  project.commit({ "src/compat.txt": "new only\n" });
  project.git("switch", "-q", "main");
  project.git("merge", "--squash", "work");
  project.git("commit", "-qm", "Squashed");
  project.git("branch", "-qD", "work");
  project.commit({ "src/app.txt": "later\n" }, "Later");
  const seen = { stale: [{ fact: "Reads fall back" }], keep: [{ changed: ["src/compat.txt"] }] };

  expect(await cloneOf(project).json("pickup")).toMatchObject({
    ...seen,
    drift: { commits: [{ subject: "Later" }], files: ["src/app.txt", "src/compat.txt"], caveat: null },
  });
  expect(await cloneOf(project, "--depth=1").json("pickup")).toMatchObject({
    ...seen,
    drift: { commits: [], caveat: expect.stringContaining("shallow clone") },
  });
});

test("an edited, a broken and a deleted entry are each named, and their keeps still count", async () => {
  const project = migrating();
  const paths = [];
  for (const name of ["First", "Second", "Third"])
    paths.push((await project.json("handoff", ...STOP, "--keep", name, "--commit")).entry);
  project.write({
    [paths[0]]: project.read(paths[0]).replace("A worker writes", "Nobody writes"),
    [paths[1]]: "Gone.\n",
  });
  rmSync(join(project.root, paths[2]));

  const { stdout, stderr } = await project.exits(0, "pickup", "--json");
  const line = project.read(paths[0]).split("\n").indexOf("Nobody writes the old one.") + 1;
  expect(stderr).toContain(`${paths[0]}:${line}: it was edited by hand`);
  expect(stderr).toContain(`${paths[1]}:1: it has no`);
  expect(stderr).toContain(`${paths[2]}:1: it was deleted`);
  expect(JSON.parse(stdout).keep.map(({ what }) => what)).toEqual(["First", "Second", "Third"]);
});

test("a command in a note is never run", async () => {
  const project = migrating();
  await project.exits(0, "handoff", ...STOP, "--waiting-on", "$(touch ran) (check: touch ran)", "--commit");
  expect((await project.json("pickup")).waiting_on).toMatchObject([{ passed: null }]);
  expect(project.has("ran")).toBe(false);
});

test("a parked task is compared with its branch, here and in a clone", async () => {
  const project = migrating({
    agent: ({ write }) => {
      write("src/app.txt", "half\n");
      return {
        outcome: "blocked",
        why_stopped: "No key.",
        verified: [{ fact: "Half works", files: ["src/app.txt"] }],
      };
    },
  });
  await project.exits(1, "run");
  project.commit({ "src/app.txt": "theirs\n" });
  const branch = { name: "lineage/one", commits: [], files: ["src/app.txt"], overlap: ["src/app.txt"] };
  expect(await cloneOf(project).json("pickup", "one")).toMatchObject({ branch, stale: [] });
  expect((await cloneOf(project, "--single-branch").exits(0, "pickup", "one")).stdout).toContain(
    "which this clone does not have",
  );

  project.git("switch", "-q", "lineage/one");
  project.env.GIT_COMMITTER_DATE = new Date(Date.now() + 60_000).toISOString();
  project.commit({ "src/app.txt": "more\n" }, "By hand");
  project.git("switch", "-q", "main");
  expect(await project.json("pickup", "one")).toMatchObject({
    branch: { commits: [{ subject: "By hand" }] },
    stale: [{ fact: "Half works" }],
  });
});

test("with no log, it shows the newest part of a notes file and the commits since", async () => {
  const sandbox = plainRepository({
    "claude-progress.txt": "## 2030-01-01\nOld news\n## 2030-01-02\nNext: the form\n",
  });
  sandbox.commit({ "form.txt": "form\n" }, "Add the form");
  expect(await sandbox.json("pickup")).toMatchObject({
    summary: "## 2030-01-02\nNext: the form",
    drift: { commits: [{ subject: "Add the form" }], files: ["form.txt"] },
  });
});
