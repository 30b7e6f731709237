import { quoted } from "../../../core/text.ts";
import { adviseOn } from "../../../cost/advice/advise.ts";
import { openPlace } from "../../../cost/advice/place.ts";
import { correctionsOf } from "../../../cost/core/advice/question.ts";
import { adviceJson } from "../../library/advice.ts";
import { untilStopped } from "../by-hand.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { print, printJson, warn } from "../terminal.ts";
import { adviceText } from "../views/advice.ts";

export interface AdviceFlags {
  refuted?: string[];
  reversed?: string[];
  json?: boolean;
}

export function advise(session: string | undefined, flags: AdviceFlags): Promise<ExitCode> {
  return untilStopped(async (signal) => {
    const place = await openPlace(process.cwd(), { notice: warn, signal });
    const advice = await adviseOn(place, session, correctionsOf(flags));
    const again = (flag: "refuted" | "reversed"): string[] =>
      (flags[flag] ?? []).flatMap((text) => [`--${flag}`, text]);
    const next = [
      "lineage",
      "continue",
      ...(session ? [session] : []),
      ...again("refuted"),
      ...again("reversed"),
    ];
    if (flags.json) printJson(adviceJson(advice));
    else print(`${adviceText(advice)}\n\nTo do that: ${next.map(quoted).join(" ")}`);
    return EXIT.ok;
  });
}
