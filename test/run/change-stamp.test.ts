import { expect, onTestFinished, test, vi } from "vitest";
import { readChangeStamp } from "../../src/project/change-stamp.ts";
import { Lock } from "../../src/project/journal/lock.ts";
import { Repository } from "../../src/repo/repository.ts";
import { Project } from "../support/project.ts";

async function stampedProject(backlog = { file: "TODO.md" }) {
  const project = new Project({ files: { ".lineage/log/first.md": "An entry\n" } });
  project.write({ ".git/lineage/journal.jsonl": "{}\n" });
  project.git("branch", "other");
  project.commit({ "src/app.txt": "second\n" }, "Second");
  const repository = await Repository.open(project.root);
  return { project, records: repository.records, stamp: () => readChangeStamp(repository, backlog) };
}

const writing = (path, text) => (project) => project.write({ [path]: text });
const running =
  (...args) =>
  (project) =>
    project.git(...args);

test.each([
  ["the journal", writing(".git/lineage/journal.jsonl", "{}\n{}\n")],
  ["the inbox", writing(".git/lineage/inbox/1.json", "{}\n")],
  ["the backlog, at the same size", writing("TODO.md", "- [x] One\n")],
  ["the configuration", writing("lineage.yaml", "test: none\n")],
  ["the work log", writing(".lineage/log/second.md", "Another entry\n")],
  ["the base", running("update-ref", "refs/heads/main", "HEAD~1")],
  ["a branch that is not checked out", running("branch", "--force", "other", "main")],
  ["a remote's branch", running("update-ref", "refs/remotes/origin/main", "HEAD")],
  ["which branch is checked out", running("symbolic-ref", "HEAD", "refs/heads/other")],
  ["a fleet's run", writing(".git/lineage/fleet.json", '{ "version": 1, "going": true }')],
  ["the red base", writing(".git/lineage/red-base.json", "{}")],
  ["the experiments", writing(".git/lineage/experiments/1/experiment.json", "{}")],
  ["the secrets", writing(".env", "TOKEN=1\n")],
])("a change to %s moves the stamp", async (_, change) => {
  const { project, stamp } = await stampedProject();
  const before = await stamp();
  change(project);
  expect(await stamp()).not.toBe(before);
});

test("the stamp moves when a run takes the lock, starts a task and ends", async () => {
  const { records, stamp } = await stampedProject();
  const idle = await stamp();
  const lock = new Lock(records);
  const locked = await stamp();
  lock.addTask("one");
  const working = await stamp();
  lock.release();
  expect(new Set([idle, locked, working]).size).toBe(3);
  expect(await stamp()).toBe(idle);
});

test("neither an edit to the code nor time moves the stamp, but a tracker's moves every minute", async () => {
  const [withFile, withTracker] = [
    await stampedProject(),
    await stampedProject({ file: null, isTracker: true }),
  ];
  const before = [await withFile.stamp(), await withTracker.stamp()];
  withFile.project.write({ "src/app.txt": "edited\n" });
  vi.setSystemTime(Date.now() + 60_000);
  onTestFinished(() => void vi.useRealTimers());
  expect(await withFile.stamp()).toBe(before[0]);
  expect(await withTracker.stamp()).not.toBe(before[1]);
});
