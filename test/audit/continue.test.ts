// Sessions that the real programs wrote, against scripted models.
import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { claude, codex, projectOf, projectWith } from "../support/agents.ts";
import { claudeEnvironment } from "../support/claude.ts";
import { Model, use } from "../support/model.ts";
import { billed } from "../support/openai-model.ts";
import { Project } from "../support/project.ts";
import { answer, save, user } from "./support.ts";

function run({ root, env }, [program, ...args]) {
  const running = promisify(execFile)(program, args, { cwd: root, env });
  running.child.stdin.end();
  return running;
}

function sessionFiles({ home }, { sessions }) {
  const names = readdirSync(join(home, sessions), { recursive: true }).filter((name) =>
    name.endsWith(".jsonl"),
  );
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(home, sessions, name), "utf8")]));
}

const codesOf = ({ reasons }) => reasons.map(({ code }) => code);

/** The arguments that start a session with no terminal, and that make an interactive command such a one. */
const SUBJECTS = {
  "Claude Code": {
    subject: claude,
    first: ["--permission-mode=acceptEdits", "--print"],
    headless: ([program, ...args]) => [program, "--print", ...args],
  },
  Codex: {
    subject: codex,
    first: ["exec", "--sandbox=workspace-write", "--model=gpt-5.5"],
    headless: ([program, ...args]) => [program, "exec", ...args],
  },
};

test.each(Object.entries(SUBJECTS))(
  "%s: a session is audited, resumed, and replaced by a brief",
  async (_, each) => {
    const { subject, first, headless } = each;
    const work = [
      { write: ["src/cart.txt", "total\n"] },
      { shell: "ls src/none" },
      { say: "HALF-WAY there." },
    ];
    const { project, model } = await projectOf(subject, {}, ({ prompt }) =>
      prompt.includes("ADD-TOTALS") && !prompt.includes("taking over")
        ? work
        : [{ say: prompt.includes("Write its brief") ? "FROM-THE-FORK" : "Fine." }],
    );
    await run(project, [...subject.settings.command, ...first, "ADD-TOTALS to the cart"]);
    const [{ session }] = model.requests;

    const resumed = await project.json("continue");
    expect(resumed).toMatchObject({ use: "resume", session: { id: session }, brief: null });
    expect(codesOf(resumed)).toEqual(["cheaper-warm"]);
    await run(project, [...headless(resumed.command), "Go on"]);
    expect(model.requests.at(-1)).toMatchObject({ session, model: model.requests[0].model });
    expect(model.requests.at(-1).body).toContain("HALF-WAY");
    expect((await project.json("audit")).usage).toMatchObject(billed(model.requests));

    project.write({ "src/cart.txt": "someone else's\n" });
    const briefed = await project.json("continue", session.slice(0, 8));
    expect(briefed).toMatchObject({ use: "brief", brief_from: "transcript" });
    expect(briefed.reasons).toEqual([
      { code: "files-changed", text: "src/cart.txt changed since this session read it" },
    ]);
    expect(briefed.brief).toMatch(/^Goal: ADD-TOTALS to the cart\n/);
    expect(model.requests).toHaveLength(4);

    const before = sessionFiles(project, subject);
    const asked = await project.json("continue", "--ask");
    expect(asked.brief).toMatch(/unverified:\nFROM-THE-FORK$/);
    expect(model.requests).toHaveLength(5);
    expect(model.requests[4].body).toContain("HALF-WAY");
    expect(sessionFiles(project, subject)).toEqual(before);

    await run(project, headless(asked.command));
    expect(model.requests[5].prompt).toContain("FROM-THE-FORK");
    expect(model.requests[5].body).not.toContain("HALF-WAY");
  },
);

test("advice follows the files that a session read, the work log, the user's word and the clock", async () => {
  const project = projectWith({}, { files: { "src/other.txt": "other\n", "src/part.txt": "1\n2\n" } });
  const reads = [
    use("Read", { file_path: "src/app.txt" }),
    use("Read", { file_path: "src/part.txt", limit: 1 }),
  ];
  const model = new Model(() => [...reads, { text: "Read.", padding: 150_000 }]);
  Object.assign(project.env, claudeEnvironment(await model.listen(), project.scratch));
  await run(project, [...claude.settings.command, "--print", "Look around"]);

  for (const file of ["src/app.txt", "src/part.txt"])
    utimesSync(join(project.root, file), new Date(), new Date());
  project.write({ "src/other.txt": "changed\n" });
  expect((await project.exits(0, "advise")).stdout).toMatch(
    /"Look around".*Start anew.*tokens of context, cache warm/s,
  );

  rmSync(join(project.root, "src/part.txt"));
  await project.exits(
    0,
    "handoff",
    "--state",
    "Looked",
    "--why",
    "Late",
    "--refuted",
    "It is the cache. Why: it is off",
  );
  project.secondsAhead = 2 * 86_400;
  const { reasons } = await project.json("advise", "--reversed");
  expect(codesOf({ reasons })).toEqual(["files-changed", "refuted", "reversed", "too-old"]);
  expect(reasons[0].text).toMatch(/^src\/part.txt changed/);
});

test("continue hands the agent its input and output, with the brief as one masked argument", async () => {
  const agent = '#!/bin/sh\necho "$# arguments: $1"\ncat\nexit 5\n';
  const project = new Project({
    files: { agent },
    config: { agents: { claude: { type: "claude", command: "./agent" } } },
  });
  expect((await project.exits(2, "continue")).stderr).toContain("No Claude Code or Codex session was found");

  const goal = "Use $(touch pwned) and {{ brief }} @/etc/hosts with API_TOKEN=abc123def456ghi";
  const path = save(join(project.scratch, "t.jsonl"), [user(goal, { cwd: project.root }), answer("a")]);
  const { code, stdout, stderr } = await project.start(["continue", path], "TYPED").done;
  expect(stderr).toContain("Start anew");
  expect(stdout).toMatch(/^1 arguments: You are taking over.*TYPED$/s);
  expect(stdout).toContain("Use $(touch pwned) and {{ brief }} \\@/etc/hosts with API_TOKEN=[masked]");
  expect(code).toBe(1);

  // Neither runs the tests, so neither lets a hook run them.
  await project.exits(0, "advise", path);
  expect(existsSync(join(project.root, ".git/lineage/trusted"))).toBe(false);
});
