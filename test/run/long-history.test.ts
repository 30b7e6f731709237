// The caches that keep a long history quick never change an answer: docs/formats.md.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { entryPath, entryWithoutVisits } from "../../src/core/log/entry.ts";
import { parseEntry } from "../../src/core/log/entry-schema.ts";
import { entryText } from "../../src/core/log/entry-text.ts";
import { abridgedEntry, abridgementOf } from "../../src/core/log/outline.ts";
import { withSummary } from "../../src/core/log/summary.ts";
import { reportOf } from "../../src/core/report.ts";
import { JournalFold } from "../../src/project/journal/fold.ts";
import { WorkLog } from "../../src/repo/log/work-log.ts";
import { Repository } from "../../src/repo/repository.ts";
import { Project } from "../support/project.ts";

const JOURNAL = ".git/lineage/journal.jsonl";
const CACHES = ["journal.cache", "entries.cache", "commits.cache"];
const NUMBERS = Array.from({ length: 210 }, (_, index) => index + 2);

/** Lands one task that states a keep, and copies its lines, entry and commit for many later ones. */
async function grownProject() {
  const keep = [{ what: "The old app", paths: ["src/app.txt"] }];
  const project = new Project({
    tasks: ["Item 1"],
    agent: `({ step, task, write }) => step === "build" ? (write("src/" + task, "x"), { keep: task === "item-1" ? ${JSON.stringify(keep)} : [] }) : {}`,
  });
  await project.exits(0, "run");
  const renamed = (text, n) => text.replaceAll("item-1", `item-${n}`).replaceAll("Item 1", `Item ${n}`);
  const [journal, { path: _, ...first }] = [
    project.read(JOURNAL),
    parseEntry("", project.entries()[0]).entry,
  ];
  const entries = NUMBERS.map((n) => ({
    ...JSON.parse(renamed(JSON.stringify({ ...first, report: { ...first.report, keep: [] } }), n)),
    at: new Date(Date.parse(first.at) + n).toISOString(),
  }));
  const commitOf = (n) =>
    `commit refs/heads/main\ncommitter T <t@example.com> now\ndata <<END\nAdd\n\nLineage-Task: item-${n}\nEND\n${n === 2 ? "from main^0\n" : ""}`;
  execFileSync("git", ["fast-import", "--quiet", "--date-format=now"], {
    cwd: project.root,
    env: project.env,
    input: NUMBERS.map(commitOf).join(""),
  });
  project.write({ [JOURNAL]: journal + NUMBERS.map((n) => renamed(journal, n)).join("") });
  project.commit({
    ...Object.fromEntries(entries.map((entry) => [entryPath(entry), entryText(entry)])),
    "TODO.md": `${[1, ...NUMBERS].map((n) => `- [x] Item ${n}\n`).join("")}- [ ] Last\n`,
  });
  return project;
}

test("a long history gives the same answers with its caches, without them, and when they are damaged or stale", async () => {
  const project = await grownProject();
  const records = join(project.root, ".git/lineage");
  const status = () => {
    rmSync(join(records, "overview.json"), { force: true });
    return project.json("status");
  };
  await project.exits(0, "run");
  expect(CACHES.filter((name) => existsSync(join(records, name)))).toEqual(CACHES);

  // An old entry is abridged for a run, which still has its keep, and writes the same summary.
  expect(project.turns("build").at(-1).prompt).toContain("The old app");
  const whole = await new WorkLog(await Repository.open(project.root), () => {}).readAll(
    project.git("rev-parse", "main"),
  );
  expect(project.read("progress.md")).toBe(withSummary("", whole));
  // An old journey is a summary for `status`, and whole for `tree`.
  expect(JournalFold.read(records).history.whole).toHaveLength(20);
  expect((await project.json("tree", "item-2")).visits).toMatchObject([
    { task: "item-2", step: "build" },
    {},
    {},
  ]);

  const answer = await status();
  const page = JournalFold.readWhole(records).history;
  expect([page.whole.length, page.usage]).toEqual([212, answer.usage]);
  expect(answer.tasks[0]).toMatchObject({
    state: "done",
    proof: { ...answer.tasks[210].proof, findings: [{}] },
  });
  expect(answer.tasks[1].commit).toBe(project.git("log", "--format=%H", "--grep=item-2$"));
  for (const name of CACHES) {
    const file = join(records, name);
    writeFileSync(file, readFileSync(file, "utf8").replaceAll("item-2", "item-3"));
  }
  expect(await status()).toEqual(answer);

  // The journal keeps its length, and the base loses its newest commits.
  project.write({ [JOURNAL]: project.read(JOURNAL).replace('"output":0', '"output":7') });
  project.git("reset", "-q", "--hard", "HEAD~100");
  const changed = await status();
  expect([changed.usage.output, changed.tasks.length]).toEqual([7, 1]);
  for (const name of CACHES) rmSync(join(records, name));
  expect(await status()).toEqual(changed);
});

test("an abridged entry keeps the commit that landed it", () => {
  const report = reportOf({ outcome: "done", state: "Done." });
  const entry = entryWithoutVisits({ at: "", kind: "landed", task: null, report }, []);
  expect(abridgedEntry(abridgementOf({ ...entry, path: "a.md", commit: "abc" })).commit).toBe("abc");
});
