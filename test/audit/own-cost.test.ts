// A model that is newer than the price table, and Claude Code's own figure for it.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { buildOnly } from "../support/agents.ts";
import { claudeProject } from "../support/claude.ts";
import { report, writeFile } from "../support/model.ts";
import { Sandbox } from "../support/project.ts";
import { answer, SONNET } from "./support.ts";

test("the audit of the real program's default model gives the cost that the program gave", async () => {
  const { project } = await claudeProject({ config: { steps: buildOnly() } }, () => [
    writeFile("src/one.txt", "one"),
    report(),
  ]);
  await project.exits(0, "run");
  const [{ usage }, audit] = [await project.json("status"), await project.json("audit", "--all")];
  expect(usage.usd).toBeGreaterThan(0);
  expect(audit.usage.usd).toBeCloseTo(usage.usd, 6);
  expect(audit.unpriced_models).toEqual([]);
});

const NEW = "claude-unlisted-1";
const said = (id, more = {}) => answer(id, { model: NEW, ...more });
const costs = (outputTokens, costUSD, { model = NEW, ...more } = {}) => ({
  type: "cost-state",
  sessionId: "s1",
  modelUsage: { [model]: { outputTokens, costUSD } },
  ...more,
});
const inFork = { sessionId: "s2" };

test.each([
  ["the last figure counts", { s1: [said("a"), costs(100, 1), said("b"), costs(200, 3)] }, 3, 3],
  ["a long context's model is the same", { s1: [said("a"), costs(100, 1, { model: `${NEW}[1m]` })] }, 1, 1],
  [
    "a sub-agent is covered",
    { s1: [said("a", { at: 9 }), costs(200, 2)], "s1/subagents/x": [said("b", { isSidechain: true })] },
    2,
    2,
  ],
  [
    "a fork is not charged for its parent",
    {
      s1: [said("a"), costs(100, 1)],
      s2: [said("a", { ...inFork, requestSessionId: "s1" }), said("b", inFork), costs(200, 2, inFork)],
    },
    2,
    2,
  ],
  ["what came after it stays unpriced", { s1: [said("a"), costs(100, 1), said("b", { at: 9 })] }, null, 1],
  ["a guess is not used", { s1: [said("a"), costs(100, 1, { hasUnknownModelCost: true })] }, null, 0],
  ["a damaged one is not used", { s1: [said("a"), costs("many", 1)] }, null, 0],
  ["a price outranks it", { s1: [answer("a"), costs(100, 1, { model: SONNET })] }, 0.0015, 0.0015],
])("%s", async (_, files, usd, priced_usd) => {
  const folder = new Sandbox();
  for (const [name, records] of Object.entries<object[]>(files)) {
    const path = join(folder.root, `${name}.jsonl`);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, records.map((record) => `${JSON.stringify(record)}\n`).join(""));
  }
  expect(await folder.json("audit", ".")).toMatchObject({ usage: { usd }, priced_usd });
});

test("the audit says whose figure it is, and invents no split of it", async () => {
  const folder = new Sandbox();
  folder.write({
    "s1.jsonl": [said("a"), costs(100, 1)].map((each) => `${JSON.stringify(each)}\n`).join(""),
  });
  expect(await folder.json("audit", ".")).toMatchObject({
    agent_priced_models: [NEW],
    parts: { output: { usd: null } },
  });
  expect((await folder.exits(0, "audit", ".")).stdout).toMatch(/\$1\.00.*Claude\s+Code's\s+own\s+figure/s);
});
