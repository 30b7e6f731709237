// Briefs of sessions that the real programs wrote, against scripted models, and the benchmark of briefs.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { claude, codex, projectOf } from "../support/agents.ts";
import { slowTest } from "../support/full.ts";
import { PACKAGE } from "../support/project.ts";
import { scratchFolder } from "../support/scratch.ts";
import { compaction, save, toolCall, user, words } from "./support.ts";

const LINEAGE = `${process.execPath} ${join(PACKAGE, "dist/cli/main.js")}`;
const CLAUDE_FLAGS = ["--permission-mode=acceptEdits", "--allowedTools=Bash", "--print"];
const CODEX_FLAGS = ["exec", "--sandbox=danger-full-access", "--model=gpt-5.5"];

/** Resolves with the output, however the program ends. */
function run([program, ...args], options) {
  const running = promisify(execFile)(program, args, options);
  running.child.stdin.end();
  return running.catch((failure) => failure);
}

test.each([
  ["Claude Code", claude, CLAUDE_FLAGS],
  ["Codex", codex, CODEX_FLAGS],
])("%s: a session that hands off and then meets a limit gives a brief of both", async (_, subject, flags) => {
  const error = { type: "usage_limit_reached", message: "Refused by the script" };
  const { project } = await projectOf(subject, { files: { "src/rates.txt": "20\n" } }, () => [
    { shell: "cat src/rates.txt" },
    { shell: `${LINEAGE} handoff --goal Totals --state OWN-STATE --why Late` },
    { shell: "ls src/none && npm test" },
    { write: ["src/cart.txt", "total\n"] },
    { refuse: { status: 429, error } },
  ]);
  const { root: cwd, env } = project;
  await run([...subject.settings.command, ...flags, "Add totals to the cart"], { cwd, env });
  project.write({ "src/theirs.txt": "theirs\n" });
  await project.exits(0, "handoff", "--goal", "The README", "--state", "OTHER-STATE", "--done");

  const { brief, brief_from } = await project.json("continue", "--brief");
  expect(brief_from).toBe("report-and-transcript");
  expect(brief).toMatch(
    /^Goal: Totals\nIt stopped in mid-turn: an error ended it \(.+\).*last src\/cart\.txt/,
  );
  expect(brief).toMatch(/--goal Totals.*OWN-STATE.*now: src\/cart\.txt\n.*else's work: src\/theirs\.txt\n/s);
  expect(brief).toMatch(
    /Edited: src\/cart\.txt\nAlso read: src\/rates\.txt\n.*npm test \(failed: .*No such file/s,
  );
  expect(brief).not.toContain("OTHER-STATE");
});

slowTest.each([
  ["Claude Code", claude, CLAUDE_FLAGS],
  ["Codex", codex, CODEX_FLAGS],
])(
  "%s: a session that picked work up has it in its brief, and a correction joins it",
  async (_, subject, flags) => {
    const { project } = await projectOf(subject, {}, () => [
      { shell: `${LINEAGE} pickup` },
      { say: "Read." },
    ]);
    const report = ["--state", "SHOWN-STATE", "--why", "Late", "--tried", "A-RETRY. Result: no change"];
    await project.exits(0, "handoff", "--goal", "Fix the login bug", ...report);
    await run([...subject.settings.command, ...flags, "carry on"], { cwd: project.root, env: project.env });

    const { brief } = await project.json("continue", "--brief");
    expect(brief).toMatch(/^Goal: Fix the login bug\n.*SHOWN-STATE.*A-RETRY/s);
    await project.exits(0, "advise", "--refuted", "The clock is wrong");
    expect(project.entries().at(-1)).toMatch(/Fix the login bug.*The clock is wrong/s);
  },
);

slowTest.each([
  ["Claude Code", claude, CLAUDE_FLAGS, (id) => ["--resume", id, "--fork-session"]],
  ["Codex", codex, CODEX_FLAGS, (id) => ["fork", id]],
])(
  "%s: each of two forks has its parent's handoff or its own, and never the other's",
  async (_, subject, flags, fork) => {
    // With the output hidden, only the sessions' ids tell whose an entry is.
    const { project, model } = await projectOf(subject, {}, ({ prompt }) => {
      const state = /STATE-\w+/.exec(prompt)?.[0];
      const shell = `${LINEAGE} handoff --goal Totals --state ${state} --why Late >/dev/null`;
      return [...(state ? [{ shell }] : []), { say: "Done." }];
    });
    const start = async (...args) => {
      await run([...subject.settings.command, ...flags, ...args], { cwd: project.root, env: project.env });
      return model.requests.at(-1).session;
    };
    const parent = await start("Hand off with STATE-PARENT");
    const left = await start(...fork(parent), "Try a lookup table");
    const right = await start(...fork(parent), "Hand off with STATE-RIGHT");
    const briefOf = async (session) => (await project.json("continue", session, "--brief")).brief;

    const ofLeft = await briefOf(left);
    expect(ofLeft).toMatch(
      /^Goal: Try a lookup table\n.*last reported: STATE-PARENT.*Another session has since/s,
    );
    expect(ofLeft).not.toContain("STATE-RIGHT");
    expect(await briefOf(right)).toContain("last reported: STATE-RIGHT");
  },
);

test("the benchmark scores each compaction once, on files gone back to, and hides that compaction's summary", async () => {
  const folder = scratchFolder();
  const read = (path, at, result = {}) =>
    toolCall("Read", { file_path: `/work/shop/${path}` }, { at, ...result });
  const session = [
    user("Add cart totals"),
    ...["src/cart.js", "src/tax.js", "src/late.js"].flatMap((path, at) => read(path, at)),
    // The brief leaves out a read that failed, so this is a miss, unless the summary leaks into it.
    ...read("lib/gone.js", 4, { is_error: true }),
    words("Reading.", 5),
    ...compaction("See lib/gone.js, cart.js and syntax.js.", 6),
    ...["src/cart.js", "src/tax.js", "lib/gone.js", "src/new.js"].flatMap((path) => read(path, 7)),
    ...Array.from({ length: 26 }, () => toolCall("Grep", {}, { at: 8 })).flat(),
    ...read("src/late.js", 9),
  ];
  save(join(folder, "a/full.jsonl"), session);
  save(join(folder, "b/full.jsonl"), [...session.slice(0, 14), "{ cut short"]);

  const { code, stdout } = await run(
    [process.execPath, join(PACKAGE, "bench/briefs.mjs"), folder, "--json"],
    { env: {} },
  );
  expect(JSON.parse(stdout)).toMatchObject({
    boundaries: 1,
    files: 3,
    brief: { by_path: 2 / 3 },
    summary: { by_name: 2 / 3, by_path: 1 / 3 },
    missed: [{ file: "/work/shop/lib/gone.js" }],
    failed: [],
  });
  expect(code).toBe(1);
});
