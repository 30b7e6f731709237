import { expect, test } from "vitest";
import { callTool } from "../support/mcp-client.ts";
import { plainRepository } from "./support.ts";

test("a misspelt field is refused by name, and no entry is written", async () => {
  const sandbox = plainRepository();
  const done = { outcome: "done", state: "Built." };
  expect(await callTool(sandbox, "handoff", { ...done, keeps: [{ what: "x" }] })).toMatch(
    /Unrecognized key.*keeps/,
  );
  expect(await callTool(sandbox, "handoff", { ...done, keep: [{ what: "x", path: "a" }] })).toMatch(
    /Unrecognized key.*path/,
  );
  expect(sandbox.has(".lineage")).toBe(false);
  expect(await callTool(sandbox, "handoff", done)).toContain("Wrote .lineage/log/");
});
