/** `lineage advise`: says whether to resume a session or start a new one. */
import { quoted } from "../../../core/text.ts";
import { adviseOn } from "../../../cost/advice/advise.ts";
import { openAdviceContext } from "../../../cost/advice/context.ts";
import { readCorrections, saveCorrections } from "../../../cost/advice/corrections.ts";
import { adviceJson } from "../../library/advice.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { runInterruptibly } from "../interruptible.ts";
import { print, printJson, warn } from "../terminal.ts";
import { adviceText } from "../views/advice.ts";

export interface AdviceFlags {
  refuted?: string[];
  reversed?: string[];
  dryRun?: boolean;
  json?: boolean;
}

export function advise(session: string | undefined, flags: AdviceFlags): Promise<ExitCode> {
  return runInterruptibly(async (signal) => {
    const place = await openAdviceContext(process.cwd(), { notice: warn, signal });
    const { corrections, items } = await readCorrections(place, flags);
    const advice = await adviseOn(place, session, corrections);
    const saved = await saveCorrections(place, advice, items, flags);
    // What has just been saved need not be typed again.
    const repeatFlag = (flag: "refuted" | "reversed"): string[] =>
      (flags[flag] ?? []).flatMap((text) => (saved && text.trim() ? [] : [`--${flag}`, text]));
    const next = [
      "lineage",
      "continue",
      ...(session ? [session] : []),
      ...repeatFlag("refuted"),
      ...repeatFlag("reversed"),
    ];
    if (flags.json) printJson({ ...adviceJson(advice), saved });
    else print(`${adviceText(advice)}\n\nTo do that: ${next.map(quoted).join(" ")}`);
    return EXIT.ok;
  });
}
