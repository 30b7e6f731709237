// The demo's scripted agent. It follows the `command` contract, and calls no model.
import { readFileSync, writeFileSync } from "node:fs";
import { features } from "./features.mjs";

const { LINEAGE_TASK, LINEAGE_STEP, LINEAGE_START, LINEAGE_REPORT } = process.env;
const feature = features[LINEAGE_TASK];
const sourceFile = `src/${feature?.file}.js`;

function build() {
  const first = LINEAGE_START === "new";
  const fix = first ? undefined : feature.fix;
  console.log(`(scripted) writing ${sourceFile} and its test`);
  writeFileSync(
    sourceFile,
    first && feature.flaw ? feature.source.replaceAll(...feature.flaw) : feature.source,
  );
  writeFileSync(`test/${feature.file}.test.js`, feature.test + (fix?.test ?? ""));
  // Like many a real agent, it says "done" without having run the tests.
  return { outcome: "done", state: fix?.state ?? feature.state, decisions: feature.decisions };
}

function review() {
  console.log(`(scripted) reading ${sourceFile}`);
  if (readFileSync(sourceFile, "utf8") === feature.source)
    return { outcome: "done", state: "It does the task." };
  const text = "Letter case is not ignored, and no test covers it.";
  return {
    outcome: "done",
    state: "One step is missing.",
    findings: [{ severity: "major", file: sourceFile, line: 2, text }],
  };
}

const unknown = {
  outcome: "blocked",
  state: "Nothing was done.",
  why_stopped: "This script knows only the demo's five features.",
};
writeFileSync(
  LINEAGE_REPORT,
  JSON.stringify(!feature ? unknown : LINEAGE_STEP === "review" ? review() : build()),
);
