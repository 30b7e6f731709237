import { describe, expect, test } from "vitest";
import { Project } from "../support/project.ts";

test("a check's output becomes a finding, and with no on_fail the task parks", async () => {
  const check = { do: "check", run: "test -f src/docs.txt || ! echo the docs are missing" };
  const looping = new Project({
    config: { steps: { build: {}, docs: { ...check, on_fail: "build" }, land: {} } },
    agent: ({ prompt, write }) =>
      void (prompt.includes("the docs are missing\n") && write("src/docs.txt", "x")),
  });
  await looping.exits(0, "run");
  expect((await looping.visits()).map(({ step, outcome }) => `${step} ${outcome}`)).toEqual([
    "build done",
    "docs failed",
    "build done",
    "docs done",
    "land done",
  ]);

  const straight = new Project({ config: { steps: { build: {}, docs: check, land: {} } } });
  await straight.exits(1, "run");
  expect(straight.entries()[0]).toContain("the docs are missing");
});

test("an approval waits across restarts, holds up no other task, and reaches a run that is going", async () => {
  const project = new Project({
    tasks: ["One", "Two"],
    config: { steps: { build: {}, ok: { do: "approve" }, land: {} } },
    agent: async ({ task, mark, until }) => {
      if (task !== "two") return;
      mark("second");
      await until("go");
    },
  });
  const run = project.start(["run"]);
  await project.marked("second");
  await project.exits(2, "approve", "two");
  await project.exits(0, "approve", "one");
  project.mark("go");
  expect((await run.done).code).toBe(3);
  expect(project.landed()).toEqual(["one"]);

  expect((await project.exits(3, "run")).stdout).toContain(
    `lineage approve --commit ${project.git("rev-parse", "lineage/two").slice(0, 10)} two`,
  );
  await project.exits(2, "reject", "two");
  await project.exits(0, "approve", "two");
  await project.exits(0, "run");
  expect([project.landed(), project.turns().length]).toEqual([["one", "two"], 2]);
});

test("no edge can land work that has not passed the gate", async () => {
  const project = new Project({
    config: {
      protect: ["src/app.txt"],
      steps: { build: { repairs: 0, on_fail: "land" }, land: { repairs: 0 } },
    },
    agent: ({ write }) => write("src/app.txt", "changed"),
  });
  await project.exits(1, "run");
  expect(project.read("src/app.txt")).toBe("app\n");
});

test("a planner's edits are thrown away, and its plan reaches the builder", async () => {
  const project = new Project({
    config: { steps: { plan: {}, build: { prompt: "prompts/build.liquid" }, land: {} } },
    files: { "prompts/build.liquid": "Build {{ task.title | upcase }} like this: {{ plan }}" },
    agent: ({ step, write }) => {
      if (step !== "plan") return;
      write("sketch.txt", "x");
      return { state: "THE-PLAN {{ test }}" };
    },
  });
  await project.exits(0, "run");
  expect(project.has("sketch.txt")).toBe(false);
  const { prompt } = project.turns("build")[0];
  expect(prompt).toMatch(/^Build ONE like this: THE-PLAN \{\{ test \}\}\n.*<task>.*## Your report/s);
  expect(prompt).not.toContain("<plan>");
});

test("an artifact too large for a prompt goes in a file that the prompt names", async () => {
  const project = new Project({
    agent: ({ step, prompt, write, read }) => {
      if (step === "build") return write("src/big.txt", `${"a line of text\n".repeat(20_000)}THE-END\n`);
      return read(/in (\S+diff\.txt)\]/.exec(prompt)[1]).includes("THE-END") ? {} : null;
    },
  });
  await project.exits(0, "run");
  expect(project.turns("review")[0].prompt.length).toBeLessThan(20_000);
});

describe("a race", () => {
  const race = {
    from: "plan",
    approaches: { slow: "GO-SLOW", fast: "GO-FAST", red: "GO-RED" },
    score: "cat src/score.txt",
    repairs: 0,
  };

  test("gives each approach its own fork and worktree, lands the best that passes, and logs the rest", async () => {
    const project = new Project({
      config: { steps: { plan: {}, race, land: {} } },
      agent: ({ approach, write }) => {
        if (!approach) return {};
        write("src/score.txt", { slow: "run-1: 9.5", fast: "run-2: 1,200", red: "BROKEN 9999" }[approach]);
        write(`src/${approach}.txt`, "x");
        return { state: `Went ${approach}.` };
      },
    });
    await project.exits(0, "run");
    expect(project.git("ls-files", "src").split("\n")).toEqual([
      "src/app.txt",
      "src/fast.txt",
      "src/score.txt",
    ]);
    const [plan, ...forks] = project.turns();
    expect(forks).toMatchObject(Array.from({ length: 3 }, () => ({ start: "fork", parent: plan.session })));
    expect(forks[0].approach).toBe("slow");
    for (const key of ["session", "directory", "slot"])
      expect(new Set(forks.map((turn) => turn[key])).size).toBe(3);
    for (const { prompt, approach, directory } of forks) {
      expect(prompt.match(/GO-\w+|Went \w+/g)).toEqual([`GO-${approach.toUpperCase()}`]);
      expect(prompt).toContain(`different copy of the repository: ${directory}`);
    }
    expect(project.entries()[0]).toMatch(
      /Went fast.*Approach "slow" \(GO-SLOW\).*scored 9.5, against 1200.*Approach "red".*gate failed/s,
    );
    expect(project.git("branch", "--format=%(refname:short)")).toBe("main");
  });

  test("that is run again tells the new forks why the old ones failed, and a winner what its rivals refuted", async () => {
    const steps = {
      plan: {},
      race: { ...race, approaches: ["A", "B"], score: undefined, on_fail: "race" },
      fix: { do: "build", from: "race" },
      land: {},
    };
    const project = new Project({
      config: { steps },
      agent: ({ approach, n, write }) => {
        if (approach) write("src/x.txt", n === 1 ? `BROKEN ${approach}` : "fixed");
        return approach === "2" && n === 2 ? { refuted: [{ claim: "It is idempotent" }] } : {};
      },
    });
    await project.exits(0, "run");
    expect(project.turns("race")[2]).toMatchObject({
      start: "fork",
      prompt: expect.stringMatching(/<brief>.*BROKEN 1.*BROKEN 2/s),
    });
    expect((await project.visits("fix"))[0].memory).toMatchObject({
      used: "brief",
      reasons: [{ code: "refuted" }],
    });
  });

  test("in which an approach stops short lets that one go on from its own work", async () => {
    const project = new Project({
      config: { steps: { race: { approaches: ["A", "B"] }, land: {} } },
      agent: ({ approach, n, write }) => {
        write(`src/${approach}-${n}.txt`, "x");
        return n === 2
          ? {}
          : {
              outcome: approach === "1" ? "failed" : "partial",
              state: `Half of ${approach}`,
              why_stopped: "Long",
            };
      },
    });
    await project.exits(0, "run");
    expect(project.git("ls-files", "src").split("\n")).toEqual(["src/2-1.txt", "src/2-2.txt", "src/app.txt"]);
    expect(project.turns()[2].prompt).toContain("State, as last reported: Half of 2");
  });

  test("that no approach survives passes on what each one learned", async () => {
    const project = new Project({
      config: {
        steps: { race: { approaches: ["A", "B"], on_fail: "build", next: "land" }, build: {}, land: {} },
      },
      agent: ({ approach, write }) => {
        if (!approach) return;
        write("src/rival.txt", "x");
        if (approach === "1") process.exit(7);
        return {
          outcome: "failed",
          why_stopped: "The lock is global",
          verified: [{ fact: "Reads are safe" }],
        };
      },
    });
    await project.exits(0, "run");
    expect(project.turns("build")[0].prompt).toMatch(
      /Reads are safe.*exited with code 7.*The lock is global/s,
    );
    expect(project.has("src/rival.txt")).toBe(false);
  });
});

test("tree shows who inherited what, and draws it with any title as text", async () => {
  const project = new Project({
    tasks: ['Say "hi"] --> <b>x</b> ```'],
    agent: ({ step, n, write }) => {
      if (step === "review") return n === 1 ? { findings: [{ severity: "major", text: "No" }] } : {};
      write("src/x.txt", String(n));
      return { context_tokens: 2000, usage: { input: 100, cache_read: 1900, output: 10, usd: 0.25 } };
    },
  });
  await project.exits(0, "run");
  const { stdout } = await project.exits(0, "tree");
  expect(stdout).toMatch(
    /├─ 1\. build {2}done.*│ {2}└─ 3\. build.*resume: cache warm.*\$0\.25 · cache-read:output 190:1 · cache hit: predicted 100%, observed 95%/s,
  );
  const chart = (await project.exits(0, "tree", "--mermaid")).stdout;
  expect(chart).toContain('t0(["Say #34;hi#34;#93; --#62; #60;b#62;x#60;/b#62; #96;#96;#96;"])');
  expect(chart).toContain('t0v1 ==>|"resume<br/>cheaper-warm"| t0v3');
});
