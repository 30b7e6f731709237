/** Judges the four exit checks on work done by hand, from facts about the user's own checkout. */
import { count, listed } from "../text.ts";
import type { FileChange } from "./changes.ts";
import { judgeFinished } from "./judge.ts";
import { type KeptEdits, keptEditProblems } from "./kept.ts";

export interface ExitResult {
  ok: boolean;
  /** Set when there was nothing to check it with. It then fails nothing, and shows nothing either. */
  skipped?: true;
  detail: string;
}

export interface ExitCheck {
  clean: boolean;
  checks: {
    tests: ExitResult;
    committed: ExitResult;
    finished: ExitResult;
    note: ExitResult;
    proof?: ExitResult;
  };
}

export interface ExitFacts {
  tests: ExitResult;
  uncommitted: readonly string[];
  /** The newest entry, if it is not committed. */
  unshared: { path: string; ignored: boolean } | undefined;
  /** The git operation that the checkout is in the middle of. */
  operation: string | undefined;
  changes: readonly FileChange[];
  exempt: readonly string[];
  kept: readonly KeptEdits[];
  /** How many entries the work log has. */
  entries: number;
  /** The newest entry that reports work, and the files that have changed since it was written. */
  noted: { path: string; changedSince: readonly string[] } | undefined;
}

const MAX_SHOWN = 8;
const WRITE_ONE = "Write one with `lineage handoff`";

const passes = (detail: string): ExitResult => ({ ok: true, detail });
const fails = (detail: string): ExitResult => ({ ok: false, detail });

export function judgeExit(facts: ExitFacts): ExitCheck {
  const checks = {
    tests: facts.tests,
    committed: judgeCommitted(facts),
    finished: judgeNothingHalfDone(facts),
    note: judgeNote(facts),
  };
  return { clean: Object.values(checks).every(({ ok }) => ok), checks };
}

/** An uncommitted entry does not fail this check, but is mentioned, since no other clone will see it. */
function judgeCommitted({ uncommitted, unshared }: ExitFacts): ExitResult {
  if (uncommitted.length > 0) return fails(`not committed: ${listed(uncommitted, MAX_SHOWN)}`);
  if (!unshared) return passes("all work is committed");
  const why = unshared.ignored ? "is ignored by git" : "is not committed";
  return passes(
    `all work is committed, but the entry ${unshared.path} ${why}, so other clones will not have it`,
  );
}

function judgeNothingHalfDone({ kept, operation, changes, exempt }: ExitFacts): ExitResult {
  const lost = kept.flatMap((each) => keptEditProblems(each));
  const halfDone = operation
    ? [`a git ${operation} is unfinished`]
    : judgeFinished(changes, exempt).map(({ text }) => text);
  const problems = [...lost, ...halfDone.slice(0, MAX_SHOWN)];
  return problems.length > 0
    ? fails(problems.join("\n"))
    : passes("no conflict marker, unfinished git operation, secret or huge file");
}

function judgeNote({ noted, entries }: ExitFacts): ExitResult {
  if (!noted)
    return fails(`the work log has no entry${entries > 0 ? " that reports work" : ""}. ${WRITE_ONE}`);
  const { path, changedSince } = noted;
  if (changedSince.length === 0) return passes(`${path} covers the work`);
  return fails(
    `${count(changedSince.length, "file")} changed since the newest entry (${listed(changedSince)}). ${WRITE_ONE}`,
  );
}
