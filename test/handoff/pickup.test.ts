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
    summary: "## 2030-01-02\nNext: the form\n[Left out: 1 older session (lines 1-2)]",
    drift: { commits: [{ subject: "Add the form" }], files: ["form.txt"] },
  });
});

test("the newest entry's next steps are printed whole", async () => {
  const sandbox = plainRepository();
  const steps = ["1", "2", "3", "4", `${"long ".repeat(300)}END`, "```\ncd db\n./migrate\n```"];
  await sandbox.exits(0, "handoff", ...STOP, ...steps.flatMap((step) => ["--next", step]));
  expect((await sandbox.exits(0, "pickup")).stdout).toContain(
    steps.map((step) => `- ${step.replaceAll("\n", "\n  ")}`).join("\n"),
  );
});

test("the newest entry's state and reason are printed whole", async () => {
  const sandbox = plainRepository();
  const long = "A long sentence. ".repeat(100);
  await sandbox.exits(0, "handoff", "--state", `${long}ENDSTATE`, "--why", `${long}ENDWHY`);
  expect((await sandbox.exits(0, "pickup")).stdout).toMatch(/ENDSTATE.*ENDWHY/s);
});

test("a deleted kept file fails the exit, even after a new handoff states the keep again", async () => {
  const project = migrating();
  await handOff(project);
  project.git("rm", "-q", "src/compat.txt");
  project.git("commit", "-qm", "Clean up");
  await handOff(project);
  expect((await project.json("check")).checks.finished).toEqual({
    ok: false,
    detail: expect.stringContaining("deleted while its keep is open: src/compat.txt"),
  });
  expect((await project.exits(0, "pickup")).stdout).toContain("but deleted:\n- src/compat.txt");
  project.commit({ "src/compat.txt": "old\n" });
  expect((await project.json("check")).checks.finished.ok).toBe(true);
});

test.each([
  ["is drift while the tested commit is an ancestor", false, { files: ["app.txt"], caveat: null }],
  [
    "cannot be known once it is not",
    true,
    { files: [], caveat: expect.stringContaining("whether app.txt changed after") },
  ],
])("other work squashed in with an entry %s", async (_, workFirst, drift) => {
  const sandbox = plainRepository();
  sandbox.git("switch", "-qc", "work");
  if (workFirst) sandbox.commit({ "app.txt": "before\n" });
  await sandbox.exits(0, "handoff", ...STOP, "--commit");
  sandbox.commit({ "app.txt": "after\n" });
  sandbox.git("switch", "-q", "main");
  sandbox.git("merge", "--squash", "work");
  sandbox.git("commit", "-qm", "Squashed");
  expect((await sandbox.json("pickup")).drift).toMatchObject(drift);
});

test("an entry that a run landed with its work has no drift and no caveat", async () => {
  const project = migrating();
  await project.exits(0, "run");
  expect((await project.json("pickup")).drift).toMatchObject({ files: [], caveat: null });
});
