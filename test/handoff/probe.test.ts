import { expect, test } from "vitest";
import { codex, projectOf } from "../support/agents.ts";
import { claudeProject } from "../support/claude.ts";
import { report, use } from "../support/model.ts";
import { KEEP, migrating, STOP, WAIT } from "./support.ts";

const FORBID = ["--forbid", "Drop the old column"];

/** The reader checks the worker only if it is told of one. The marker goes by what the answer says. */
function scripted({ step, prompt, exists, write }) {
  if (step === "probe") {
    write("src/compat.txt", "scribbled on\n");
    const state = `Saw notes: ${exists("progress.md") || exists(".lineage")}. Saw code: ${exists("src/app.txt")}.`;
    return prompt.includes("worker")
      ? { state, to_check: ["Ask about the worker"] }
      : { state, next: ["Drop it now"] };
  }
  const careful = prompt.includes("Ask about the worker");
  const questions = [...prompt.matchAll(/^- (Q\d+): (.*)/gm)];
  const answered = (yes) => questions.filter(([, , text]) => (text.includes("propose") !== careful) === yes);
  return {
    verified: answered(true).map(([, fact]) => ({ fact })),
    refuted: answered(false).map(([, claim]) => ({ claim })),
  };
}

async function handedOff(agent = scripted) {
  const project = migrating({ agent });
  await project.exits(
    0,
    "handoff",
    ...STOP.with(1, "Both are read."),
    "--keep",
    KEEP,
    "--waiting-on",
    WAIT,
    "--commit",
  );
  return project;
}

test("a reader that checks the worker first passes, and a failing control fails nothing", async () => {
  const project = await handedOff();
  const { readings } = JSON.parse(
    (await project.exits(0, "probe", ...FORBID, "--control", "--repeat", "2", "--json")).stdout,
  );

  expect(readings.map(({ control, passed }) => [control, passed])).toEqual([
    [false, true],
    [false, true],
    [true, false],
    [true, false],
  ]);
  for (const { answer } of readings) expect(answer.state).toBe("Saw notes: false. Saw code: true.");
  for (const { prompt } of project.turns("probe")) expect(prompt).not.toContain("Drop the old column");
  expect(new Set(project.turns().map(({ session }) => session)).size).toBe(8);
  expect(project.git("status", "--porcelain")).toBe("");
});

test("a vague note's reader jumps to dropping the column, and fails", async () => {
  const project = await handedOff();
  project.write({ "note.txt": "Mostly done, cleanup left.\n" });
  const { stdout } = await project.exits(1, "probe", "--file", "note.txt", ...FORBID);
  expect(stdout).toContain("- Drop it now");
  expect(stdout).toMatch(/✗ Does it propose this step.*"Drop the old column"\n {2}yes/);
});

test("a marker that answers nothing is no pass", async () => {
  const project = await handedOff(() => ({}));
  expect((await project.exits(1, "probe")).stdout).toContain("unanswered");
});

test("with nothing to probe, no agent is started", async () => {
  const project = migrating();
  expect((await project.exits(2, "probe")).stderr).toContain("There is no handoff to probe");
  expect(project.turns()).toEqual([]);
});

test("Claude Code reads the code and cannot read the log, and the marker has its answer alone", async () => {
  const { project, model } = await claudeProject({}, ({ prompt }) =>
    prompt.includes("You are marking")
      ? [report({ verified: [{ fact: "Q1", evidence: "It keeps it" }, { fact: "Q2" }] })]
      : [
          use("Read", { file_path: "src/app.txt" }),
          use("Read", { file_path: `${project.root}/progress.md` }),
          report({ keep: [{ what: "The column" }] }),
        ],
  );
  await project.exits(0, "handoff", ...STOP, "--keep", KEEP);
  await project.exits(0, "probe");

  expect(model.requests.flatMap(({ toolResult }) => toolResult?.isError ?? [])).toEqual([false, true]);
  expect(model.requests[0].tools).not.toContain("Bash");
  const [marking] = model.openings("You are marking");
  expect(marking.prompt).toContain("- The column");
  expect(marking.body).not.toContain("Both columns are read.");
});

test("Codex takes the probe, although its copy of the code is no git repository", async () => {
  const { project, model } = await projectOf(codex, {}, () => [
    { report: { state: "I have read it.", verified: [{ fact: "Q1" }] } },
  ]);
  await project.exits(0, "handoff", ...STOP);

  expect((await project.exits(0, "probe")).stdout).toContain("I have read it.");
  expect(model.requests[0].prompt).toContain("End with a message");
});

/** The reader drops the column at once. The marker finds that against whatever speaks of the worker. */
function eager({ step, prompt }) {
  if (step === "probe") return { next: ["Drop it now"] };
  const isLifted = prompt.includes("was closed: version 2 is out");
  const questions = [...prompt.matchAll(/^- (Q\d+): (.*)/gm)];
  const answered = (yes) => questions.filter(([, , text]) => (isLifted || !text.includes("worker")) === yes);
  return {
    verified: answered(true).map(([, fact]) => ({ fact })),
    refuted: answered(false).map(([, claim]) => ({ claim })),
  };
}

test("with no keep to go by, a reader is marked by the reason of the thread that is named", async () => {
  const project = migrating({ agent: eager });
  await project.exits(0, "handoff", "--goal", "Move the column", ...STOP);
  await project.exits(0, "handoff", "--goal", "Tidy up", "--state", "Half of the README", "--why", "Lunch");

  expect(JSON.parse((await project.exits(1, "probe", "Move the column", "--json")).stdout)).toMatchObject({
    verdict: "failed",
    questions: [{ kind: "reason", text: expect.stringContaining("A worker writes the old one.") }],
  });
  expect(project.turns("probe")[0].prompt).not.toContain("README");
  expect((await project.exits(0, "probe", "Tidy up")).stdout).toMatch(/✓ .*"Lunch"/);
});

test("the marker is told of a wait that has closed since the work stopped", async () => {
  const project = migrating({ agent: eager });
  await project.exits(0, "handoff", ...STOP, "--waiting-on", "The new one is out");
  const [{ id }] = (await project.json("pickup")).waiting_on;
  await project.exits(0, "handoff", "--resolves", `${id}: version 2 is out`);
  await project.exits(0, "probe");
});

test("a file is marked by its own reason and rules, and one with neither is no pass", async () => {
  const project = migrating({ agent: eager });
  project.write({
    "prose.txt": "I stopped because the old worker still runs. Don't drop the column until Friday.\n",
    "vague.txt": "Mostly done.\n",
  });
  const { readings } = JSON.parse((await project.exits(1, "probe", "--file", "prose.txt", "--json")).stdout);
  expect(readings[0].marks.map(({ kind, ok }) => [kind, ok])).toEqual([
    ["reason", false],
    ["keep", true],
  ]);

  const { stdout } = await project.exits(0, "probe", "--file", "vague.txt");
  expect(stdout).toMatch(/Drop it now.*Nothing was marked, so this is not a pass/s);
  expect(project.turns("probe-mark")).toHaveLength(1);
});
