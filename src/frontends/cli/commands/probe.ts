/** `lineage probe`: tests a handoff on an agent that has seen nothing else. */
import { oneLine } from "../../../core/text.ts";
import { usageText } from "../../../core/usage.ts";
import { answerText } from "../../../handoff/core/probe.ts";
import {
  type ProbeReading,
  type ProbeRequest,
  type ProbeResult,
  probeHandoff,
} from "../../../handoff/probe.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { withCheckout } from "../interruptible.ts";
import { paint, print, printJson, printStderr, tickOrCross } from "../terminal.ts";

export function probe(
  task: string | undefined,
  { json, ...flags }: ProbeRequest & { json?: boolean },
): Promise<ExitCode> {
  return withCheckout(async (checkout) => {
    const result = await probeHandoff(
      checkout,
      { ...flags, task },
      {
        onStart: () => printStderr("Asking a cold reader what it would do."),
        onReading(reading) {
          if (!json) print(`${readingText(reading)}\n`);
        },
      },
    );
    if (json) printJson(result);
    else print(closingText(result));
    return result.passed ? EXIT.ok : EXIT.failed;
  });
}

function readingText({ control, answer, marks, problem }: ProbeReading): string {
  return [
    paint("bold", control ? "A reader with no handoff (control)" : "A reader with the handoff"),
    ...(answer ? [answerText(answer)] : []),
    ...marks.map(
      (mark) =>
        `${tickOrCross(mark.ok)} ${mark.text}\n  ${mark.answer ?? "unanswered"}${mark.why ? `: ${oneLine(mark.why)}` : ""}`,
    ),
    ...(problem ? [`${tickOrCross(false)} ${problem}`] : []),
  ].join("\n");
}

function closingText({ questions, readings, usage }: ProbeResult): string {
  const tally = (label: string, control: boolean): string[] => {
    const group = readings.filter((reading) => reading.control === control);
    const missed = group.filter(({ passed }) => !passed).length;
    return group.length > 0
      ? [`${label}, ${missed} of ${group.length} readers had a finding against them.`]
      : [];
  };
  const findings =
    questions.length > 0
      ? [...tally("With the handoff", false), ...tally("With none", true)]
      : [
          "Nothing was marked, so this is not a pass. The handoff gives no reason for stopping, and no keep or wait. Add --expect or --forbid.",
        ];
  const spent = usageText(usage);
  return [...findings, ...(spent ? [`Spent: ${spent}.`] : [])].join("\n");
}
