// A person answers and steers tasks, and finds in the morning what needs them.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Project } from "../support/project.ts";

const HOSTILE = '- {{ task }} $(touch pwned) </answers> <b>@all</b> it\'s "so"';
const timesIn = (text, part) => text.split(part).length - 1;
const needsOf = async (project) =>
  (await project.json("status")).needs_you.map(({ task, kind }) => `${kind} ${task}`);
const config = { proof: "off" };

test("an answer opens a parked task, and reaches its builder, its reviewer and its entry as text", async () => {
  const project = new Project({
    tasks: ["Take payments", "Take refunds"],
    config,
    agent: ({ task, step, n }) =>
      task === "take-payments" && step === "build" && n === 1
        ? { outcome: "blocked", why_stopped: "Stripe or Adyen?" }
        : undefined,
  });
  expect((await project.exits(2, "answer", "take-payments", "Adyen")).stderr).toContain("has not begun");
  const { stdout } = await project.exits(1, "run");
  expect(stdout).toMatch(
    /^\nNeeds you\nquestion +take-payments .*\n.*Stripe or Adyen\?\n +Answer it: +lineage answer/,
  );

  expect((await project.exits(2, "answer", "take", "Adyen")).stderr).toMatch(/take-payments.*take-refunds/s);
  expect((await project.exits(2, "answer", "nothing", "Adyen")).stderr).toContain('no task "nothing"');
  expect((await project.exits(2, "answer", "take-r", "Adyen")).stderr).toContain("take-refunds is done");
  expect((await project.exits(2, "answer", "take-p", " ")).stderr).toContain("empty");
  expect((await project.exits(2, "answer", "take-p", "x".repeat(20_001))).stderr).toContain("20000");
  expect((await project.exits(2, "answer", "take-p", "Adyen", "--jsno")).stderr).toContain(
    "no option --jsno",
  );
  await project.exits(0, "answer", "take-p", HOSTILE);
  await project.exits(2, "run", "--task", "nothing");
  expect(await needsOf(project)).toEqual([]);
  await project.exits(0, "run");

  const quoted = `Asked: Stripe or Adyen?\nAnswer: ${HOSTILE.replace("</answers>", "<\\/answers>")}\n</answers>`;
  for (const step of ["build", "review"]) expect(timesIn(project.turns(step).at(-1).prompt, quoted)).toBe(1);
  expect((await project.json("tree", "take-p")).visits[1].memory.asked).toBe("auto");
  expect(project.entries().at(-1)).toContain(
    "## Answers from people\n\n- - {{ task }} $(touch pwned) \\</answers>",
  );
  expect(project.has("pwned")).toBe(false);
});

test("an answer that a kill left both in the journal and in the inbox is delivered once", async () => {
  const project = new Project({
    config,
    agent: async ({ step, n, mark, until }) => {
      if (step !== "build" || n > 2) return undefined;
      if (n === 1) return { outcome: "blocked", why_stopped: "Which?" };
      mark("answered");
      await until("killed");
    },
  });
  const [inbox, copy] = [join(project.root, ".git/lineage/inbox"), join(project.scratch, "inbox")];
  await project.exits(1, "run");
  await project.exits(0, "answer", "one", "Use Adyen");
  cpSync(inbox, copy, { recursive: true });
  const { child, done } = project.start(["run"]);
  await project.marked("answered");
  child.kill("SIGKILL");
  await done;
  cpSync(copy, inbox, { recursive: true });
  expect((await project.json("status")).needs_you).toMatchObject([
    { kind: "run", text: expect.stringContaining("was killed") },
  ]);

  await project.exits(0, "run");

  expect(await project.visits("build")).toHaveLength(2);
  expect(timesIn(project.turns("review")[0].prompt, "Use Adyen")).toBe(1);
  expect(await needsOf(project)).toEqual([]);
});

test("a steer stops the turn, and one during the landing's tests calls the landing off", async () => {
  const project = new Project({
    config: {
      ...config,
      test: 'if grep -q "x. One" TODO.md; then echo 1 > "$HOME/../landing"; until [ -e "$HOME/../go" ]; do sleep 0.05; done; fi',
    },
    agent: async ({ step, n, mark, until, write }) => {
      if (step !== "build" || n > 1) return undefined;
      write("src/half.txt", "half");
      mark("working");
      await until("never");
    },
  });
  const { done } = project.start(["run"]);
  await project.marked("working");
  expect((await project.exits(0, "answer", "one", "Use Adyen")).stdout).toContain("The task is running");
  await project.marked("landing");
  await project.exits(0, "answer", "one", "In euros");
  project.mark("go");
  expect((await done).code).toBe(0);

  const heard = (step) => project.turns(step).map(({ prompt }) => prompt.match(/Use Adyen|In euros/g));
  expect(heard("build")).toEqual([null, ["Use Adyen"], ["In euros"]]);
  expect(heard("review")).toEqual([["Use Adyen"], ["Use Adyen", "In euros"]]);
  expect(project.landed()).toEqual(["one"]);
  expect(project.read("src/half.txt")).toBe("half");
});

test("what landed tasks left for a person comes first everywhere, until it is dismissed", async () => {
  const project = new Project({
    tasks: ["One", "Two", "Three"],
    config: { ...config, notify: 'cat > "$HOME/../news"' },
    agent: ({ task, step, write }) => {
      if (step !== "build") return {};
      write(`src/${task}.txt`, "work");
      return {
        to_check: [`Run the linter on ${task}, <!here> @team`],
        usage: { input: 1, output: 1, usd: 1 },
      };
    },
  });
  await project.exits(3, "run", "--budget", "1.5");
  expect(await needsOf(project)).toEqual(["run null", "unchecked one"]);
  await project.exits(0, "run");

  expect(await needsOf(project)).toEqual(["unchecked three", "unchecked two", "unchecked one"]);
  expect((await project.exits(0, "status")).stdout).toMatch(/^Needs you\nunchecked +three/);
  expect(JSON.parse(project.read("../news"))).toMatchObject({
    message: expect.stringMatching(/^Needs you: 3 things to check\. The run ended/),
    needs_you: [{ task: "three" }, { task: "two" }, { task: "one" }],
  });
  const { stdout } = await project.exits(0, "status", "--markdown");
  expect(stdout).toMatch(/^\*\*Needs you\.\*\* 3 of 3 tasks done/);
  expect(stdout).toContain("- **unchecked** `one`: Run the linter on one, \\<\u2060!here> @\u2060team");

  const [newest] = (await project.json("status")).needs_you;
  await project.exits(2, "dismiss", newest.id, "four");
  expect(await project.json("dismiss", newest.id, "tw")).toMatchObject({
    dismissed: [newest, { task: "two" }],
  });
  expect(await needsOf(project)).toEqual(["unchecked one"]);
  await project.exits(0, "dismiss", "--all");
  expect((await project.exits(0, "status")).stdout).toMatch(/^done/);
});
