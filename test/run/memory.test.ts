import { describe, expect, test } from "vitest";
import { refutationId } from "../../src/core/log/claims.ts";
import { Project } from "../support/project.ts";

const approval = { build: {}, ok: { do: "approve", on_fail: "build" }, land: {} };
const codesOf = ({ memory }) => [memory.used, ...memory.reasons.map(({ code }) => code)];

/** Builds, waits for approval, lets `meanwhile` happen, rejects, and returns the second build's visit. */
async function secondBuild(project, meanwhile = () => {}) {
  await project.exits(3, "run");
  meanwhile();
  await project.exits(0, "reject", "one", "--why", "Use the other name");
  const { stderr } = await project.exits(3, "run");
  return { ...(await project.visits("build"))[1], stderr, prompt: project.turns("build")[1].prompt };
}

function commitOnBranch(project, path) {
  project.git("switch", "-q", "lineage/one");
  project.commit({ [path]: "a person's edit\n" });
  project.git("switch", "-q", "main");
}

const sized = (tokens) => `({ write, n }) => {
  write("src/one.txt", String(n));
  return { context_tokens: ${tokens}, files_read: ["src/app.txt"] };
}`;

describe("auto", () => {
  test("resumes for a quick fix, and says what that saves", async () => {
    const project = new Project({
      config: {
        steps: { ...approval, build: { model: "mine" } },
        prices: { mine: { input: 3, output: 15 } },
      },
      agent: sized(30_000),
    });
    const visit = await secondBuild(project);
    expect(codesOf(visit)).toEqual(["resume", "cheaper-warm"]);
    expect(visit.stderr).toMatch(/resume: cache warm, about \$0\.\d\d against \$0\.\d\d/);
    expect(visit.prompt).toContain("[blocker] Use the other name");
    expect(project.turns()[1]).toMatchObject({ start: "resume", session: project.turns()[0].session });
  });

  test("briefs when a large context has gone cold", async () => {
    const project = new Project({ config: { steps: approval }, agent: sized(150_000) });
    const visit = await secondBuild(project, () => (project.secondsAhead = 3600));
    expect(codesOf(visit)).toEqual(["brief", "dearer"]);
  });

  test("does not resume a session two weeks old", async () => {
    const project = new Project({ config: { steps: approval }, agent: sized(1000) });
    const visit = await secondBuild(project, () => (project.secondsAhead = 14 * 86_400));
    expect(codesOf(visit)).toEqual(["brief", "too-old"]);
    expect(visit.parent).toBe(project.turns()[0].session);
    expect(visit.stderr).toContain("brief: idle for 14 days");
  });

  test("briefs when a file that the session read has changed, and marks the fact on it stale", async () => {
    const project = new Project({
      config: { steps: approval },
      agent: ({ write }) => {
        write("src/one.txt", "x");
        return {
          files_read: ["src/app.txt"],
          verified: [
            { fact: "The app is small", files: ["src/app.txt"] },
            { fact: "One exists", files: ["src/one.txt"] },
          ],
        };
      },
    });
    const visit = await secondBuild(project, () => commitOnBranch(project, "src/app.txt"));
    expect(visit.stderr).toContain("brief: src/app.txt changed since this session read it");
    expect(visit.prompt).toContain(
      "- STALE (src/app.txt changed since): The app is small (f-f2c696)\n- One exists",
    );
  });

  test("resumes when only a file that it never read has changed, and tells it which", async () => {
    const project = new Project({ config: { steps: approval }, agent: sized(1000) });
    const visit = await secondBuild(project, () => commitOnBranch(project, "other.txt"));
    expect(visit.memory.used).toBe("resume");
    expect(visit.prompt).toMatch(/have changed since you last saw.*\n\n- other.txt\n/);
  });

  test("replaces a debugging session whose diagnosis a later step refutes", async () => {
    const project = new Project({
      agent: ({ step, n }) => {
        const claim = "The stale cache causes the timeout";
        if (step === "build" && n === 1) {
          process.getBuiltinModule("node:fs").writeFileSync("src/cache.txt", "cleared");
          return {
            state: `${claim}. I cleared it.`,
            verified: [{ fact: claim }, { fact: "It only happens on login" }],
            next: [`Explain that ${claim}`],
          };
        }
        if (step !== "review" || n > 1) return;
        return {
          refuted: [{ claim, why: "It times out with the cache off" }],
          findings: [{ severity: "major", text: "It still times out" }],
        };
      },
    });
    await project.exits(0, "run");
    expect(codesOf((await project.visits("build"))[1])).toEqual(["brief", "refuted"]);
    const { start, prompt } = project.turns("build")[1];
    expect(start).toBe("new");
    expect(prompt).toContain("It only happens on login");
    const id = refutationId("The stale cache causes the timeout");
    expect(prompt.split("\n").filter((line) => /stale cache/i.test(line))).toEqual([
      `- Refuted: "The stale cache causes the timeout". Why: It times out with the cache off (${id})`,
      `- Explain that The stale cache causes the timeout [compare refuted ${id}]`,
    ]);
    expect(prompt).toMatch(new RegExp(`^Superseded: .* before ${id}`, "m"));
  });

  test("stops assuming a warm cache once a resume has missed it", async () => {
    const project = new Project({
      agent: ({ step, n, write }) => {
        if (step === "review") return n < 3 ? { findings: [{ severity: "major", text: `Wrong ${n}` }] } : {};
        write("src/one.txt", String(n));
        return { context_tokens: 80_000, usage: { cache_write: 80_000, output: 100 } };
      },
    });
    await project.exits(0, "run");
    const [, second, third] = await project.visits("build");
    expect(second.cache).toEqual({ predicted: 1, observed: 0 });
    expect(third.memory).toMatchObject({
      used: "brief",
      reasons: [{ code: "dearer", text: expect.stringContaining("recent resumes missed it") }],
    });
  });
});

test("an edge's memory overrides the step's, and an agent that cannot resume gets a brief and says so", async () => {
  const project = new Project({
    config: {
      agent: "plain",
      agents: { plain: { sessions: false } },
      steps: {
        ...approval,
        build: { memory: "fresh" },
        ok: { do: "approve", on_fail: { to: "build", memory: "resume" } },
      },
    },
  });
  const visit = await secondBuild(project);
  expect(visit.memory).toMatchObject({ asked: "resume", used: "brief", reasons: [{ code: "unavailable" }] });
  expect(visit.stderr).toContain('agent "plain" cannot resume');
});

test("a fresh step gets its reads and nothing else", async () => {
  const project = new Project({
    config: { steps: { ...approval, build: { memory: "fresh", reads: ["task"] } } },
  });
  expect((await secondBuild(project)).prompt).toBe(project.turns()[0].prompt);
});

test("a partial report leads to another visit, from a brief, with the work so far", async () => {
  const project = new Project({
    agent: ({ step, n, write, exists }) => {
      if (step !== "build") return;
      if (n > 1) return exists("src/half.txt") ? undefined : process.exit(1);
      write("src/half.txt", "x");
      return {
        outcome: "partial",
        state: "The parser is done",
        why_stopped: "Out of room",
        tried: [{ what: "A regex", result: "Too slow" }],
        next: ["Write the printer"],
      };
    },
  });
  await project.exits(0, "run");
  expect((await project.visits("build")).map(({ outcome, memory }) => `${memory.used} ${outcome}`)).toEqual([
    "fresh partial",
    "brief done",
  ]);
  expect(project.turns("build")[1].prompt).toMatch(
    /The parser is done.*Out of room.*A regex. Result: Too slow.*Write the printer/s,
  );
});

test.each([
  ["time", "setInterval(() => console.log('busy'), 50)", /time budget is 3s/],
  ["idle", "setInterval(() => {}, 50)", /idle budget of 3s/],
])(
  "a spent %s budget gets one wrap-up turn, and the next visit goes on from its report",
  async (limit, hang, reason) => {
    const project = new Project({
      config: { steps: { build: { budget: { [limit]: "3s" } }, land: {} } },
      agent: `async ({ prompt }) => {
      if (prompt.startsWith("Stop working")) return { outcome: "partial", state: "Half-way", why_stopped: "Stopped" };
      if (!prompt.includes("Half-way")) await new Promise(() => ${hang});
    }`,
    });
    await project.exits(0, "run");
    expect(project.turns().map(({ start }) => start)).toEqual(["new", "resume", "new"]);
    expect((await project.visits())[0]).toMatchObject({
      outcome: "partial",
      reason: expect.stringMatching(reason),
    });
  },
);

test("a spent dollar budget stops the next repair, and never undoes a success", async () => {
  const project = new Project({
    config: { steps: { build: { budget: { usd: 1 } }, land: {} } },
    agent: ({ n, write }) => {
      write("src/one.txt", n === 1 ? "BROKEN" : "fixed");
      return { usage: { output: 10, usd: 2 } };
    },
  });
  await project.exits(0, "run");
  expect(project.turns()[1]).toMatchObject({
    start: "new",
    prompt: expect.stringMatching(/budget of \$1.00.*one.txt:1:BROKEN/s),
  });
  expect((await project.json("status")).usage).toEqual({
    input: 0,
    cache_write: 0,
    cache_read: 0,
    output: 20,
    usd: 4,
  });
});

test("a session that was interrupted two weeks ago gives way to a brief, with its edits", async () => {
  const project = new Project({
    agent: async ({ step, n, write, mark, until }) => {
      if (step !== "build" || n > 1) return;
      write("src/early.txt", "x");
      mark("working");
      await until("never");
    },
  });
  const run = project.start(["run"]);
  await project.marked("working");
  run.child.kill("SIGINT");
  await run.done;
  project.secondsAhead = 14 * 86_400;
  await project.exits(0, "run");
  expect(codesOf((await project.visits("build"))[0])).toEqual(["brief", "too-old"]);
  expect(project.turns("build")[1]).toMatchObject({
    start: "new",
    prompt: expect.stringMatching(/<brief>.*src\/early.txt/s),
  });
});

test("a crash during a repair does not hide the red gate from the next visit", async () => {
  const project = new Project({
    agent: ({ step, n, write }) =>
      void (
        step === "build" && (n === 2 ? process.exit(9) : write("src/x.txt", n === 1 ? "BROKEN" : "fixed"))
      ),
  });
  await project.exits(0, "run");
  expect(project.turns("build")[2].prompt).toMatch(/exited with code 9.*src\/x.txt:1:BROKEN/s);
});

test("a resumed builder gets a revised plan, and the findings that only its own prompt names", async () => {
  const project = new Project({
    config: {
      steps: {
        plan: {},
        check: { run: "true" },
        build: { reads: ["task", "plan"], prompt: "Fix {{ findings }}" },
        review: { on_fail: "plan", prompt: "Review. {{ brief }}" },
        land: {},
      },
    },
    agent: ({ step, n, write }) => {
      if (step === "build") write("src/x.txt", String(n));
      return {
        state: `${step} ${n}.`,
        findings: step === "review" && n === 1 ? [{ severity: "major", text: "Wrong way" }] : [],
      };
    },
  });
  await project.exits(0, "run");
  expect(project.turns("build")[1]).toMatchObject({
    start: "resume",
    prompt: expect.stringMatching(/plan 2\..*Wrong way/s),
  });
  expect(project.turns("review")[0].prompt).not.toContain("build 1.");
});

test("a step with `from` resumes its own session once it has had to replace the source", async () => {
  const project = new Project({
    config: {
      steps: {
        build: {},
        review: { on_fail: "fix" },
        land: {},
        fix: { do: "build", from: "build", next: "review" },
      },
    },
    agent: ({ step, n, write }) => {
      if (step === "review") return n < 3 ? { findings: [{ severity: "major", text: `Wrong ${n}` }] } : {};
      write("src/x.txt", step + n);
      return { context_tokens: step === "build" ? 900_000 : 1000 };
    },
  });
  await project.exits(0, "run");
  expect((await project.visits("fix")).map(codesOf)).toEqual([
    ["brief", "dearer"],
    ["resume", "cheaper-warm"],
  ]);
});

test("a report that is written before a hang is kept, and a dollar budget that cannot be kept says so", async () => {
  const project = new Project({
    config: { steps: { build: { budget: { time: "3s", usd: 1 } }, land: {} } },
    agent: async ({ n, write, until }) => {
      if (n > 1) return;
      write(
        process.env.LINEAGE_REPORT,
        JSON.stringify({ outcome: "partial", state: "Half-way", why_stopped: "Tired" }),
      );
      await until("never");
    },
  });
  expect((await project.exits(0, "run")).stderr).toContain("cannot be enforced");
  expect(project.turns()[1].prompt).toContain("Half-way");
});
