import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PACKAGE, Sandbox } from "../support/project.ts";

const EXAMPLE = join(PACKAGE, "examples/migration");

test("the old column outlives an eager cleanup, and goes once the worker is deployed", async () => {
  const project = new Sandbox();
  cpSync(join(EXAMPLE, "project"), project.root, { recursive: true });
  project.git("init", "-q");
  project.git("add", "-A");
  project.git("commit", "-qm", "Read both name columns");

  const { entry, lint } = await project.json("handoff", "--file", join(EXAMPLE, "handoff.md"), "--commit");
  const first = project.read(entry);
  expect(lint).toEqual([]);
  expect(first).toMatch(/`node test\/users.mjs` passed on commit [0-9a-f]{10}/);

  const refused = await project.exits(1, "run");
  expect(refused.stdout).toContain("The cleanup was refused");
  expect(project.has("src/old-column.mjs")).toBe(true);
  const parkedAt = project.git("rev-parse", "main");
  await project.exits(1, "run");
  expect(project.git("rev-parse", "main")).toBe(parkedAt);

  project.commit(
    { "src/old-column.mjs": `${project.read("src/old-column.mjs")}// Remove soon.\n` },
    "Add a comment",
  );
  expect(await project.json("pickup")).toMatchObject({
    drift: { commits: [{ subject: "Add a comment" }], files: ["src/old-column.mjs"] },
    stale: [{ fact: "A row with only the old column gets its name" }],
    keep: [{ what: "The fallback to the old column", changed: ["src/old-column.mjs"] }],
    waiting_on: [{ what: "Worker version 2 is deployed", passed: false }],
  });

  project.write({ "deployed-worker.txt": "2\n" });
  await project.exits(0, "run");

  expect(project.has("src/old-column.mjs")).toBe(false);
  const entries = project.git("ls-files", ".lineage/log").split("\n");
  expect(entries.slice(0, 4).map((path) => /(\w+)\.md$/.exec(path)[1])).toEqual([
    "handoff",
    "parked",
    "evidence",
    "landed",
  ]);
  expect(project.read(entries[2])).toContain("`node scripts/worker-version.mjs` passed");
  expect(project.read(entry)).toBe(first);
  expect(await project.json("pickup")).toMatchObject({ keep: [], waiting_on: [] });
  expect(project.git("status", "--porcelain")).toBe("");
});
