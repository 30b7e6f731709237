// A seeded campaign of kills. `npm test` runs its short form, and `npm run soak` the full one.
// The seed fixes the faults and the plan of kills. The instant that each kill hits is the machine's.

import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { listProcesses, readWorkingDirectory, sendSignal } from "../../src/system/process/table.ts";
import { allowSandbox } from "../support/bubblewrap.ts";
import { FULL } from "../support/full.ts";
import { PACKAGE, Project, scratchFolder } from "../support/project.ts";

const [TASKS, KILLS, MOST_BYTES] = FULL ? [136, 334, 4500] : [17, 10, 9000];
const SEED = Number(process.env.SOAK_SEED ?? 1);
/** The values of `log`, by seed. Where there are two, the person switches between them as the campaign goes. */
const LOGS = [["base", "branch"], ["base"], ["branch"]][SEED % 3];
const TEST = '! grep -rq "BROKEN\\|^<<<<<<<" src && [ "$(ls src | grep -c ^only-)" -le 1 ]';

const USES_GIT = ["commits", "stashes", "configures", "branches"];
const RECOVERS = ["lies", "crashes", "hangs", "babbles", "lingers", "ticks", "behaves", ...USES_GIT];
const COLLIDES = ["conflicts", "clashes"];
const PARKS = ["swindles", "dies", "refuses"];
const FAULTS = [...RECOVERS, ...COLLIDES, ...PARKS, "conflicts"];

const USER_FILES = {
  "mine.txt": "edited, and not committed\n",
  "staged.txt": "staged\n",
  "src/untracked.txt": "untracked\n",
  "local.env": "ignored\n",
};
const USER_NOTE = "\nA note of mine, not committed.\n";

const sample = (arbitrary, numRuns) => fc.sample(arbitrary, { seed: SEED, numRuns, unbiased: true });
const faultOf = ({ id }) => id.split("-").at(-1);

/** `tree` is as near to a power cut as a test gets: git and the agents die with the run. */
const plan = fc.record({
  how: fc.constantFrom("alone", "alone", "alone", "tree", "tree", "tree", "SIGINT", "SIGTERM", "SIGHUP"),
  /** A kill waits for the journal to grow, so that kills spread over the campaign on any machine. */
  bytes: fc.oneof({ arbitrary: fc.constant(0), weight: 1 }, { arbitrary: fc.nat(MOST_BYTES), weight: 5 }),
  milliseconds: fc.nat(60),
  /** With no growth to wait for, it falls in the start-up or the recovery. */
  early: fc.nat(900),
  userCommits: fc.nat(9).map((n) => n === 0),
});

function killTree(root) {
  sendSignal(root, "SIGSTOP");
  const [all, tree] = [listProcesses(), new Set([root])];
  for (const parent of tree) for (const row of all) if (row.parent === parent) tree.add(row.pid);
  for (const pid of tree) sendSignal(pid, "SIGKILL");
}

/** From the test command's notes: the commits that passed, and how many began before their parent had passed. */
function summariseTests(lines) {
  const rows = lines.map((line) => line.split(" "));
  const passedAt = new Map(
    rows.flatMap(([what, commit], at) => (what === "passed" ? [[commit, at]] : [])).toReversed(),
  );
  const speculative = rows.filter(
    ([what, , parent], at) => what === "began" && passedAt.get(parent) > at,
  ).length;
  return { passed: new Set(passedAt.keys()), speculative };
}

async function campaign(project) {
  const journal = join(project.root, ".git/lineage/journal.jsonl");
  const size = () => statSync(journal, { throwIfNoEntry: false })?.size ?? 0;
  const counts = { kills: 0, signals: 0 };
  for (const [round, step] of sample(plan, KILLS * 10).entries()) {
    const log = LOGS[Math.floor(round / 20) % LOGS.length];
    project.write({ "lineage.yaml": project.read("lineage.yaml").replace(/^log: .*/m, `log: ${log}`) });
    const { child, done } = project.start(["run", "--jobs", "4"]);
    const wanted = step.bytes && size() + step.bytes;
    while (child.exitCode === null && size() < wanted) await sleep(5);
    await sleep(wanted ? step.milliseconds : step.early);
    if (step.how !== "tree") child.kill(step.how === "alone" ? "SIGKILL" : step.how);
    else if (child.exitCode === null) killTree(child.pid);

    const { code, stdout, stderr } = await done;
    expect([null, 0, 1, 3, 130], stdout + stderr).toContain(code);
    expect(stderr).not.toMatch(/^\s+at /m);
    if (child.signalCode === "SIGKILL") counts.kills++;
    else if (code === null || code === 130) counts.signals++;
    else if (
      (await project.json("status")).tasks.every(({ state }) => state === "done" || state === "parked")
    )
      return counts;
    // Git's own lock may be in the user's way after a kill, as after any crash.
    if (step.userCommits && !existsSync(join(project.root, ".git/index.lock"))) {
      project.write({ "theirs.txt": `${round}\n` });
      try {
        project.git("commit", "-qm", "A person's commit", "--", "theirs.txt");
      } catch {
        project.write({ "theirs.txt": `${project.git("show", "HEAD:theirs.txt")}\n` });
      }
    }
  }
  throw new Error(`The backlog was not finished:\n${(await project.lineage("status")).stdout}`);
}

test(`${TASKS} tasks, four at a time, through at least ${KILLS} kills (seed ${SEED}, log: ${LOGS.join(" and ")})`, {
  timeout: FULL ? 7_200_000 : 400_000,
}, async (context) => {
  const notes = scratchFolder();
  const decks = sample(
    fc.shuffledSubarray(FAULTS, { minLength: FAULTS.length }),
    Math.ceil(TASKS / FAULTS.length),
  );
  const project = new Project({
    tasks: decks
      .flat()
      .slice(0, TASKS)
      .map((fault, index) => `Task ${index + 1} ${fault}`),
    files: {
      "mine.txt": "mine\n",
      "theirs.txt": "start\n",
      "src/shared.txt": "first\n",
      ".gitignore": "*.env\n",
    },
    config: {
      test: `git log -1 --format="began %H %P" >> ${notes}/tests; sleep 0.3; ${TEST} && git log -1 --format="passed %H" >> ${notes}/tests`,
      log: LOGS[0],
      ...(FULL && { sandbox: { write: [notes] } }),
      agents: { scripted: { command: ["bash", join(PACKAGE, "test/soak/agent.sh"), notes] } },
      steps: { build: { budget: { idle: "3s", time: "6s" } }, review: { on_fail: "build" }, land: {} },
    },
  });
  if (FULL) allowSandbox(context, project);
  project.git("branch", "mine");
  project.write({ "mine.txt": "stashed\n" });
  project.git("stash", "-q");
  const usersGit = () => [
    project.git("stash", "list", "-p"),
    project.git("rev-parse", "mine"),
    project.read(".git/config"),
  ];
  const gitBefore = usersGit();
  project.write({ ...USER_FILES, "TODO.md": project.read("TODO.md") + USER_NOTE });
  project.git("add", "staged.txt");

  const { kills, signals } = await campaign(project);
  project.git("checkout", "--", "lineage.yaml");
  const { tasks, usage } = await project.json("status");
  const [done, parked] = ["done", "parked"].map((state) => tasks.filter((task) => task.state === state));
  const noted = (name) => readFileSync(join(notes, name), "utf8").trim().split("\n");
  const { passed: green, speculative } = summariseTests(noted("tests"));
  console.log(
    `${done.length} landed and ${parked.length} parked, through ${kills} kills and ${signals} signals. ${speculative} commits were tested on one that had yet to pass.`,
  );
  if (FULL) expect.soft(speculative).toBeGreaterThan(0);
  expect.soft(kills).toBeGreaterThanOrEqual(KILLS);

  // Each task landed once, or is parked with a reason. A kill alone never parks one.
  expect(done.length + parked.length).toBe(TASKS);
  expect(project.landed().toSorted()).toEqual(done.map(({ id }) => id).toSorted());
  expect(parked.filter((task) => RECOVERS.includes(faultOf(task)) || !task.reason)).toEqual([]);
  expect(
    parked.filter((task) => COLLIDES.includes(faultOf(task)) && !/conflict|newest base/.test(task.reason)),
  ).toEqual([]);
  expect(done.filter((task) => PARKS.includes(faultOf(task)))).toEqual([]);
  const logs = project.git(
    "for-each-ref",
    "--format=%(refname)",
    "refs/heads/main",
    "refs/heads/lineage/log",
  );
  const entries = logs.split("\n").map((ref) => project.git("ls-tree", "--name-only", ref, ".lineage/log/"));
  expect(new Set(entries.join("\n").split("\n").filter(Boolean)).size).toBe(TASKS);
  const landings = project.git("rev-list", "--grep=^Lineage-Task: ", "main").split("\n");
  expect(landings.filter((commit) => !green.has(commit))).toEqual([]);
  expect(project.read("TODO.md").match(/\[x\]/g)).toHaveLength(done.length);
  project.expectEveryCommitGreen(TEST);

  // No edit was lost, no visit was repeated, and each cost was counted once.
  const edits = noted("edits");
  for (const { id, branch } of tasks) {
    const kept = project.git("show", `${branch ?? "main"}:src/${id}.txt`).split("\n");
    const made = edits.filter((line) => line.startsWith(`${id} `)).map((line) => line.slice(id.length + 1));
    expect(kept, id).toEqual(expect.arrayContaining(made));
  }
  const collided = done.filter((task) => faultOf(task) === "conflicts").map(({ id }) => id);
  expect(project.read("src/shared.txt").trim().split("\n").toSorted()).toEqual(
    ["first", ...collided].toSorted(),
  );
  const passed = (await project.visits()).filter(({ outcome }) => outcome === "done");
  for (const { id } of tasks) {
    // Only a change by the landing's agent leads to another review, and another landing.
    const steps = passed
      .filter(({ task }) => task === id)
      .map(({ step, session }) => (step === "land" && session ? "repair" : step));
    expect(steps.join(" "), id).toMatch(/^(build( review( repair review)*( land| repair)?)?)?$/);
  }
  expect(usage.usd).toBeGreaterThanOrEqual(noted("reported").length);
  expect(usage.usd).toBeLessThanOrEqual(noted("reports").length);

  // The user's checkout is as they left it, git is whole, and nothing is still running.
  for (const [path, text] of Object.entries(USER_FILES)) expect(project.read(path)).toBe(text);
  expect(project.read("TODO.md")).toBe(`${project.git("show", "main:TODO.md")}\n${USER_NOTE}`);
  expect(project.git("status", "--porcelain")).toBe(
    " M TODO.md\n M mine.txt\nA  staged.txt\n?? src/untracked.txt",
  );
  expect(usersGit()).toEqual(gitBefore);
  expect(project.git("log", "--format=%an %s")).not.toMatch(/Robot|My own/);
  expect(project.git("fsck", "--no-dangling")).toBe("");
  expect(project.git("branch", "--list", "lineage/task-*").split("\n").filter(Boolean)).toHaveLength(
    parked.length,
  );
  expect(listProcesses().filter(({ pid }) => readWorkingDirectory(pid).startsWith(project.scratch))).toEqual(
    [],
  );
});
