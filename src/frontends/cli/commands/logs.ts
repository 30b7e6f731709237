/** `lineage logs`: shows the prompts, output and checks of a task's visits. */
import { statSync } from "node:fs";
import { loadReadableOutput } from "../../../agents/readable.ts";
import { describeCheck } from "../../../core/check.ts";
import type { Journey, TakenTurn, Visit } from "../../../core/journey/state.ts";
import { describeMemory } from "../../../core/memory/memory.ts";
import { describeFinding } from "../../../core/report.ts";
import { isAgentKind } from "../../../core/steps/kinds.ts";
import { treeOf } from "../../../core/tree.ts";
import { visitLabelOf } from "../../../core/tree-chart.ts";
import { readJourneys } from "../../../project/journal/journeys.ts";
import { type OutputKind, outputFile, remoteOutputHint } from "../../../runner/context.ts";
import { readChunk } from "../../../system/lines.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { commandCaller, paint, print, printJson } from "../terminal.ts";

interface Flags {
  step?: string;
  prompts?: boolean;
  raw?: boolean;
  json?: boolean;
}

/** The most bytes of one file that are shown. */
const MAX_SHOWN = 1_000_000;

export async function showLogs(task: string | undefined, flags: Flags): Promise<ExitCode> {
  const { records, journeys } = await readJourneys(commandCaller(), task, { orLatest: true });
  const journey = journeys.toSorted((a, b) => a.now.localeCompare(b.now)).at(-1);
  const visits = journey?.visits.filter(({ step }) => (flags.step ?? step) === step) ?? [];
  const readableOutput = await loadReadableOutput();
  const texts = visits.map((visit) =>
    journey ? readVisitText(records, journey, visit, flags, readableOutput) : "",
  );

  if (flags.json) {
    const described = journey ? treeOf(journey) : [];
    printJson({
      visits: visits.map((visit, index) => ({ ...described[visit.number - 1], output: texts[index] })),
    });
  } else if (!journey || visits.length === 0) {
    print(
      `No agent has run${task === undefined && flags.step === undefined ? "" : " for that"} in this clone. \`lineage run\` starts one.`,
    );
  } else {
    print(`${paint("bold", journey.task.title)} ${paint("dim", journey.task.id)}`);
    for (const [index, visit] of visits.entries()) {
      print(
        `\n${paint("bold", `━━ ${visit.number}. ${visitLabelOf(visit)}`)}${visit.memory ? ` (${describeMemory(visit.memory)})` : ""}\n${texts[index]}`,
      );
    }
  }
  return EXIT.ok;
}

function readTail(path: string): string {
  const skipped = Math.max(0, (statSync(path, { throwIfNoEntry: false })?.size ?? 0) - MAX_SHOWN);
  const content = readChunk(path, skipped, MAX_SHOWN).toString().trimEnd();
  // Drop the first, partial word: it could be the end of a secret, which masking would not recognise.
  return skipped > 0
    ? `[Only the end is shown. All of it is in ${path}]\n${content.replace(/^\S{1,200}/, "")}`
    : content;
}

function readVisitText(
  records: string,
  journey: Journey,
  visit: Visit,
  { prompts, raw }: Flags,
  readableOutput: (output: string) => string,
): string {
  const parts: string[] = [];
  const add = (heading: string, text: string): void => {
    if (text) parts.push(`── ${heading}\n${text}`);
  };
  // The turn that is under way has output, and no record yet.
  const begun = visit.turns.length + (visit.due?.kind === "turn" && visit.turnBegun ? 1 : 0);
  for (let number = 1; number <= begun; number++) {
    const turn = visit.turns[number - 1];
    const shown = (kind: OutputKind, readable = (text: string) => text): string =>
      remoteOutputHint(journey, visit, number, kind) ??
      readable(readTail(outputFile(records, journey, visit.number, number, kind)));
    if (prompts) add(`turn ${number}: prompt`, shown("prompt.md"));
    add(`turn ${number}: output`, shown("log", raw ? undefined : readableOutput));
    if (turn) add(`turn ${number}: report`, reportText(turn));
  }
  add(
    "gate",
    visit.gates
      .flatMap(({ problems }) =>
        problems.map(({ text, output }) => [text, output].filter(Boolean).join("\n")),
      )
      .join("\n"),
  );
  if (raw) add("commands", readTail(outputFile(records, journey, visit.number, "commands")));
  add(
    "checks",
    visit.checks
      .map((check) =>
        [describeCheck(check), !isAgentKind(visit.kind) && check.output].filter(Boolean).join("\n"),
      )
      .join("\n"),
  );
  add(
    "landing",
    visit.landings
      .map((each) => (each.kind === "red" ? `${each.cause}\n${each.output}` : each.kind))
      .join("\n"),
  );
  add(
    "result",
    visit.verdict ? (visit.verdict.kind === "passed" ? "passed" : visit.verdict.reason) : "not ended yet",
  );
  return parts.join("\n");
}

function reportText({ end }: TakenTurn): string {
  if (end.kind !== "reported") return `none (${end.kind})`;
  const { outcome, state, why_stopped: why, findings } = end.report;
  return [`${outcome}: ${state}`, why && `Why it stopped: ${why}`, ...findings.map(describeFinding)]
    .filter(Boolean)
    .join("\n");
}
