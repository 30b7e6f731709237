/** Advice on one session, for `advise` and `continue`. */

import { PROFILES } from "../../../agents/registry.ts";
import { formatSeconds, formatTokens, oneLine } from "../../../core/text.ts";
import type { Advice } from "../../../cost/advice/advise.ts";
import { goalOfSession } from "../../../cost/core/advice/brief.ts";
import { paint, wrapped } from "../terminal.ts";

/** `fork` and `agent` are the flags of `continue`. */
export function adviceText(
  { use, reasons, transcript, figures, sources }: Advice,
  { fork, agent }: { fork?: boolean; agent?: string } = {},
  stream = process.stdout as NodeJS.WriteStream,
): string {
  const goal = goalOfSession(sources);
  const facts = [
    `idle for ${formatSeconds(figures.idleSeconds)}`,
    ...(figures.contextTokens > 0 ? [`${formatTokens(figures.contextTokens)} tokens of context`] : []),
    `its cache lasts ${formatSeconds(figures.cacheTtlSeconds)}`,
  ];
  return [
    `${PROFILES.get(transcript.agent)?.title} session ${oneLine(transcript.session, 60)}`,
    ...(goal ? [`  "${oneLine(goal, 74)}"`] : []),
    paint("dim", `  ${facts.join(", ")}`, stream),
    "",
    use === "resume"
      ? paint("green", fork ? "Fork it, and leave it as it is." : "Resume it.", stream)
      : paint("yellow", `Start anew${agent ? ` in ${agent}` : ""}, from a brief.`, stream),
    ...reasons.map(({ text }) => wrapped(text, "    ").replace("    ", "  - ")),
  ].join("\n");
}
