// A `command` agent that runs a test's script. The script returns fields for the report, or null for no
// report. When it returns nothing, a step that edits adds src/<task>.txt, and the report says "done".
import { execSync } from "node:child_process";
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";

const [scratch] = process.argv.slice(2);
const { env } = process;
const log = join(scratch, "turns.jsonl");
const turn = {
  task: env.LINEAGE_TASK,
  step: env.LINEAGE_STEP,
  approach: env.LINEAGE_APPROACH,
  start: env.LINEAGE_START,
  session: env.LINEAGE_SESSION,
  parent: env.LINEAGE_PARENT,
  slot: env.LINEAGE_SLOT,
  model: env.LINEAGE_MODEL,
  directory: process.cwd(),
  prompt: readFileSync(0, "utf8"),
};
appendFileSync(log, `${JSON.stringify(turn)}\n`);
const turns = readFileSync(log, "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

function write(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

const root = join(scratch, "repo");
const sh = (command, cwd) => execSync(command, { cwd, encoding: "utf8", stdio: "pipe" });
const { default: script } = await import(pathToFileURL(join(scratch, "script.mjs")));
const given = await script({
  ...turn,
  /** Counts this task's turns at this step, from 1. */
  n: turns.filter((each) => ["task", "step", "approach"].every((key) => each[key] === turn[key])).length,
  root,
  write,
  sh,
  exists: existsSync,
  read: (path) => readFileSync(path, "utf8"),
  /** Commits a file in the user's checkout, as a person working meanwhile would. */
  userCommits(path, content) {
    write(join(root, path), content);
    sh(`git add -- ${path} && git commit -q -m "A person's commit" -- ${path}`, root);
  },
  mark: (name) => writeFileSync(join(scratch, name), String(process.pid)),
  async until(name) {
    for (let waited = 0; !existsSync(join(scratch, name)) && waited < 60_000; waited += 20) await sleep(20);
  },
});

if (given === undefined && turn.prompt.includes("## A clean exit"))
  write(`src/${turn.task}.txt`, `${turn.step}\n`);
if (given !== null)
  writeFileSync(env.LINEAGE_REPORT, JSON.stringify({ outcome: "done", state: "Did it.", ...given }));
