/** `lineage advise`: says whether to resume a session or start a new one. */
import { quoted } from "../../../core/text.ts";
import { adviseOn } from "../../../cost/advice/advise.ts";
import { openAdviceContext } from "../../../cost/advice/context.ts";
import { correctionsOf } from "../../../cost/core/advice/question.ts";
import { adviceJson } from "../../library/advice.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { runInterruptibly } from "../interruptible.ts";
import { print, printJson, warn } from "../terminal.ts";
import { adviceText } from "../views/advice.ts";

export interface AdviceFlags {
  refuted?: string[];
  reversed?: string[];
  json?: boolean;
}

export function advise(session: string | undefined, flags: AdviceFlags): Promise<ExitCode> {
  return runInterruptibly(async (signal) => {
    const place = await openAdviceContext(process.cwd(), { notice: warn, signal });
    const advice = await adviseOn(place, session, correctionsOf(flags));
    const repeatFlag = (flag: "refuted" | "reversed"): string[] =>
      (flags[flag] ?? []).flatMap((text) => [`--${flag}`, text]);
    const next = [
      "lineage",
      "continue",
      ...(session ? [session] : []),
      ...repeatFlag("refuted"),
      ...repeatFlag("reversed"),
    ];
    if (flags.json) printJson(adviceJson(advice));
    else print(`${adviceText(advice)}\n\nTo do that: ${next.map(quoted).join(" ")}`);
    return EXIT.ok;
  });
}
