import { expect, test, vi } from "vitest";
import { OPENCODE } from "../../src/agents/acp/opencode.ts";
import { opencode, projectOf } from "../support/agents.ts";
import { conformance } from "./suite.ts";

conformance(opencode, OPENCODE.profile);

test("a cold reviewer can read the work and nothing more, whatever the user's own rules allow", async () => {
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
});

test("an outage is waited out, although OpenCode does not pass on its status", async () => {
  const refuse = { status: 500, headers: { "retry-after-ms": "10" } };
  const { project } = await projectOf(opencode, {}, () => Array(20).fill({ refuse }));
  const { child, done, soFar } = project.start(["run"]);
  await vi.waitUntil(() => /waiting until|failed/.test(soFar.stderr), { timeout: 110_000 });
  child.kill("SIGINT");
  expect((await done).stderr).toContain("waiting until");
});
