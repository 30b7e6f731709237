/** What `logs` shows of a visit, in parts. It says where a stored output is, and reads none. */
import { describeCheck } from "../../../core/check.ts";
import type { Journey, TakenTurn, Visit } from "../../../core/journey/state.ts";
import { describeMemory } from "../../../core/memory/memory.ts";
import { proofLine } from "../../../core/proof/proof.ts";
import { describeFinding } from "../../../core/report.ts";
import { isAgentKind } from "../../../core/steps/kinds.ts";
import { visitLabelOf } from "../../../core/tree-chart.ts";
import { type OutputKind, outputFile, remoteOutputHint } from "../../../runner/context.ts";
import { paint } from "../terminal.ts";

export interface LogFlags {
  step?: string;
  prompts?: boolean;
  raw?: boolean;
}

export interface StoredOutput {
  file: string;
  /** Whether it is in an agent's own format, and is to be made readable. */
  rewrite: boolean;
  /** Whether more may yet be written to it. */
  growing: boolean;
}

/** As a visit goes on, a part's text only grows. */
export type LogPart = { heading: string } & ({ text: string } | StoredOutput);

export function shownVisitsOf(journey: Journey | undefined, flags: LogFlags): Visit[] {
  return journey?.visits.filter(({ step }) => (flags.step ?? step) === step) ?? [];
}

export function taskHeading({ task }: Journey, shortId: (id: string) => string): string {
  return `${paint("bold", task.title)} ${paint("dim", `[${shortId(task.id)}]`)}`;
}

export function visitHeading(visit: Visit): string {
  return `\n${paint("bold", `━━ ${visit.number}. ${visitLabelOf(visit)}`)}${visit.memory ? ` (${describeMemory(visit.memory)})` : ""}`;
}

export function logPartsOf(records: string, journey: Journey, visit: Visit, flags: LogFlags): LogPart[] {
  const { gates, checks, landings, verdict } = visit;
  // The turn that is under way has output, and no record yet.
  const begun = visit.turns.length + (visit.due?.kind === "turn" && visit.turnBegun ? 1 : 0);
  const lines = (heading: string, all: (string | false | undefined)[]): LogPart => ({
    heading,
    text: all.filter(Boolean).join("\n"),
  });
  const gatePart = (heading: string, turn: number): LogPart =>
    lines(
      heading,
      gates
        .filter(({ afterTurn = 0 }) => afterTurn === turn)
        .flatMap(({ problems, proof }) => [
          ...problems.flatMap(({ text, output }) => [text, output]),
          proof ? proofLine(proof) : undefined,
        ]),
    );
  const turnParts = (number: number): LogPart[] => {
    const turn = visit.turns[number - 1];
    const stored = (name: string, kind: OutputKind): LogPart => {
      const heading = `turn ${number}: ${name}`;
      const text = remoteOutputHint(journey, visit, number, kind);
      if (text) return { heading, text };
      const file = outputFile(records, journey, visit.number, number, kind);
      return { heading, file, rewrite: kind === "log" && !flags.raw, growing: kind === "log" && !turn };
    };
    return [
      ...(flags.prompts ? [stored("prompt", "prompt.md")] : []),
      stored("output", "log"),
      { heading: `turn ${number}: report`, text: turn ? reportText(turn) : "" },
      gatePart(`turn ${number}: gate`, number),
    ];
  };
  const commands = outputFile(records, journey, visit.number, "commands");
  return [
    gatePart("gate", 0),
    ...Array.from({ length: begun }, (_, index) => turnParts(index + 1)).flat(),
    ...(flags.raw ? [{ heading: "commands", file: commands, rewrite: false, growing: !verdict }] : []),
    lines(
      "checks",
      checks.flatMap((check) => [describeCheck(check), !isAgentKind(visit.kind) && check.output]),
    ),
    lines(
      "landing",
      landings.map((each) =>
        each.kind === "red"
          ? `${each.cause}\n${each.output}`
          : "commit" in each
            ? `${each.kind} as ${each.commit.slice(0, 7)}`
            : each.kind,
      ),
    ),
    lines("result", [verdict ? (verdict.kind === "passed" ? "passed" : verdict.reason) : ""]),
  ];
}

function reportText({ end }: TakenTurn): string {
  if (end.kind !== "reported") return `none (${end.kind})`;
  const { outcome, state, why_stopped: why, findings } = end.report;
  return [`${outcome}: ${state}`, why && `Why it stopped: ${why}`, ...findings.map(describeFinding)]
    .filter(Boolean)
    .join("\n");
}
