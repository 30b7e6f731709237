/** `lineage logs`: shows the prompts, output and checks of a task's visits. */
import { loadReadableOutput } from "../../../agents/readable.ts";
import type { Journey, Visit } from "../../../core/journey/state.ts";
import { treeOf } from "../../../core/tree.ts";
import { readJourneys } from "../../../project/journal/journeys.ts";
import { readShortIds } from "../../../project/journal/short-names.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { OutputTail } from "../output-tail.ts";
import { commandCaller, print, printJson } from "../terminal.ts";
import { type LogFlags, logPartsOf, shownVisitsOf, taskHeading, visitHeading } from "../views/logs.ts";
import { followLogs } from "./follow-logs.ts";

interface Flags extends LogFlags {
  follow?: boolean;
  json?: boolean;
}

export async function showLogs(task: string | undefined, flags: Flags): Promise<ExitCode> {
  const { records, journeys, id } = await readJourneys(commandCaller(), task, { orLatest: true });
  const journey = journeys.toSorted((a, b) => a.now.localeCompare(b.now)).at(-1);
  const followed = flags.follow ? await followLogs({ records, id, journey }, flags) : undefined;
  if (followed !== undefined) return followed;

  const visits = shownVisitsOf(journey, flags);
  const readable = await loadReadableOutput();
  const texts = journey ? visits.map((visit) => readVisitText(records, journey, visit, flags, readable)) : [];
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
    print(taskHeading(journey, await readShortIds(commandCaller(), [journey.task.id])));
    for (const [index, visit] of visits.entries()) print(`${visitHeading(visit)}\n${texts[index]}`);
  }
  return EXIT.ok;
}

function readVisitText(
  records: string,
  journey: Journey,
  visit: Visit,
  flags: LogFlags,
  readable: (output: string) => string,
): string {
  const parts = logPartsOf(records, journey, visit, flags).flatMap((part) => {
    const text =
      "text" in part ? part.text : new OutputTail(part.file, part.rewrite ? readable : undefined).read();
    return text ? [`── ${part.heading}\n${text}`] : [];
  });
  return [...parts, ...(visit.verdict ? [] : ["── result\nnot ended yet"])].join("\n");
}
