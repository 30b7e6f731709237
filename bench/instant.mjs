// Projects whose agent takes next to no time, so that what is timed is the harness.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseEntry } from "../build/core/log/entry-schema.js";
import { entryText } from "../build/core/log/entry-text.js";
import { time } from "./timing.mjs";

export const titles = (count) => Array.from({ length: count }, (_, index) => `Item ${index + 1}`);

export const checklist = (count) =>
  titles(count)
    .map((title) => `- [ ] ${title}\n`)
    .join("");

/** A Lineage project on the default line: build, gate, review, land. The agent sleeps `sleepSeconds` seconds a turn. */
export function instantProject(
  { home, repository },
  tasks,
  { sleepSeconds = 0, before = "", sandbox, test = "true" } = {},
) {
  const agent = join(home, `agent-${sleepSeconds}.sh`);
  writeFileSync(
    agent,
    `${before}
while read -r line; do :; done
${sleepSeconds > 0 ? `sleep ${sleepSeconds}` : ""}
[ "$LINEAGE_STEP" = build ] && echo "$LINEAGE_TASK" > "src/$LINEAGE_TASK.txt"
echo '{"outcome":"done","state":"Did it."}' > "$LINEAGE_REPORT"
`,
  );
  const agents = { instant: { type: "command", command: ["bash", agent], sessions: true } };
  return repository({
    "lineage.yaml": JSON.stringify({ backlog: "TODO.md", test, agent: "instant", agents, sandbox }),
    "TODO.md": checklist(tasks),
    "src/app.txt": "app\n",
  });
}

/** The milliseconds of a run that lands every task. */
export function timeRun({ lineage, run }, tasks, flags = []) {
  const took = time(() => lineage(["run", ...flags]));
  assert.equal(run("git", ["rev-list", "--count", "--grep=^Lineage-Task: ", "HEAD"]).trim(), String(tasks));
  return took;
}

/**
 * A project with many landed tasks. It runs one real task, and copies its journal events, backlog line,
 * entry and commit message under other ids. `sizeFor` gets the number of events of one task, and returns the number of tasks.
 */
export function grownProject(scratch, sizeFor) {
  const project = instantProject(scratch, 1);
  const { root, run, lineage } = project;
  lineage(["run"]);
  const [journalFile, log] = [join(root, ".git/lineage/journal.jsonl"), join(root, ".lineage/log")];
  const [entryName] = readdirSync(log);
  const [journal, entry] = [journalFile, join(log, entryName)].map((file) => readFileSync(file, "utf8"));
  const all = titles(sizeFor(journal.trim().split("\n").length));
  const renamed = (text, index) =>
    text.replaceAll("item-1", `item-${index + 1}`).replaceAll("Item 1", all[index]);

  const [branch, message] = [
    run("git", ["symbolic-ref", "HEAD"]).trim(),
    run("git", ["log", "-1", "--format=%B"]),
  ];
  const commitOf = (_, index) =>
    `commit ${branch}\ncommitter Bench <bench@example.com> now\ndata <<END\n${renamed(message, index)}END\n${index === 0 ? `from ${branch}^0\n` : ""}`;
  run("git", ["fast-import", "--quiet", "--date-format=now"], all.map(commitOf).join(""));
  rmSync(join(log, entryName));
  writeFileSync(journalFile, all.map((_, index) => renamed(journal, index)).join(""));
  const { path: _, ...data } = parseEntry("", entry).entry;
  for (const index of all.keys()) {
    const text = entryText(JSON.parse(renamed(JSON.stringify(data), index)));
    writeFileSync(join(log, renamed(entryName, index)), text);
  }
  writeFileSync(join(root, "TODO.md"), all.map((title) => `- [x] ${title}\n`).join(""));
  run("git", ["add", "-A"]);
  run("git", ["commit", "-qm", "Many tasks"]);
  return { ...project, tasks: all.length };
}
