// Which modules a local run loads. It runs from build/, which has a file for each module, and V8 lists the files.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { storedText } from "../../src/system/stored.ts";
import { PACKAGE, Project } from "../support/project.ts";

/** Returns the modules' paths under src/, without their extension. */
function modulesLoadedByRun({ root, scratch, env }) {
  const coverage = mkdtempSync(join(scratch, "coverage-"));
  execFileSync(process.execPath, [join(PACKAGE, "build/frontends/cli/main.js"), "run"], {
    cwd: root,
    env: { ...env, NODE_V8_COVERAGE: coverage },
    stdio: "pipe",
  });
  return readdirSync(coverage)
    .flatMap((name) => JSON.parse(readFileSync(join(coverage, name), "utf8")).result)
    .flatMap(({ url }) => url.split(`${PACKAGE.replace(/\/$/, "")}/build/`)[1]?.replace(/\.js$/, "") ?? []);
}

const ofFleet = (modules) => modules.filter((path) => path.startsWith("fleet/"));

test("a plain local run loads no module of the fleet", () => {
  const project = new Project({
    config: { steps: { build: {}, land: {} } },
    agent: ({ write }) => write("src/one.txt", "one"),
  });
  const loaded = modulesLoadedByRun(project);
  expect(project.landed()).toEqual(["one"]);
  expect(loaded).toContain("runner/local-run");
  expect(ofFleet(loaded)).toEqual([]);
});

const TRACES = {
  "its note": (project) =>
    project.write({
      ".git/lineage/fleet.json": storedText("fleetNote", { going: false, base: "main", tip: null }),
    }),
  "a task to follow up": (project) =>
    project.write({ ".git/lineage/ended/one.json": storedText("fleetEnding", { task: "one" }) }),
  "its branch": (project) => {
    project.git("remote", "add", "origin", ".");
    project.commit({ "fleet.json": storedText("fleetBranch", { going: null, base: "other", tip: "" }) });
    project.git("update-ref", "refs/remotes/origin/lineage/_fleet", "HEAD");
  },
};

test.for(Object.keys(TRACES))(
  "where a fleet has left %s, a local run takes over without Temporal",
  (trace) => {
    const project = new Project({ files: { "TODO.md": "- [x] One\n" } });
    TRACES[trace](project);
    const loaded = ofFleet(modulesLoadedByRun(project));
    expect(loaded).toContain("fleet/local/take-over");
    expect(loaded.filter((path) => !/^fleet\/(local|core)\//.test(path))).toEqual([]);
  },
);
