// The journal is a real run's, with its one task written again under other ids until it is long enough.
// The backlog and the work log grow with it, as they would have.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseEntry } from "../../dist/core/log/entry-schema.js";
import { entryText } from "../../dist/core/log/entry-text.js";
import { instantProject, titles } from "../instant.mjs";
import { inTurns, ratio, time } from "../timing.mjs";

const EVENTS = 100_000;

export function measure(scratch) {
  const { root, run, node, lineage } = instantProject(scratch, 1);
  lineage(["run"]);
  const [journalFile, log] = [join(root, ".git/lineage/journal.jsonl"), join(root, ".lineage/log")];
  const [entryName] = readdirSync(log);
  const [journal, entry] = [journalFile, join(log, entryName)].map((file) => readFileSync(file, "utf8"));
  const all = titles(Math.ceil(EVENTS / journal.trim().split("\n").length));
  const renamed = (text, index) =>
    text.replaceAll("item-1", `item-${index + 1}`).replaceAll("Item 1", all[index]);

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

  const status = () => assert.match(lineage(["status"]), new RegExp(`${all.length} tasks done`));
  const first = time(status);
  const [measured, bare] = inTurns([status, () => node(["-e", ""])], 21);
  return [
    ratio(`status on ${EVENTS} events (${all.length} tasks), against a bare node start`, measured, bare, 5),
    { text: `The first status after a change: ${first.toFixed(0)} ms, ${(first / bare).toFixed(1)}×` },
  ];
}
