// What makes tests green only where somebody has worked.
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Project } from "../support/project.ts";
import { building } from "./support.ts";

const steps = { build: { repairs: 0, max_visits: 1 }, land: {} };
const files = { ".gitignore": "node_modules/\ndist/\ntmp/\n" };
const INSTALL =
  'test -d node_modules || { mkdir -p node_modules/.cache; echo good > node_modules/dep; echo "$PWD" >> "$HOME/installs"; }';

test.each([
  [
    "a build that setup made of older code",
    { setup: "mkdir -p dist && cp src/* dist/", test: "! grep -r BROKEN dist" },
    { "src/app.txt": "BROKEN" },
  ],
  [
    "the output of a source that is gone",
    {
      setup: "mkdir -p dist && for f in src/*; do test ! -s $f || cp $f dist/; done",
      test: "test -f dist/app.txt",
    },
    { "src/app.txt": "" },
  ],
  [
    "what the first try left",
    { test: "test ! -f src/new || test -d tmp || { mkdir tmp; false; }" },
    { "src/new": "" },
  ],
  [
    "what it left in a dependency",
    {
      setup: INSTALL,
      test: "test ! -f src/new || grep more node_modules/dep || { echo more >> node_modules/dep; false; }",
    },
    { "src/new": "" },
  ],
  [
    "or in a cache there",
    { setup: INSTALL, test: "test ! -f src/new || ! mkdir node_modules/.cache/tool" },
    { "src/new": "" },
  ],
  ["or in git", { test: "test ! -f src/new || ! git tag seen" }, { "src/new": "" }],
  [
    "a dependency that the agent patched",
    { setup: INSTALL, test: "test ! -f src/new || grep patched node_modules/dep" },
    { "src/new": "", "node_modules/dep": "patched" },
  ],
])("%s makes nothing green", async (_, config, edits) => {
  const project = new Project({ files, config: { ...config, steps }, agent: building(edits) });
  expect((await project.exits(1, "run")).stdout).toContain("The gate failed");
  expect(project.landed()).toEqual([]);
});

test("what was installed for a parked task is gone for the next, and what the base needs stays warm", async () => {
  const project = new Project({
    tasks: ["Warm", "Asks", "Borrows"],
    files: { ...files, "requirements.txt": "dep\n" },
    config: {
      setup: `${INSTALL}; for name in $(cat requirements.txt); do test -f node_modules/$name || touch node_modules/$name; done`,
      test: "mkdir node_modules/.cache/tool && test ! -f src/asks && { test ! -f src/borrows || test -f node_modules/extra; }",
      steps,
    },
    agent: ({ task, write }) => {
      write(`src/${task}`, "");
      if (task === "asks") write("requirements.txt", "dep\nextra\n");
      return {};
    },
  });
  const cleanInstalls = () => project.read("../home/installs").match(/\/clean\//g).length;
  await project.exits(0, "run", "--task", "warm");
  expect(cleanInstalls()).toBe(1);
  await project.exits(1, "run");
  expect(project.landed()).toEqual(["warm"]);
});

test("a copied workspace link leads to the task's code, and not to the user's", async () => {
  const project = new Project({
    files,
    config: {
      copy: ["node_modules"],
      test: "test -f node_modules/dep && ! grep BROKEN node_modules/own/app.txt",
      steps,
    },
    agent: building({ "src/app.txt": "BROKEN" }),
  });
  project.write({ "node_modules/dep": "" });
  symlinkSync(join(project.root, "src"), join(project.root, "node_modules/own"));
  expect((await project.exits(1, "run")).stdout).toContain("The gate failed");
});

test("check steps and scores run where no agent has been, with one app up at a time", async () => {
  const pid = '"$HOME/pid$LINEAGE_SLOT"';
  const alive = `kill -0 "$(cat ${pid})"`;
  const where = 'echo "$PWD" >> "$HOME/ran"; test "$(cat "$HOME/serving$LINEAGE_SLOT")" = "$PWD"';
  const project = new Project({
    config: {
      // It fails, as on a port that is taken, while the slot's last app is alive.
      start: `if ${alive}; then exit 1; fi; echo "$PWD" > "$HOME/serving$LINEAGE_SLOT"; echo $$ > ${pid}; exec sleep 300`,
      ready: alive,
      test: "true",
      steps: {
        build: { do: "race", approaches: ["a", "b"], score: `${where} && echo 1` },
        lint: { do: "check", run: where },
        review: {},
        land: {},
      },
    },
    agent: ({ read, slot }) => {
      if (read(`${process.env.HOME}/serving${slot}`).trim() !== process.cwd())
        throw new Error("Not this folder's app");
    },
  });
  await project.exits(0, "run");
  const folders = project.read("../home/ran").trim().split("\n");
  expect(folders).toEqual(Array(3).fill(expect.stringMatching(/\/clean\/\d$/)));
  expect(project.turns()).toHaveLength(3);
});

test("an ignored file that the tests made in a submodule is gone for the next run", async () => {
  const project = new Project({
    files: { ".gitignore": "*.o\n" },
    config: { test: "{ test -f src/one.txt || touch lib/built.o; } && test -f lib/built.o", steps },
  });
  project.git("clone", "-q", ".", "../lib");
  project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", `${project.scratch}/lib`, "lib");
  project.git("commit", "-q", "-m", "Add a submodule");
  expect((await project.exits(1, "run")).stdout).toContain("The gate failed");
});

test("what setup sets in git is there for every command", async () => {
  await new Project({
    config: { setup: "git config app.mode test", test: "git config app.mode", steps },
  }).exits(0, "run");
});

test.each([
  [
    "a task's first dependency",
    { setup: "test ! -f package.json || mkdir -p node_modules" },
    "test ! -f package.json || test -d node_modules",
  ],
  ["what the test command installs", { test: "mkdir -p node_modules" }, "test -d node_modules"],
])("a hook finds %s", async (_, config, hook) => {
  const project = new Project({
    files,
    config: { ...config, steps },
    agent: building({ "package.json": "{}", "node_modules/a": "" }),
  });
  project.write({ ".git/hooks/pre-commit": `#!/bin/sh\n${hook}\n` });
  await project.exits(0, "run");
  expect(project.turns("land")).toEqual([]);
});
