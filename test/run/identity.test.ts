// A task is known by its backlog, lands once, and is not worked while a keep may be unreadable.
import { execFileSync } from "node:child_process";
import { readdirSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseEntry } from "../../src/core/log/entry-schema.ts";
import { entryText } from "../../src/core/log/entry-text.ts";
import { Project } from "../support/project.ts";

const QUICK = { steps: { build: {}, land: {} } };
const loseJournal = (project) => rmSync(join(project.root, ".git/lineage"), { recursive: true });

test("the next plan's T002 starts afresh, and the last plan's keeps its question and its work, even when moved", async () => {
  const project = new Project({
    config: { ...QUICK, backlog: "one/tasks.md" },
    files: { "one/tasks.md": "- [ ] T002 Add payment\n", "two/tasks.md": "- [ ] T002 Add payment\n" },
    agent: ({ write }) => {
      write("src/half.txt", "half\n");
      return { outcome: "blocked", why_stopped: "Which provider?" };
    },
  });
  const turnTo = (path) =>
    project.commit({ "lineage.yaml": project.read("lineage.yaml").replace(/\w+\/tasks\.md/, path) });
  await project.exits(1, "run");

  turnTo("two/tasks.md");
  project.script(({ write }) => void write("src/second.txt", "second\n"));
  const [second] = JSON.parse((await project.exits(0, "run", "--json")).stdout).tasks;
  expect([project.has("src/second.txt"), project.has("src/half.txt")]).toEqual([true, false]);
  expect(project.turns().at(-1).prompt).not.toContain("Which provider?");

  project.git("mv", "one", "moved");
  turnTo("moved/tasks.md");
  expect(await project.task("T002")).toMatchObject({
    state: "parked",
    reason: expect.stringContaining("Which provider?"),
    branch: "lineage/T002",
  });
  project.script(({ write }) => void write("src/rest.txt", "rest\n"));
  await project.exits(0, "retry", "T002");
  await project.exits(0, "run");
  expect([project.has("src/half.txt"), project.has("src/rest.txt")]).toEqual([true, true]);
  turnTo("two/tasks.md");
  expect(await project.task("T002")).toMatchObject({ state: "done", commit: second.commit });
});

test("a task that an older release parked is not the next plan's, even in the same file", async () => {
  const project = new Project({
    config: QUICK,
    files: { "TODO.md": "- [ ] T002 Add payment\n- [x] T003 Add refunds\n" },
    agent: ({ write }) => {
      write("src/half.txt", "half\n");
      return { outcome: "blocked", why_stopped: "Which provider?" };
    },
  });
  await project.exits(1, "run");
  // Such a release named no backlog, in the journal or in an entry.
  const journal = ".git/lineage/journal.jsonl";
  const unnamed = (text) => text.replaceAll(/,"backlog":\{.*?\}/g, "");
  const [path] = project.git("ls-files", ".lineage/log").split("\n");
  const { path: _, ...entry } = parseEntry(path, project.read(path)).entry;
  project.write({ [journal]: unnamed(project.read(journal)) });
  project.commit({ [path]: entryText(JSON.parse(unnamed(JSON.stringify(entry)))) });
  expect(project.read(journal) + project.read(path)).not.toContain('"sample"');
  expect((await project.task("T002")).state).toBe("parked");

  const settings = project.read("lineage.yaml");
  project.git("rm", "-q", "TODO.md");
  project.commit({
    "plan.md": "- [ ] T002 Add payment\n",
    "lineage.yaml": settings.replace("TODO.md", "plan.md"),
  });
  expect((await project.task("T002")).state).toBe("parked");

  project.commit({ "lineage.yaml": settings, "TODO.md": "- [ ] T002 Add search\n- [x] T003 Add paging\n" });
  project.script();
  expect((await project.exits(0, "run")).stderr).toContain("unfinished work stays on lineage/T002.");
  expect([project.landed(), project.has("src/half.txt")]).toEqual([["T002"], false]);
  expect(project.turns().at(-1).prompt).not.toMatch(/carrying on|Which provider/);
  expect(project.git("show", "lineage/T002:src/half.txt")).toBe("half");
});

test("an untracked backlog that is away or older gets its tick back, and unticking it still has the task done again", async () => {
  const project = new Project({
    config: QUICK,
    agent: ({ root, sh, write }) => {
      write("src/first.txt", "first\n");
      sh("git stash -uq", root);
    },
  });
  project.git("rm", "-q", "--cached", "TODO.md");
  project.git("commit", "-q", "-m", "Untrack the backlog");
  await project.exits(0, "run");
  loseJournal(project);
  project.git("stash", "pop", "-q");
  expect((await project.exits(0, "run")).stderr).toContain("what had landed and had no tick: one");
  expect([project.landed(), project.read("TODO.md")]).toEqual([["one"], "- [x] One\n"]);

  // A chore that comes back is done again, though a run has seen the file without it.
  project.write({ "TODO.md": "- [ ] Other\n" });
  project.script();
  await project.exits(0, "run");
  project.write({ "TODO.md": "- [ ] One\n" });
  expect((await project.task("one")).state).toBe("open");
  project.write({ "TODO.md": "# From a backup\n\n- [ ] One\n" });
  utimesSync(join(project.root, "TODO.md"), 1, 1);
  expect((await project.task("one")).state).toBe("done");
});

test("a backlog that comes back to the base lands nothing twice, nor does a text once the journal is lost", async () => {
  const project = new Project({
    config: QUICK,
    agent: ({ root, sh, write }) => {
      write("src/first.txt", "first\n");
      sh("git rm -q TODO.md && git commit -qm Away", root);
    },
  });
  await project.exits(0, "run");
  project.commit({ "TODO.md": "- [ ] One\n" });
  project.script();
  await project.exits(0, "run", "Say hello");
  expect(project.read("TODO.md")).toBe("- [x] One\n");
  project.git("stash", "-q");
  expect((await project.task("one")).state).toBe("done");

  project.commit({ "TODO.md": "- [x] One\n" });
  project.commit({ "TODO.md": "- [ ] One\n" });
  loseJournal(project);
  const { tasks } = await project.json("run", "Say hello");
  expect(tasks.map(({ id, state }) => `${id} ${state}`)).toEqual(["one open", "say-hello done"]);
  expect(project.landed()).toEqual(["one", "say-hello"]);
  await project.exits(0, "retry", "say-hello");
});

test("an entry that is damaged in mid-run stops the run, until the command that it gives has restored it", async () => {
  const project = new Project({
    tasks: ["One", "Two"],
    config: QUICK,
    files: { ".lineage/log/README.md": "Not an entry.\n" },
    agent: ({ task, root, sh, write }) => {
      write(`src/${task}.txt`, "built\n");
      const damage = "for f in .lineage/log/2*; do echo '<<<<<<< HEAD' > $f; done; git commit -qam Merge";
      if (task === "two") sh(damage, root);
    },
  });
  const { stderr } = await project.exits(2, "run");
  const path = `.lineage/log/${readdirSync(join(project.root, ".lineage/log")).sort()[0]}`;
  expect(stderr).toContain(`${path}:1: This entry cannot be read`);
  expect(project.landed()).toEqual(["one"]);
  expect((await project.exits(0, "status")).stderr).toContain(path);
  expect((await project.exits(2, "check")).stderr).toContain("This entry cannot be read");

  execFileSync("sh", ["-c", /git checkout .*/.exec(stderr)[0]], { cwd: project.root, env: project.env });
  // Damage that is only in the checkout hides nothing.
  project.write({ [path]: "" });
  await project.exits(0, "run");
  expect([project.landed(), project.turns().length]).toEqual([["one", "two"], 2]);
});
