/** What a journey has to say in its commit: the builder's account, the proof, and who built it. */
import { isLosingApproach, type Journey, reportsOf, sessionNamed, type Visit } from "../journey/state.ts";
import { withoutClaims } from "../log/claims.ts";
import type { Entry } from "../log/entry.ts";
import { findingLine, proofLine, provingTests } from "../proof/proof.ts";
import { type Report, UNREPORTED_STATE } from "../report.ts";
import { isBuild } from "../steps/kinds.ts";
import { hasSameText } from "../task.ts";
import { paragraphs, sentence } from "../text.ts";

/** The texts are as their authors gave them: not yet masked, harmless or wrapped. */
export interface Account {
  subject: string;
  body: string;
  proof: string;
  /** Each agent that built the work, with its model where that is known. */
  agents: string[];
  files: readonly string[];
}

/** For a commit that is made, or tried, before there is anything to tell. */
export const NO_ACCOUNT: Account = { subject: "", body: "", proof: "", agents: [], files: [] };

/** `test` is the project's test command. */
export function accountOf(journey: Journey, entry: Entry, test: string | null): Account {
  const built = journey.visits.filter((visit) => isBuild(visit.kind) && !isLosingApproach(journey, visit));
  // An account of no change, or of the task as it was once worded, is not of this commit.
  const isCurrent = ({ work, session }: Visit): boolean =>
    work?.files.length !== 0 &&
    hasSameText(sessionNamed(journey, session)?.task ?? journey.task, journey.task);
  const visits = built
    .filter(isCurrent)
    .map((visit) => reportsOf(visit).filter(({ outcome }) => outcome === "done"));
  const subject = visits.flat().findLast(({ change }) => change?.subject)?.change?.subject ?? "";
  const agents = built.flatMap(({ assignee, turns }) =>
    turns.flatMap((turn) => {
      const worker = sessionNamed(journey, turn.session)?.assignee ?? assignee;
      const model = turn.model ?? worker?.model;
      const worked = turn.requests > 0 || turn.end.kind === "reported";
      return worker && worked ? `${worker.agent}${model ? ` (${model})` : ""}` : [];
    }),
  );
  return {
    subject,
    body: withoutClaims(
      bodyOf(visits),
      entry.report.refuted.map(({ claim }) => claim),
    ),
    proof: proofText(entry, test),
    agents: [...new Set(agents)],
    files: entry.files,
  };
}

/**
 * The newest `change.body`, which tells of the whole change, and then each later visit's state, since a visit may have
 * replaced the work. A later state within a visit tells only of a repair.
 */
function bodyOf(visits: readonly Report[][]): string {
  return visits.reduce((earlier, reports) => {
    const state = reports.find((report) => report.state !== UNREPORTED_STATE)?.state ?? "";
    const whole = reports.findLast(({ change }) => change?.body)?.change?.body;
    return whole ?? paragraphs(earlier, !earlier.includes(state) && state);
  }, "");
}

function proofText({ proof, claims = [], checks }: Entry, test: string | null): string {
  const tested = checks.findLast(({ command }) => command === test);
  const known = tested?.knownFailures ? ", apart from known failures" : "";
  const shown = proof && proof.verdict !== "not-needed" ? proof : undefined;
  const names = shown ? provingTests(shown, (name) => `"${name}"`) : "";
  const sentences = [
    test !== null && `\`${test}\` passes${known}.`,
    shown &&
      sentence(proofLine(shown).replace(/^unknown/, "Proof unknown")).replace(/^./, (first) =>
        first.toUpperCase(),
      ),
    names && `Failing before: ${names}.`,
  ];
  const items = [
    ...(shown?.findings.filter(({ decision }) => decision).map(findingLine) ?? []),
    ...claims.flatMap(({ fact, check }) =>
      check.result === "passed" ? `${sentence(fact)} Shown by ${commandText(check.command)}.` : [],
    ),
  ];
  return paragraphs(sentences.filter(Boolean).join(" "), items.map((item) => `- ${item}`).join("\n"));
}

/** A commit's body is wrapped, after which a longer command could not be pasted. The entry has it whole. */
const MAX_COMMAND = 60;

function commandText(command: string): string {
  return command.length > MAX_COMMAND || command.includes("\n")
    ? "a command in the work log"
    : `\`${command}\``;
}
