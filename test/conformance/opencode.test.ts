import { expect, test, vi } from "vitest";
import { OPENCODE } from "../../src/agents/opencode/profile.ts";
import { buildOnly, opencode, projectOf } from "../support/agents.ts";
import { slowTest } from "../support/full.ts";
import { acpScript, turnOf } from "../support/turn.ts";
import { conformance } from "./suite.ts";

conformance(opencode, OPENCODE, { isSlow: true });

slowTest(
  "a cold reviewer can read the work and nothing more, whatever the user's own rules allow",
  async () => {
    const inherited = {
      permission: { "*": "allow" },
      agent: { build: { permission: { edit: "allow", bash: "allow" } } },
    };
    const files = { "progress.md": "AUTHOR-NOTE", "src/app.txt": "THE-WORK" };
    const settings = { env: { OPENCODE_CONFIG_CONTENT: JSON.stringify(inherited) } };
    const read = (filePath) => ({ call: { name: "read", input: { filePath } } });
    const { project, model } = await projectOf(
      opencode,
      { settings, files, steps: { review: {}, ok: { do: "approve" }, land: {} } },
      () => [
        read("progress.md"),
        read("src/app.txt"),
        { write: [`${project.root}/written`, "x"] },
        { shell: `> ${project.root}/redirected` },
        { report: {} },
      ],
    );
    await project.exits(3, "run");
    expect(model.requests.at(-1).body).toContain("THE-WORK");
    expect(model.requests.at(-1).body).not.toContain("AUTHOR-NOTE");
    expect(project.git("status", "--porcelain")).toBe("");
  },
);

slowTest("an outage is waited out, although OpenCode does not pass on its status", async () => {
  const refuse = { status: 500, headers: { "retry-after-ms": "10" } };
  const { project } = await projectOf(opencode, {}, () => Array(20).fill({ refuse }));
  const { child, done, soFar } = project.start(["run"]);
  await vi.waitUntil(() => /waiting until|failed/.test(soFar.stderr), { timeout: 110_000 });
  child.kill("SIGINT");
  expect((await done).stderr).toContain("waiting until");
});

slowTest("a cap in tokens stops a turn, although OpenCode tells none until its end", async () => {
  const { project, model } = await projectOf(opencode, { steps: buildOnly(), allow: ["sleep"] }, () => [
    ...Array(3).fill({ shell: "ls" }),
    ...Array(100).fill({ shell: "sleep 1" }),
  ]);
  const { stdout } = await project.exits(3, "run", "--budget-tokens", "10k");
  expect(stdout).toMatch(/spent \S+ tokens, and its budget is 10k/);
  expect(model.requests.length).toBeLessThan(100);
});

test.each([
  [true, 2500],
  [false, 0],
])(
  "with a cap in tokens (%s), another agent's contexts stand in for its tokens: %i",
  async (tokensCapped, input) => {
    const call = (toolCallId) => ({ sessionUpdate: "tool_call", toolCallId, status: "completed" });
    const context = (used) => ({ sessionUpdate: "usage_update", used, size: 9000 });
    const updates = [call("a"), context(900), context(1000), call("b"), context(1500)];
    const heard = [];
    const turn = await turnOf("acp", acpScript({ result: { stopReason: "end_turn" } }, updates), {
      tokensCapped,
      onResponse: (usage) => heard.push(usage),
    });
    expect([heard.at(-1), turn.usage]).toMatchObject(Array(2).fill({ input, usd: null }));
  },
);
