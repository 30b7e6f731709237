// The tutorial, followed as a reader would: each `sh` block is typed, and must print the `text` block after it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { BUILDING, CLAUDE, claudeProject } from "../support/claude.ts";
import { slowTest } from "../support/full.ts";
import { report, writeFile } from "../support/model.ts";
import { MAIN, PACKAGE, Sandbox } from "../support/project.ts";
import { fencesIn, read, screenOf, steady } from "./support.ts";

const [SAMPLE, OWN_PROJECT] = read("docs/tutorial.md").split(/^## .*Use your own project$/m);

/** Each block of commands, with the output that the page shows for it, if any. */
function stepsIn(markdown) {
  return fencesIn(markdown).flatMap(({ language, text }, index, all) =>
    language === "sh"
      ? { typed: text, shown: all[index + 1]?.language === "text" && all[index + 1].text }
      : [],
  );
}

/** Matches the whole of an output. A line of `…` stands for any lines. */
function patternOf(shown) {
  const parts = `${steady(shown).trim()}\n`.split(/^…\n/m);
  return new RegExp(
    `^${parts.map((part) => part.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")).join("(?:.*\\n)+")}$`,
  );
}

/** A shell of 80 columns that has `lineage` on its PATH, and keeps its folder from one block to the next. */
function openTerminal(sandbox) {
  const folderFile = join(sandbox.scratch, "folder");
  writeFileSync(folderFile, sandbox.root);
  const preload = join(PACKAGE, "test/support/terminal.mjs");
  writeFileSync(join(sandbox.bin, "lineage"), `#!/bin/sh\nexec node --import '${preload}' '${MAIN}' "$@"\n`, {
    mode: 0o755,
  });
  return async (typed) => {
    const script = `exec 2>&1; trap : INT; set -e\n${typed}pwd > '${folderFile}'`;
    const cwd = readFileSync(folderFile, "utf8").trim();
    const shell = spawn("sh", ["-c", script], {
      cwd,
      env: sandbox.env,
      detached: true,
      stdio: ["ignore", "pipe", "ignore"],
    });
    const pressCtrlC = () => void (shell.exitCode === null && process.kill(-shell.pid, "SIGINT"));
    onTestFinished(pressCtrlC);
    const closed = once(shell, "close");
    let drawn = "";
    for await (const chunk of shell.stdout.setEncoding("utf8")) {
      drawn += chunk;
      if (!drawn.endsWith("until you press Ctrl-C.\n")) continue;
      expect((await fetch(/http:\S+/.exec(drawn)[0], { redirect: "manual" })).status).toBeLessThan(400);
      pressCtrlC();
    }
    const [code] = await closed;
    return { code, screen: `${screenOf(drawn).trim()}\n` };
  };
}

test("the tutorial's commands work in an empty home folder, and print what it shows", async () => {
  const sandbox = new Sandbox();
  rmSync(join(sandbox.home, ".gitconfig"));
  const type = openTerminal(sandbox);
  const [install, ...steps] = stepsIn(SAMPLE);
  // test/package/install.test.ts runs the README's line.
  expect(read("README.md")).toContain(`\n${install.typed.trim()}`);
  expect(steps.filter(({ shown }) => shown)).toHaveLength(SAMPLE.match(/^```text/gm).length);

  for (const { typed, shown } of steps) {
    const { code, screen } = await type(typed);
    expect(code, typed + screen).toBe(screen.includes("✗ parked") ? 1 : 0);
    if (shown) expect.soft(steady(screen), `${typed}${screen}`).toMatch(patternOf(shown));
  }
});

test("a shown output matches only the same lines", () => {
  const matches = (output) => patternOf("a (1)\n…\nlanded as 10ee121\n").test(steady(output));
  expect(matches("a (1)\nb\nc\nlanded as fd41f20\n")).toBe(true);
  expect(matches("a (2)\nb\nlanded as fd41f20\n")).toBe(false);
  expect(matches("a (1)\nb\nlanded as fd41f20\nmore\n")).toBe(false);
});

slowTest("the tutorial's last steps land a task in a project of one's own, with Claude Code", async () => {
  const files = { "package.json": JSON.stringify({ scripts: { test: "! grep -r BROKEN src" } }) };
  const decisions = [{ what: "There is no test", why: "The version is only text" }];
  const { project } = await claudeProject({ files }, ({ prompt }) =>
    prompt.includes(BUILDING) ? [writeFile("src/version.txt", "1"), report({ decisions })] : [report()],
  );
  symlinkSync(CLAUDE, join(project.bin, "claude"));
  project.env.npm_config_update_notifier = "false";
  project.git("rm", "-q", "lineage.yaml", "TODO.md");
  project.git("commit", "-q", "-m", "Start with no configuration");

  const type = openTerminal(project);
  for (const { typed } of stepsIn(OWN_PROJECT)) {
    const { code, screen } = await type(typed);
    expect(code, typed + screen).toBe(0);
    if (typed.includes("doctor")) expect(screen).toContain("Ready to run");
  }
  expect(project.read("TODO.md")).toContain("- [x] Add a --version flag");
});
