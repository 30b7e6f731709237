// The docs' shell examples, run as they stand, in order. The agent is the real Claude Code program.
import { execFile } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { BUILDING, CLAUDE, claudeProject } from "../support/claude.ts";
import { report, writeFile } from "../support/model.ts";
import { examplesIn, PAGES } from "./support.ts";

/** These never end, want a terminal, a remote or a server, or ask an agent for more than a report. Each has its own tests. */
const NOT_RUN =
  /^(demo|worker|mcp|hook|draft|probe|answer|approve|reject|retry|revert|sync)\b|^(ui|continue|handoff|experiment)$|--temporal|--watch|--plugin|^experiment --(vary|ask)(?!.*--dry-run)|^experiment --history/;

/** The tutorial has a test of its own, and the examples of the commands page each assume a project of their own. */
const OTHERS = ["docs/tutorial.md", "docs/reference/commands.md"];

/** This guide begins with no configuration, and its last example names an item that its first one makes. */
const BY_HAND = "docs/guides/by-hand.md";

const isGuide = (page) => page.startsWith("docs/guides/");

/** The guides come last, since their runs finish the tasks that the reference's examples name. */
const IN_ONE_PROJECT = PAGES.filter((page) => ![...OTHERS, BY_HAND].includes(page)).toSorted(
  (a, b) => Number(isGuide(a)) - Number(isGuide(b)),
);

const files = { "package.json": JSON.stringify({ scripts: { test: "! grep -r BROKEN src" } }) };

test("the README leads from a bare project to a landed task, and the other pages' examples work there", async () => {
  const { project } = await claudeProject({ tasks: ["Add a login page"], files }, ({ prompt }) => {
    if (prompt.includes("Look around")) return [{ text: "It is a small project." }];
    const id = /\(id: ([\w-]+)\)/.exec(prompt)?.[1];
    // `init` writes `proof: require`.
    const decisions = [{ what: "There is no test", why: "The page is only text" }];
    return prompt.includes(BUILDING)
      ? [writeFile(`src/${id}.txt`, "A form"), report({ decisions })]
      : [report()];
  });
  symlinkSync(CLAUDE, join(project.bin, "claude"));
  project.env.npm_config_update_notifier = "false";
  project.git("rm", "-q", "lineage.yaml");
  project.git("commit", "-q", "-m", "Start with no configuration");

  // A session made by hand, for `audit` and `advise` to read.
  const byHand = promisify(execFile)(CLAUDE, ["-p", "Look around"], { cwd: project.root, env: project.env });
  byHand.child.stdin.end();
  await byHand;

  const seen = new Set();
  const runExamplesIn = async (page) => {
    for (const args of examplesIn(page)) {
      const line = args.join(" ");
      if (!NOT_RUN.test(line) && !seen.has(line)) await project.exits(0, ...args);
      seen.add(line);
    }
  };
  await runExamplesIn("README.md");
  expect(project.landed()).toContain("add-a-login-page");

  // What the other pages' examples name.
  project.commit({
    "specs/001-login/tasks.md": "- [ ] T001 Add the form\n",
    "src/old-column.mjs": "",
    "lineage.yaml": `${project.read("lineage.yaml")}checks:\n  worker-deployed: exit 1\n`,
    "TODO.md": `${project.read("TODO.md")}- [ ] Add a logout button\n- [ ] Add a profile page\n`,
  });
  for (const page of IN_ONE_PROJECT) await runExamplesIn(page);
  expect(project.read("progress.md")).toContain("The fallback");
  expect(project.read("run.html")).toContain("Add a login page");
});

test("the guide to working by hand leads from a bare project to a finished piece of work", async () => {
  const { project } = await claudeProject({ files: { ...files, "src/old-column.js": "" } }, () => []);
  symlinkSync(CLAUDE, join(project.bin, "claude"));
  project.env.npm_config_update_notifier = "false";
  project.git("rm", "-q", "lineage.yaml");
  project.git("commit", "-q", "-m", "Start with no configuration");

  for (const args of examplesIn(BY_HAND)) if (!NOT_RUN.test(args.join(" "))) await project.exits(0, ...args);
  expect(project.read("progress.md")).toContain("Only the new column is read");
  expect(project.read("progress.md")).not.toContain("The fallback");
});
