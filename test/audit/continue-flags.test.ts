// `continue` with a fork, the agent's own flags, another agent, and the user's corrections.
import { execFile } from "node:child_process";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { claudeInteractive } from "../../src/agents/claude/interactive.ts";
import { codexInteractive } from "../../src/agents/codex/interactive.ts";
import { itemId } from "../../src/core/log/claims.ts";
import { commandLineOf } from "../../src/cost/advice/open-agent.ts";
import { openLineage } from "../../src/index.ts";
import { enter } from "../library/support.ts";
import { claude, codex, projectWith } from "../support/agents.ts";
import { Project } from "../support/project.ts";
import { answer, save, user } from "./support.ts";

function run({ root, env }, [program, ...args]) {
  const running = promisify(execFile)(program, args, { cwd: root, env });
  running.child.stdin.end();
  return running;
}

/** A project with both real programs. With `exec` or `--print`, neither needs a terminal. */
async function withBothAgents() {
  const agents = {
    claude: claude.settings,
    wide: { ...claude.settings, command: [...claude.settings.command, "--print", "--add-dir", "src"] },
    codex: { ...codex.settings, command: [...codex.settings.command, "exec"] },
  };
  const project = projectWith({ agent: "claude", agents });
  const script = ({ prompt }) => [{ say: prompt === "ADD-TOTALS to the cart" ? "HALF-WAY there." : "Fine." }];
  const models = {
    claude: await claude.connect(project, script),
    codex: await codex.connect(project, script),
  };
  const begin = async (agent, ...flags) => {
    await run(project, [...agents[agent].command, ...flags, "ADD-TOTALS to the cart"]);
    return models[agent].requests[0].session;
  };
  return { project, models, begin };
}

function transcriptOf({ home }, { sessions }, id) {
  const names = readdirSync(join(home, sessions), { recursive: true });
  return readFileSync(
    join(
      home,
      sessions,
      names.find((name) => name.endsWith(`${id}.jsonl`)),
    ),
    "utf8",
  );
}

describe("the real programs", () => {
  test("Claude Code is forked and told what was refuted, takes the user's flags, and hands over to Codex", async () => {
    const { project, models, begin } = await withBothAgents();
    const session = await begin("claude", "--print", "--model=claude-haiku-4-5");
    const original = transcriptOf(project, claude, session);

    await project.exits(
      0,
      "continue",
      "--fork",
      "--refuted",
      "THE-CACHE is to blame. Why: it is off",
      "--",
      "-p",
    );
    const fork = models.claude.requests.at(-1);
    expect(fork).toMatchObject({
      model: "claude-haiku-4-5",
      prompt: expect.stringMatching(/THE-CACHE.*it is off/),
    });
    expect(fork.session).not.toBe(session);
    expect(fork.body).toContain("HALF-WAY");
    expect(transcriptOf(project, claude, session)).toBe(original);

    const flags = ["-p", "--model", "claude-opus-4-7", "--effort", "low", "--allowedTools", "Read", "Grep"];
    const { stderr } = await project.exits(0, "continue", session, "--resume", "--", ...flags);
    expect(stderr).toContain("A model other than claude-haiku-4-5 has no cache");
    const resumed = models.claude.requests.at(-1);
    expect(resumed).toMatchObject({ session, model: "claude-opus-4-7", effort: "low" });
    expect(resumed.prompt).toContain("THE-CACHE");

    await project.exits(0, "continue", session, "--brief", "--", ...flags);
    expect(models.claude.requests.at(-1).prompt).toMatch(/taking over.*ADD-TOTALS/s);

    const moved = await project.exits(0, "continue", session, "--agent", "codex", "--", "-m", "gpt-5.5");
    expect(moved.stderr).toMatch(/Start anew in codex.*Codex cannot open a session of Claude Code/s);
    expect(models.codex.requests).toMatchObject([
      { model: "gpt-5.5", prompt: expect.stringContaining("ADD-TOTALS") },
    ]);
  });

  test("Codex is forked, takes the user's model and effort, and hands over to Claude Code", async () => {
    const { project, models, begin } = await withBothAgents();
    const session = await begin("codex", "--model=gpt-6-sol", "-c", 'model_reasoning_effort="high"');
    const original = transcriptOf(project, codex, session);
    const last = () => {
      const request = models.codex.requests.at(-1);
      return { ...request, effort: JSON.parse(request.body).reasoning.effort };
    };

    const low = ["-c", 'model_reasoning_effort="low"'];
    const { stderr } = await project.exits(0, "continue", "--fork", "--reversed", "Use REDIS", "--", ...low);
    expect(stderr).toContain("Codex gives a fork a cache of its own");
    expect(last()).toMatchObject({
      model: "gpt-6-sol",
      effort: "low",
      body: expect.stringContaining("HALF-WAY"),
    });
    expect(last().prompt).toContain("No longer decided: Use REDIS");
    expect(last().session).not.toBe(session);
    expect(transcriptOf(project, codex, session)).toBe(original);

    // Codex refuses a second --model.
    await project.exits(0, "continue", session, "--resume", "--", "--model", "gpt-6-luna");
    expect(last()).toMatchObject({ session, model: "gpt-6-luna" });

    await project.exits(0, "continue", session, "--agent", "wide", "--ask");
    expect(last().prompt).toContain("Write its brief");
    expect(models.claude.requests[0].prompt).toMatch(/taking over.*ADD-TOTALS/s);
  });
});

test.each([
  ["a brief alone", ["claude"], [], [], "claude PROMPT"],
  [
    "goes before flags that would swallow it",
    ["claude"],
    [],
    ["--add-dir", "a"],
    "claude PROMPT --add-dir a",
  ],
  ["or behind --", ["claude", "--add-dir", "a"], [], ["--ide"], "claude --add-dir a --ide -- PROMPT"],
  [
    "a resume ends such a flag",
    ["claude", "--add-dir", "a"],
    ["--resume", "s"],
    [],
    "claude --add-dir a --resume s PROMPT",
  ],
])("the prompt's place: %s", (_, program, reopen, flags, line) => {
  expect(commandLineOf({ program, reopen, flags, prompt: "PROMPT" }).join(" ")).toBe(line);
});

test.each([
  ["--model opus", true, true],
  ["--model=opus", true, true],
  ["-mgpt-5.5", false, true],
  ["-c model=gpt-5.5", false, true],
  ["--profile fast", false, true],
  ["--fallback-model opus --permission-mode plan", false, false],
  ["-c model_reasoning_effort=low", false, false],
])("whether %s chooses the model", (line, ...expected) => {
  expect([claudeInteractive, codexInteractive].map((each) => each.choosesModel(line.split(" ")))).toEqual(
    expected,
  );
});

/** A project with a session that ended a minute ago. */
function withSession(config = {}) {
  const project = new Project({ config });
  const place = { cwd: project.root, timestamp: new Date(Date.now() - 60_000).toISOString() };
  const records = [user("Find the time-out", place), answer("a", { write: 5000, ...place })];
  return { project, path: save(join(project.scratch, "t.jsonl"), records) };
}

test("a bad agent, or a word that is no flag, is refused before anything is saved", async () => {
  const { project, path } = withSession();
  for (const [args, words] of [
    [["--agent", "codex", "--resume"], /--agent cannot go with --resume.*Leave out/s],
    [["--agent", "codex", "--fork"], /--agent cannot go with --fork/],
    [["--fork", "--brief"], /cannot be used with/],
    [["--agent", "codx"], /no agent "codx".*Did you mean "codex"/s],
    [["--agent", "scripted"], /cannot open agent "scripted".*claude, codex/s],
    [["other"], /"other" is neither the session nor a flag/],
  ])
    expect((await project.exits(2, "continue", "--refuted", "It", path, ...args)).stderr).toMatch(words);
  expect(project.entries()).toEqual([]);
  expect((await project.exits(2, "continue", path, "--agent", "codex")).stderr).toContain(
    "Codex was not found",
  );
});

describe("--refuted and --reversed", () => {
  test("are saved once, to the session's own thread, and never on a dry run", async () => {
    const { project, path } = withSession();
    const handOff = (session, goal, ...flags) => {
      project.env.CLAUDE_CODE_SESSION_ID = session;
      return project.exits(0, "handoff", "--goal", goal, "--state", "Half-way", "--why", "Late", ...flags);
    };
    await handOff(
      "s1",
      "Find the time-out",
      "--verified",
      "The cache is to blame. Evidence: a log",
      "--decision",
      "Use Redis",
    );
    await handOff("s2", "Rewrite the README");
    const [fact, decision] = [itemId("fact", "The cache is to blame"), itemId("decision", "Use Redis")];
    const flags = [
      "--refuted",
      `${fact}. Why: it is off, with API_TOKEN=abc123def456ghi`,
      "--reversed",
      decision,
    ];

    for (const command of ["advise", "continue"])
      expect((await project.exits(0, command, path, ...flags, "--dry-run")).stderr).toContain(
        "saves nothing",
      );
    await project.exits(0, "advise", path, "--refuted");
    expect(project.entries()).toHaveLength(2);

    const { stdout, stderr } = await project.exits(0, "advise", path, ...flags);
    expect(stderr).toMatch(/saved in \.lineage\/log\/\S+\.md/);
    expect(stdout).toMatch(/"The cache is to blame".*"Use Redis".*To do that: lineage continue \S+\n$/s);
    const again = await project.exits(0, "continue", path, "--print", "--refuted", "The cache is to blame");
    expect(again.stderr).toContain("already has");
    expect(project.entries()).toHaveLength(3);
    expect(project.entries()[2]).toMatch(/Find the time-out.*API_TOKEN=\[masked\]/s);

    const later = await project.json("continue", path);
    expect(later).toMatchObject({ use: "brief", saved: null });
    expect(later.brief).toMatch(/Refuted: "The cache is to blame".*No longer decided: Use Redis/s);
    const { command } = await project.json("continue", path, "--resume");
    expect(command.at(-1)).toMatch(
      /Refuted: "The cache is to blame". Why: it is off.*No longer decided: Use Redis/s,
    );
    expect((await project.exits(0, "pickup", "Find the time-out")).stdout).toContain("it is off");
  });

  test("outside a repository they reach the brief, and the user is told that they are not saved", async () => {
    const { project, path } = withSession();
    rmSync(join(project.root, ".git"), { recursive: true });
    const { stdout, stderr } = await project.exits(0, "continue", path, "--print", "--refuted", "THE-CACHE");
    expect(stderr).toContain("no work log to save your correction to");
    expect(stdout).toContain('Refuted: "THE-CACHE"');
    expect(project.has(".lineage")).toBe(false);
  });

  test("the library's `advise` saves nothing", async () => {
    const { project, path } = withSession();
    const lineage = await openLineage({ directory: enter(project).root });
    expect(await lineage.advise({ session: path, refuted: ["THE-CACHE"] })).toMatchObject({ use: "brief" });
    expect(project.entries()).toEqual([]);
  });
});
