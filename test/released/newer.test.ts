// Each record of this release's project is raised to a version that Lineage does not know.
import { readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { FORMATS } from "../../src/core/formats.ts";
import { readNotedEndings } from "../../src/fleet/local/records.ts";
import { FLEET_BRANCH } from "../../src/project/journal/fleet-note.ts";
import { storedText } from "../../src/system/stored.ts";
import { save } from "../audit/support.ts";
import { PACKAGE, Project, scratchFolder } from "../support/project.ts";
import { filesIn, RELEASED, recordsOf, restore, stateOf } from "./fixture.ts";
import { hookEvent } from "./scenario.ts";

const { version } = JSON.parse(readFileSync(join(PACKAGE, "package.json"), "utf8"));
const HANDOFF = "handoff --goal Rename --state Renamed --done";

const RED_BASE = { commit: "", cause: "The tests failed", output: "", advice: "", repairable: true };

/** Each format, a file of it, and commands that need that file. */
const RECORDS = [
  ["configuration", /lineage\.yaml$/, ["run", "status", "check", HANDOFF]],
  ["entry", /log\/.*-landed\.md$/, ["run", "status", "pickup", "check", HANDOFF, "ui --export ../page.html"]],
  ["event", /lineage\/journal\.jsonl$/, ["run", "status", "tree", "logs", "approve waiting", "clean"]],
  ["event", /inbox\/.*json$/, ["run", "status"]],
  ["experiment", /experiment\.json$/, ["experiment", "experiment 1"]],
  ["worktree", /repo-\w+\/0\.json$/, ["run", "clean"]],
  ["move", /move\.json$/, ["run"]],
  ["spending", /half-done.*spent\.json$/, ["run --task half-done"]],
  ["family", /processes\//, ["run", "stop"]],
  ["redBase", /red-base\.json$/, ["ui --export ../page.html"]],
  ["lastRun", /last-run\.json$/, ["ui --export ../page.html"]],
  ["fleetNote", /fleet\.json$/, ["run", "status", "stop"]],
];

/** Gives the file that the pattern names version 99, and returns it. */
function raise(project, pattern) {
  const all = [project.root, stateOf(project)].flatMap((folder) =>
    filesIn(folder).map((path) => join(folder, path)),
  );
  const file = all.find((path) => pattern.test(path));
  const text = readFileSync(file, "utf8").replace(/^version: \d+|"v(ersion)?":\d+/gm, (field) =>
    field.replace(/\d+/, "99"),
  );
  writeFileSync(file, text);
  return { file, text };
}

test("every stored format is tried", () => {
  expect(
    new Set([
      ...RECORDS.map(([format]) => format),
      "fleetBranch",
      "fleetEnding",
      "logBranch",
      "output",
      "tracker",
    ]),
  ).toEqual(new Set(Object.keys(FORMATS)));
});

test.each(RECORDS)(
  "a newer %s in %s is refused by name, and left as it is",
  async (format, pattern, commands) => {
    const { project } = restore(join(RELEASED, version));
    // A `command` agent tells its cost only at the end, so its turn left no such file.
    const prompt = filesIn(recordsOf(project)).find((path) => /half-done.*prompt\.md$/.test(path));
    writeFileSync(
      join(recordsOf(project), prompt.replace("prompt.md", "spent.json")),
      storedText("spending", {}),
    );
    writeFileSync(join(recordsOf(project), "red-base.json"), storedText("redBase", RED_BASE));
    writeFileSync(join(recordsOf(project), "last-run.json"), storedText("lastRun", {}));
    const { file, text } = raise(project, pattern);
    project.git("commit", "-q", "--all", "--allow-empty", "-m", "Work with a newer Lineage");
    const visible = () => [project.git("rev-parse", "main"), project.git("status", "--porcelain")];
    const before = visible();
    for (const command of commands) {
      const { stderr } = await project.exits(2, ...command.split(" "));
      expect(stderr, command).toContain(basename(file));
      expect(stderr, command).toContain(
        `format version 99, and this Lineage reads up to ${FORMATS[format]}.\n  Upgrade`,
      );
    }
    if (format === "entry") {
      const hook = await project.start(["hook", "claude"], hookEvent(project, "SessionStart")).done;
      expect(JSON.parse(hook.stdout).systemMessage).toContain(
        `${basename(file)}: This has format version 99`,
      );
    }
    expect(readFileSync(file, "utf8")).toBe(text);
    expect(visible()).toEqual(before);
    expect(project.turns()).toEqual([]);
  },
);

test("a newer fleet's branch is refused by name", async () => {
  const project = new Project();
  project.git("remote", "add", "origin", ".");
  project.commit({ "fleet.json": '{ "version": 99 }' });
  project.git("update-ref", `refs/remotes/origin/${FLEET_BRANCH}`, "HEAD");
  const { stderr } = await project.exits(2, "run");
  expect(stderr).toContain(`origin/${FLEET_BRANCH}:fleet.json: This has format version 99`);
  expect(project.turns()).toEqual([]);
});

test("a newer note of a fleet's ending is refused by name", () => {
  const records = scratchFolder();
  save(join(records, "ended/one.json"), '{ "version": 99, "task": "one" }');
  expect(() => readNotedEndings(records)).toThrow("one.json: This has format version 99");
});

test("a cache that a newer Lineage wrote is made again", async () => {
  const { project, manifest } = restore(join(RELEASED, version));
  const caches = ["overview.json", "sessions/by-hand.json"].map((name) => join(recordsOf(project), name));
  for (const file of caches) writeFileSync(file, '{ "version": 99, "stamp": "another", "stamps": 7 }');
  expect((await project.json("status")).tasks).toMatchObject(manifest.reading.tasks);
  const hook = await project.start(["hook", "claude"], hookEvent(project, "UserPromptSubmit")).done;
  expect(hook).toEqual({ code: 0, stdout: "", stderr: "" });
  for (const file of caches) expect(readFileSync(file, "utf8")).not.toContain("another");
});
