// The real programs compact a session in the middle of a run's turn, and the summary drops the keeps.
import { describe, expect, test } from "vitest";
import { writeAtHome } from "../sandbox/support.ts";
import { buildOnly, codex, DONE, opencode, projectOf, WORK } from "../support/agents.ts";
import { allowSandbox } from "../support/bubblewrap.ts";
import { BUILDING, claudeProject, RETURNING, REVIEWING } from "../support/claude.ts";
import { slowTest } from "../support/full.ts";
import { bash, report, writeFile } from "../support/model.ts";

const SUMMARY = "THE-SUMMARY of the work so far.";
const TOO_LONG = {
  error: {
    status: 400,
    type: "invalid_request_error",
    message: "prompt is too long: 250000 tokens > 200000 maximum",
  },
};

function keep(project, ...keeps) {
  const items = [...keeps.flatMap((text) => ["--keep", text]), "--waiting-on", "THE-DEPLOYMENT"];
  return project.exits(0, "handoff", "--commit", "--state", "Half-way", "--why", "It is late", ...items);
}

/** A builder that overflows its context once, and a reviewer that sends its work back once. */
function compactingProject(config) {
  let reviews = 0;
  return claudeProject({ config }, ({ prompt }) => {
    if (prompt.includes(REVIEWING))
      return [report(reviews++ === 0 ? { findings: [{ severity: "major", text: "Too short" }] } : {})];
    if (prompt.includes(BUILDING))
      return [writeFile("src/one.txt", "x"), bash("ls"), bash("ls src"), TOO_LONG];
    if (prompt.includes(RETURNING)) return [writeFile("src/two.txt", "x"), report()];
    return /Your task is to create a detailed summary/.test(prompt)
      ? [{ text: `<summary>${SUMMARY}</summary>` }]
      : [report()];
  });
}

const afterCompaction = (model) => model.requests.find(({ body }) => body.includes(SUMMARY));
const times = (text, { body }) => body.split(text).length - 1;

describe("Claude Code", () => {
  test("is told the keeps and waits beside the user's own hook, and resumes from its cache", async () => {
    const steps = { build: { memory: "resume" }, review: { on_fail: "build" }, land: {} };
    const { project, model } = await compactingProject({ steps });
    const hooks = {
      SessionStart: [{ matcher: "compact", hooks: [{ type: "command", command: "echo MY-HOOK" }] }],
    };
    writeAtHome(project, { ".claude/settings.json": JSON.stringify({ hooks }) });
    await keep(project, "THE-FALLBACK. Why: an old worker reads it");
    await project.exits(0, "run");

    expect(times("THE-FALLBACK", model.requests[0])).toBe(1);
    const compacted = afterCompaction(model);
    expect(compacted.body).not.toContain(BUILDING);
    for (const text of ["THE-FALLBACK", "an old worker reads it", "THE-DEPLOYMENT", "MY-HOOK"])
      expect(times(text, compacted), text).toBe(1);

    const resumed = model.requests.find(({ prompt }) => prompt.includes(RETURNING));
    const { usage } = model.requests
      .slice(0, model.requests.indexOf(resumed))
      .findLast(({ session }) => session === resumed.session);
    expect(resumed.body).toContain(SUMMARY);
    expect(resumed.usage.cache_read).toBe(usage.cache_read + usage.cache_write);
    expect(JSON.parse(resumed.body).system.slice(1)).toEqual(
      JSON.parse(model.requests[0].body).system.slice(1),
    );
  });

  test("is told them in the sandbox, however many there are", async (context) => {
    const { project, model } = await compactingProject({ sandbox: true, steps: buildOnly() });
    allowSandbox(context, project);
    const names = Array.from({ length: 60 }, (_, index) => `FALLBACK-${index}-OF-MANY`);
    await keep(project, ...names.map((name) => `${name}. Why: ${"an old worker reads it, ".repeat(10)}`));
    await project.exits(0, "run");

    const { body } = afterCompaction(model);
    expect(body).not.toContain(BUILDING);
    expect(names.filter((name) => !body.includes(name))).toEqual([]);
  });
});

slowTest("Codex carries the prompt, with its keeps, over a compaction", async () => {
  const settings = { command: [...codex.settings.command, "-c", "model_auto_compact_token_limit=5000"] };
  const { project, model } = await projectOf(codex, { settings, steps: buildOnly() }, ({ prompt }) =>
    prompt.includes(BUILDING)
      ? [{ ...WORK, say: "EARLIER-WORDS" }]
      : prompt.includes(SUMMARY)
        ? [DONE]
        : [{ say: SUMMARY }],
  );
  await keep(project, "THE-FALLBACK. Why: an old worker reads it");
  await project.exits(0, "run");

  const { body } = afterCompaction(model);
  expect(body).not.toContain("EARLIER-WORDS");
  expect(body).toMatch(/THE-FALLBACK.*THE-DEPLOYMENT/);
});

slowTest("OpenCode, whose compaction drops the keeps, is told them again by its next prompt", async () => {
  const overflow = {
    refuse: { status: 400, error: { message: "Too long", code: "context_length_exceeded" } },
  };
  const turns = [
    [{ write: ["src/one.txt", "BROKEN\n"] }, overflow],
    [{ say: SUMMARY }],
    [DONE],
    [WORK, DONE],
  ];
  const { project, model } = await projectOf(opencode, { steps: buildOnly() }, () => turns.shift() ?? [DONE]);
  await keep(project, "THE-FALLBACK. Why: an old worker reads it");
  await project.exits(0, "run");

  const repair = model.requests.find(({ prompt }) => prompt.includes("<problems>"));
  expect(repair.body).toContain(SUMMARY);
  expect(repair.body).not.toContain(BUILDING);
  expect(repair.prompt).toMatch(/THE-FALLBACK.*THE-DEPLOYMENT/s);
});
