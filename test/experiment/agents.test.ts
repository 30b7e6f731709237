// Experiments through the real agent programs, on scripted models.
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { writeAtHome } from "../sandbox/support.ts";
import {
  buildOnly,
  claude,
  codex,
  DONE,
  faultyAcp,
  opencode,
  pinned,
  projectWith,
  WORK,
} from "../support/agents.ts";
import { allowSandbox } from "../support/bubblewrap.ts";
import { claudeEnvironment, REVIEWING } from "../support/claude.ts";
import { FULL, slowTest } from "../support/full.ts";
import { Model, report, use, writeFile } from "../support/model.ts";
import { billed } from "../support/openai-model.ts";

const LINUX = process.platform === "linux";
const AFTER_REVIEW = ["experiment", "--vary", "review.on_fail.memory=resume,fresh"];
const FINDING = { severity: "major", file: "src/one.txt", line: 1, text: "FIX-THIS" };
const FIX = { write: ["src/fixed.txt", "fixed\n"] };
const today = new Date().toLocaleDateString("sv").replaceAll("-", "/");

/** What each agent keeps of the user's own work, of which a trial may see nothing. */
const usersOwn = ({ root }) => ({
  [`.claude/projects/${root.replace(/[^a-z\d]/gi, "-")}/memory/MEMORY.md`]: "MARK-user",
  ".claude/agent-memory/helper/MEMORY.md": "MARK-user",
  ".codex/memories/MEMORY.md": "MARK-user",
  ".codex/sessions/2020/01/01/rollout-old.jsonl": "MARK-user",
  ...Object.fromEntries(
    Array.from({ length: 300 }, (_, n) => [`.codex/sessions/${today}/rollout-${n}.jsonl`, "MARK-user"]),
  ),
  ".local/share/opencode/tool-output/old": "MARK-user",
});

/** The review fails until the fix is there. Each turn says a mark of its own, and a fix first does `first`. */
async function setUp(subject, config, first = () => []) {
  const agents = { subject: subject.settings };
  const steps = { build: {}, review: { on_fail: "build" }, land: {} };
  const project = projectWith({ agent: "subject", agents, steps, ...config });
  const marks = new Map<string, string[]>();
  const model = await subject.connect(project, ({ prompt, session }) => {
    if (prompt.includes(REVIEWING))
      return [{ report: { findings: prompt.includes("fixed.txt") ? [] : [FINDING] } }];
    const say = `MARK-${[...marks.values()].flat().length}`;
    marks.set(session, [...(marks.get(session) ?? []), say]);
    const isFix = prompt.includes(FINDING.text) || marks.get(session).length > 1;
    return isFix ? [{ ...FIX, say }, ...first(), DONE] : [{ ...WORK, say }, DONE];
  });
  return { project, model };
}

const partsOf = (project) => JSON.parse(project.read(".git/lineage/experiments/1/experiment.json")).parts;
const trialsOf = (project) =>
  partsOf(project)
    .filter(({ kind }) => kind === "trial")
    .toSorted((a, b) => a.arm - b.arm);

/** Both arms ran as asked, and every request is counted once. */
function expectFairPair(project, model) {
  expect(trialsOf(project)).toMatchObject([
    { modes: ["resume"], fallbacks: [], passed: true, untold: 0 },
    { modes: ["fresh"], fallbacks: [], passed: true, untold: 0 },
  ]);
  expect(billed(partsOf(project))).toEqual(billed(model.requests));
}

describe.each([
  ["claude", claude],
  ["codex", codex],
  ["opencode", opencode],
])("%s", (name, subject) => {
  test.runIf(LINUX && (FULL || name !== "opencode"))(
    "in the sandbox, a trial finds no session but its own, no memory and no path to the checkout",
    { timeout: 300_000 },
    async (context) => {
      const shell = `echo FOUND: $(grep -rahoE 'MARK-(user|[0-9])' "$HOME" | sort -u | sed s/MARK-//) :$((1+1)); env`;
      const { project, model } = await setUp(subject, { sandbox: true }, () => [{ shell }]);
      writeAtHome(allowSandbox(context, project), usersOwn(project));
      const started = join(project.root, "started-here");
      Object.assign(project.env, { OLDPWD: started, INIT_CWD: started, npm_package_json: started });
      project.env.PATH += `:${started}/node_modules/.bin`;
      await project.exits(0, ...AFTER_REVIEW);

      expectFairPair(project, model);
      expect(partsOf(project).map(({ kind }) => kind)).toEqual(["lead-in", "trial", "trial"]);
      const searches = model.requests.filter(({ body }) => /FOUND:[\w ]*:2/.test(body));
      expect(searches).toHaveLength(2);
      for (const { body } of searches) {
        const said = [...new Set(body.match(/(?<=MARK-)\w+/g))];
        const found = /FOUND:([\w ]*):2/.exec(body)[1].match(/\w+/g) ?? [];
        expect(said).toEqual(expect.arrayContaining(found));
        expect(said).not.toContain("user");
        expect(body).toContain("LINEAGE_SLOT=");
        expect(body).not.toContain("started-here");
      }
      // The search works: the arm that resumes finds its own earlier turn.
      expect(searches.some(({ body }) => /FOUND: \d/.test(body))).toBe(true);
    },
  );

  test.runIf(FULL && name !== "claude")(
    "without the sandbox, resume and fresh are each counted once, and no two sessions start alike",
    { timeout: 300_000 },
    async () => {
      const { project, model } = await setUp(subject, {});
      await project.exits(0, ...AFTER_REVIEW);
      expectFairPair(project, model);
      const firsts = new Map(model.requests.toReversed().map(({ session, prompt }) => [session, prompt]));
      expect(new Set([...firsts.values()].map((prompt) => prompt.slice(0, 30))).size).toBe(firsts.size);
    },
  );

  test.for([false, true].filter((sandbox) => (FULL ? name !== "claude" : name === "opencode" && sandbox)))(
    "each arm of build.model gets its model (sandbox: %s)",
    { timeout: 300_000 },
    async (sandbox, context) => {
      const { project, model } = await setUp(subject, { sandbox, steps: buildOnly() });
      if (sandbox) allowSandbox(context, project);
      const models = [name === "codex" ? "gpt-5.5" : "scripted/small", subject.model[0]];
      await project.exits(0, "experiment", "--vary", `build.model=${models.join()}`);
      expect(trialsOf(project).map(({ passed, usage }) => ({ passed, ...usage }))).toMatchObject(
        models.map((each) => ({
          passed: true,
          ...billed(model.requests.filter((request) => each.endsWith(request.model))),
        })),
      );
    },
  );

  test.runIf(FULL).for([
    ["SIGINT", false],
    ["SIGKILL", true],
  ])(
    "after %s in a fix (sandbox: %s), the experiment carries on and counts each request once",
    { timeout: 300_000 },
    async ([signal, sandbox], context) => {
      let isWaiting = false;
      const hang = { hang: true, before: () => (isWaiting = true) };
      const { project, model } = await setUp(subject, { sandbox }, () => (isWaiting ? [] : [hang]));
      if (sandbox) allowSandbox(context, project);
      const { child } = project.start(AFTER_REVIEW);
      await vi.waitUntil(() => isWaiting, { timeout: 200_000 });
      // Claude Code saves its session a moment after each answer.
      await sleep(1000);
      child.kill(signal);
      await once(child, "exit");
      await project.exits(0, ...AFTER_REVIEW);
      expectFairPair(project, model);
    },
  );
});

slowTest("in the sandbox, a trial's Claude Code can start a sub-agent, which is counted", async (context) => {
  const project = projectWith({ agents: { claude: claude.settings }, sandbox: true, steps: buildOnly() });
  const model = new Model(({ bySubagent }) =>
    bySubagent
      ? [writeFile("src/one.txt", "one\n"), { text: "Done." }]
      : [
          use("Agent", { description: "Help", prompt: "Write it", subagent_type: "general-purpose" }),
          report(),
        ],
  );
  Object.assign(allowSandbox(context, project).env, claudeEnvironment(await model.listen(), project.scratch));
  await project.exits(0, "experiment", "--vary", "build.effort=low,high");
  expect(trialsOf(project)).toMatchObject([{ passed: true }, { passed: true }]);
  expect(billed(partsOf(project))).toEqual(model.billed());
});

slowTest("in the sandbox, a trial's OpenCode has the user's login", async (context) => {
  const shell = `"${pinned("opencode")}" auth list`;
  const project = projectWith({ agents: { subject: opencode.settings }, sandbox: true, steps: buildOnly() });
  const model = await opencode.connect(allowSandbox(context, project), () => [WORK, { shell }, DONE]);
  writeAtHome(project, {
    ".local/share/opencode/auth.json": '{ "mine": { "type": "api", "key": "dummy" } }',
  });
  await project.exits(0, "experiment", "--vary", "build.memory=fresh,brief");
  expect(model.requests.at(-1).body).toContain("1 credential");
});

test("an ACP agent that can resume nothing and tells no usage gives no verdict", async () => {
  const project = projectWith({
    agents: { other: faultyAcp("no-usage") },
    steps: { plan: {}, ...buildOnly() },
  });
  const { stdout } = await project.exits(0, "experiment", "--vary", "build.memory=brief,resume");
  expect(stdout).toContain("Not tested");
  expect(trialsOf(project)).toMatchObject([
    { passed: true, untold: 1, fallbacks: [] },
    { passed: true, untold: 1, fallbacks: [{ asked: "resume", used: "brief" }] },
  ]);
});
