// A day in the real interactive Claude Code, on a terminal, with a scripted model.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withPrograms } from "../support/bubblewrap.ts";
import { claudeProject } from "../support/claude.ts";
import { slowTest } from "../support/full.ts";
import { openClaude } from "../support/interactive.ts";
import { bash, use, writeFile } from "../support/model.ts";
import { MAIN, PACKAGE } from "../support/project.ts";
import { handOff } from "./support.ts";

const ASKED = "You are asked only once";
const PAGES = Array.from({ length: 10 }, (_, n) => `src/page${n}.txt`);

/** "Fix N" is a typo, mended in turn by each kind of tool. "Build N" is a hundred lines. "Read" fills the context. */
function script({ prompt }) {
  if (prompt.includes("Hand this work off"))
    return [
      use("mcp__lineage__handoff", { state: "Half.", why_stopped: "Late.", commit: true }),
      { text: "Handed off." },
    ];
  const [verb, n] = prompt.split(" ");
  const done = { text: `Finished ${prompt}.` };
  if (verb === "Read") return [{ ...done, padding: 120_000 }];
  if (verb === "Build") return [writeFile(`src/feature${n}.txt`, "line\n".repeat(100)), done];
  if (verb === "Enter") return [use("EnterWorktree", { name: "side" }), bash("echo new > side.txt"), done];
  if (verb !== "Fix") return [done];
  const file_path = PAGES[n];
  if (n % 2) return [bash(`echo 'the page' > ${file_path}`), done];
  return [use("Read", { file_path }), use("Edit", { file_path, old_string: "teh", new_string: "the" }), done];
}

async function withHooks(context) {
  const files = {
    "src/compat.txt": "old\n",
    ...Object.fromEntries(PAGES.map((path) => [path, "teh page\n"])),
  };
  const { project, model } = await claudeProject({ files }, script);
  withPrograms(context, project, "tmux");
  // The hooks' clock is ahead by the seconds in ../ahead.
  const clock = join(PACKAGE, "test/support/clock.mjs");
  project.write({
    "../ahead": "0",
    "../bin/lineage": `#!/bin/sh\nSECONDS_AHEAD=$(cat '${project.scratch}/ahead') exec node --import '${clock}' '${MAIN}' "$@"\n`,
  });
  await project.exits(0, "install", "claude");
  project.commit({ ".claude/settings.json": project.read(".claude/settings.json") });
  await handOff(project);
  return { project, model };
}

/** Returns when the turn is over, its stop hook included. */
async function work(terminal, prompt) {
  await terminal.send(prompt);
  await terminal.shows(new RegExp(`Finished ${prompt}\\.[^]*· done`));
}

test("a day of ten small edits is not interrupted, and the next session is told of them", async (context) => {
  const { project, model } = await withHooks(context);
  const terminal = await openClaude(project, "--allowedTools", "Bash");
  for (const n of PAGES.keys()) {
    project.write({ "../ahead": String(n * 2700) });
    await work(terminal, `Fix ${n}`);
  }
  expect(PAGES.map((path) => project.read(path))).toEqual(PAGES.map(() => "the page\n"));
  expect(terminal.screen()).not.toMatch(/hook|Lineage/);
  expect(model.requests).toHaveLength(25);
  await terminal.exit();

  await work(await openClaude(project), "Hello");
  expect(model.requests.at(-1).body).toMatch(
    new RegExp(`left no handoff.*page7.txt and 2 more.*Fix 9.*continue ${model.requests[0].session} --brief`),
  );
});

slowTest("/handoff follows the session through /clear, and into a worktree", async (context) => {
  const { project, model } = await withHooks(context);
  const terminal = await openClaude(project, "--mcp-config", ".mcp.json", "--allowedTools", "Bash");
  const handOffHere = async () => {
    await terminal.send("/handoff");
    await terminal.shows(/Handed off\.[^]*· done/);
  };
  await handOffHere();
  const main = project.git("rev-parse", "main");
  await terminal.send("/clear");
  await expect.poll(() => terminal.screen(), { timeout: 20_000 }).not.toContain("Handed off");
  await work(terminal, "Enter it");
  const { session } = model.requests.at(-1);
  expect(session).not.toBe(model.requests[0].session);
  expect(project.read(`.git/worktrees/side/lineage/sessions/${session}.json`)).toContain('"path":"side.txt"');

  await handOffHere();
  const { text } = model.requests.findLast(({ toolResult }) => toolResult).toolResult;
  expect(text).toContain("Wrote");
  expect(text).not.toContain("supersedes");
  expect(project.git("rev-parse", "main")).toBe(main);
  expect(project.git("show", "worktree-side")).toContain(`"session":"${session}"`);
});

slowTest("a day with one sizeable piece of work is asked exactly once", async (context) => {
  const { project, model } = await withHooks(context);
  const terminal = await openClaude(project, "--allowedTools", "Bash");
  for (const prompt of ["Fix 0", "Fix 1", "Build 1", "Fix 2", "Build 2", "Fix 3"])
    await work(terminal, prompt);
  expect(terminal.screen().split(ASKED)).toHaveLength(2);
  expect(terminal.screen()).toMatch(/Finished Build 1.*with\s+no\s+handoff.*❯ Fix 2/s);
  // The work itself takes fourteen.
  expect(model.requests).toHaveLength(14 + 1);
});

slowTest(
  "a dear session warns on the screen before any money is spent: left open, resumed or forked",
  async (context) => {
    const { project, model } = await withHooks(context);
    const open = await openClaude(project, "--model", "claude-sonnet-4-6");
    await work(open, "Read it");
    const [{ session }] = model.requests;
    const warning = new RegExp(
      `idle for 2h.*tokens again,\\s+for\\s+about\\s+\\$0\\.\\d\\d.*lineage continue ${session} --brief`,
      "s",
    );

    project.write({ "../ahead": "7200" });
    await open.send("Go on");
    await open.shows(warning);
    expect(model.requests).toHaveLength(1);
    open.press("Enter");
    await open.shows(/Finished Go on\.[^]*· done/);
    await open.exit();

    // Claude Code judges the cache by the transcript's times, so now those are moved instead.
    project.write({ "../ahead": "0" });
    const projects = join(project.home, ".claude/projects");
    const transcript = join(projects, readdirSync(projects)[0], `${session}.jsonl`);
    const earlier = (time) => new Date(Date.parse(time) - 3 * 3_600_000).toISOString();
    writeFileSync(transcript, readFileSync(transcript, "utf8").replace(/(?<="timestamp":")[^"]+/g, earlier));
    for (const flags of [["--fork-session"], []]) {
      const resumed = await openClaude(project, "--resume", session, ...flags);
      await resumed.shows(new RegExp(warning.source.replace("2h", "3h"), "s"));
      await resumed.exit();
    }
    expect(model.requests).toHaveLength(2);
  },
);
