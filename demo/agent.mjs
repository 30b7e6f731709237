// The demo's scripted agent. It follows the `command` contract, and calls no model.
import { readFileSync, writeFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { featuresFor } from "./features.mjs";

const { LINEAGE_TASK, LINEAGE_STEP, LINEAGE_START, LINEAGE_REPORT } = process.env;

// The script learns a person's answer as a model does, from its prompt.
const prompt = await text(process.stdin);
const answers = /^## From the task's owner$(.*?)(?=^## |$(?!\n))/ms.exec(prompt)?.[1] ?? "";
const feature = featuresFor(answers.match(/\w[\w.-]*\.json\b/g)?.at(-1))[LINEAGE_TASK];
const sourceFile = `src/${feature?.file}.js`;

function build() {
  if (feature.question)
    return { outcome: "blocked", state: "Nothing is changed yet.", why_stopped: feature.question };
  const spoil = (code, flaw) => (flaw && LINEAGE_START === "new" ? code.replace(...flaw) : code);
  console.log(`(scripted) writing ${sourceFile} and its tests`);
  writeFileSync(sourceFile, spoil(feature.source, feature.flaw));
  writeFileSync(`test/${feature.file}.test.js`, spoil(feature.test, feature.testFlaw));
  // Like many a real agent, it says "done" without having run the tests.
  return { outcome: "done", state: feature.state };
}

function review() {
  console.log(`(scripted) reading ${sourceFile}`);
  if (!feature.finding || readFileSync(sourceFile, "utf8") === feature.source)
    return { outcome: "done", state: "The change does the task." };
  return {
    outcome: "done",
    state: "Half of the task is missing.",
    findings: [{ severity: "major", file: sourceFile, line: 2, text: feature.finding }],
  };
}

const unknown = {
  outcome: "blocked",
  state: "Nothing was done.",
  why_stopped: "This script knows only the demo's five tasks. Other tasks need a real agent.",
};
const work = LINEAGE_STEP === "review" ? review : build;
const report = feature ? { ...work(), files_read: [sourceFile] } : unknown;
writeFileSync(LINEAGE_REPORT, JSON.stringify(report));
