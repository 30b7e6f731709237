// What a run shows and tells while nobody watches, and tidying up after it.
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { buildOnly } from "../support/agents.ts";
import { Project } from "../support/project.ts";

const SECRETS = { file: "Tr0ub4dorAndThreeHorses", variable: "c0rrectBatteryStaple99" };
const CONTROL = /[^\P{Cc}\n\t]|\u202e/u;
const HOSTILE = 'Say "$(touch pwned)" and `touch pwned`, it\'s $1';

test("no secret and no control character is committed, shown or sent, and the records are private", async () => {
  const project = new Project({
    tasks: ["One", HOSTILE, "Three \x1b[2J\x9b"],
    files: { ".gitignore": ".env\n" },
    config: {
      notify:
        'cat >> "$HOME/news"; echo "$LINEAGE_EVENT|$LINEAGE_TITLE|$LINEAGE_END" >> "$HOME/variables"; exit 3',
      steps: { build: {}, ok: { do: "approve" }, land: {} },
    },
    agent: ({ task, root, read, write }) => {
      const own = read(`${root}/.env`).split("=")[1].trim();
      const said = `Saw ${own.slice(0, 9)}\x1b[0m${own.slice(9)} and ${process.env.MY_TOKEN} \x1b]0;title\x07\x9b2J\u202e\r`;
      console.log(said);
      write(`src/${task}.txt`, "work");
      return task.startsWith("say")
        ? { outcome: "blocked", state: said, why_stopped: said }
        : { state: said };
    },
  });
  project.write({ ".env": `SERVICE_KEY=${SECRETS.file}\n` });
  project.env.MY_TOKEN = SECRETS.variable;

  const ran = await project.exits(1, "run");
  const commands = [
    ["status"],
    ["status", "--json"],
    ["tree", "--json"],
    ["logs", "one", "--raw", "--prompts"],
    ["pickup"],
  ];
  const shown = await Promise.all(commands.map(async (args) => (await project.exits(0, ...args)).stdout));

  const records = join(project.root, ".git/lineage");
  const stored = globSync(["journal.jsonl", "**/*.prompt.md"], { cwd: records, absolute: true });
  const committed = project.git("log", "-p", "--all", "--not", "main~1");
  const sent = project.read("../home/news");
  for (const text of [ran.stdout, ran.stderr, ...shown, committed, sent]) expect(text).not.toMatch(CONTROL);
  for (const text of [
    ran.stdout,
    ran.stderr,
    ...shown,
    committed,
    sent,
    ...stored.map((path) => readFileSync(path, "utf8")),
  ])
    for (const secret of Object.values(SECRETS)) expect(text).not.toContain(secret.slice(-10));
  for (const text of [shown[0], shown[3], committed, sent])
    expect(text).toContain("Saw [masked] and [masked]");
  const own = [records, ...stored, ...globSync("output/**/*.log", { cwd: records, absolute: true })];
  expect(own.filter((path) => statSync(path).mode & 0o077)).toEqual([]);

  expect(project.read("../home/variables").trim().split("\n").toSorted()).toEqual([
    "approval|One|",
    "approval|Three|",
    "ended||parked",
    `parked|${HOSTILE}|`,
  ]);
  expect(JSON.parse(sent.trim().split("\n").at(-1))).toMatchObject({
    version: 1,
    event: "ended",
    tasks: { parked: 1, waiting: 2 },
  });
  expect([project.has("pwned"), ran.stderr]).toEqual([
    false,
    expect.stringContaining("`notify` exited with code 3"),
  ]);
});

test("a notify that hangs is stopped, and is told of a run that fails to start", async () => {
  const project = new Project({
    config: {
      timeout: "2s",
      notify: 'echo "$LINEAGE_END" > "$HOME/end"; sleep 300',
      agents: { scripted: { command: ["no-such-agent"] } },
    },
  });
  expect((await project.exits(2, "run")).stderr).toMatch(/`notify` timed out.*no-such-agent/s);
  expect(project.read("../home/end")).toBe("error\n");
});

test("clean removes idle clones and landed tasks' output, and nothing unlanded, in use or the user's", async () => {
  const project = new Project({
    tasks: ["One", "Two"],
    config: { steps: buildOnly(), setup: "touch made-by-setup" },
    agent: async ({ task, n, write, mark, until }) => {
      if (task !== "two" || n > 1) return;
      write("src/early.txt", "unlanded");
      mark("working");
      await until("never");
    },
  });
  const mine = join(project.scratch, "mine");
  project.git("worktree", "add", "-q", "--detach", mine);
  const outputs = () =>
    globSync("*/", { cwd: join(project.root, ".git/lineage/output"), onlyDirectories: true });
  const reasons = async (...flags) =>
    (await project.json("clean", ...flags)).kept.map(({ reason }) => reason);

  const run = project.start(["run"]);
  await project.marked("working");
  const { directory } = project.turns()[0];
  expect(await project.json("clean", "--older-than", "1d")).toMatchObject({ removed: [], kept: [] });
  expect((await project.json("clean", "--dry-run")).removed).toMatchObject([{ kind: "output" }]);
  expect(outputs()).toHaveLength(2);
  expect(await reasons()).toEqual(["A run is going.", "A run is going."]);
  expect(outputs()).toEqual([expect.stringMatching(/^two-/)]);

  run.child.kill("SIGKILL");
  await run.done;
  expect(await reasons()).toEqual(Array(2).fill(expect.stringContaining("A killed run")));
  await project.exits(0, "run");
  expect(project.read("src/early.txt")).toBe("unlanded");

  writeFileSync(join(directory, "by-hand.txt"), "mine");
  expect(await reasons()).toEqual([expect.stringContaining("by-hand.txt")]);
  project.git("-C", directory, "add", "by-hand.txt");
  project.git("-C", directory, "commit", "-qm", "By hand");
  expect(await reasons()).toEqual([expect.stringContaining("on no branch")]);
  project.git("-C", directory, "checkout", "-q", "HEAD~1");
  expect((await project.exits(0, "clean")).stdout).toMatch(/^Removed 1 clone/);
  expect([existsSync(directory), existsSync(mine), outputs()]).toEqual([false, true, []]);
  expect(project.git("worktree", "list").split("\n")).toHaveLength(2);
  await project.exits(2, "clean", "--older-than", "7");
});
