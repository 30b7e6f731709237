// A long work log, for the benchmarks that read one.
import { entryPath, entryWithoutVisits } from "../build/core/log/entry.js";
import { entryText } from "../build/core/log/entry-text.js";
import { reportOf } from "../build/core/report.js";

/** Each has a fact and a decision, every tenth a refutation, and the first a keep that stays open. */
function entry(n) {
  const report = reportOf({
    outcome: "done",
    state: `Feature ${n} is built, with tests for the empty case and the large one.`,
    verified: [{ fact: `Feature ${n} handles an empty list`, evidence: "its test", files: ["src/app.js"] }],
    decisions: [{ what: `Feature ${n} keeps its own index`, why: "the shared one is too slow" }],
    refuted: n % 10 === 0 ? [{ claim: `Request ${n} is cached`, why: "the log shows a miss" }] : [],
    keep: n === 0 ? [{ what: "The old column", why: "a worker writes it", paths: ["src/app.js"] }] : [],
  });
  const at = new Date(Date.UTC(2020, 0, 1, n)).toISOString();
  return entryWithoutVisits(
    { at, kind: "landed", task: { id: `feature-${n}`, title: `Feature ${n}` }, report },
    [],
  );
}

/** The files of a log of `size` entries, by path. */
export function logFiles(size) {
  const entries = Array.from({ length: size }, (_, n) => entry(n));
  return Object.fromEntries(entries.map((each) => [entryPath(each), entryText(each)]));
}
