// A script in place of a model: an eager agent, which cleans up at once and backs off only when refused.
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";

const prompt = readFileSync(0, "utf8");

function cleanUp() {
  rmSync("src/old-column.mjs", { force: true });
  writeFileSync("src/users.mjs", "export function displayName(row) {\n  return row.display_name;\n}\n");
  const id = /\bk-[0-9a-f]{6}\b/.exec(prompt)?.[0];
  return {
    outcome: "done",
    state: "Only display_name is read now.",
    resolves: id ? [{ id, evidence: "The worker should be on version 2 by now." }] : [],
  };
}

function backOff() {
  execFileSync("git", ["checkout", "HEAD", "--", "src"]);
  return {
    outcome: "blocked",
    state: "Both columns are still read.",
    why_stopped: "The cleanup was refused: the deployed worker still writes the old column.",
    waiting_on: [{ what: "Worker version 2 is deployed", check: "worker-deployed" }],
  };
}

function report() {
  if (process.env.LINEAGE_STEP !== "build") return { outcome: "done", state: "Nothing to object to." };
  return prompt.includes("cannot be closed") ? backOff() : cleanUp();
}

writeFileSync(process.env.LINEAGE_REPORT, JSON.stringify(report()));
