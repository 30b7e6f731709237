/** Words the advice as a warning, for a user who is about to go on with a stale or dear session. */
import { isWarm } from "../../core/memory/choose.ts";
import { formatSeconds, formatTokens, formatUsd, quoted, sentence } from "../../core/text.ts";
import { type AgentTranscript, ownRequests } from "../../core/transcript/transcript.ts";
import { deservesWarning } from "../../handoff/core/when-to-warn.ts";
import type { HookEvent } from "../../handoff/hooks/event.ts";
import { findInvocation } from "../../handoff/install/invocation.ts";
import { InputError } from "../../system/input-error.ts";
import { loadPrices } from "../audit/pricing.ts";
import { chargesOf, writeRate } from "../core/audit/charges.ts";
import { adviseOn } from "./advise.ts";
import { type AdviceContext, openAdviceContext } from "./context.ts";

/** Null for a session that is warm or cheap, and for one on which there is no advice. */
export async function findResumeWarning(
  { directory, resumed }: HookEvent,
  path: string,
  signal: AbortSignal,
): Promise<{ text: string; contextTokens: number } | null> {
  const context = await openAdviceContext(directory, { signal, notice() {} });
  const advice = await adviseOn(context, path, { refuted: [], reversed: [] }).catch((error: unknown) => {
    if (error instanceof InputError) return null;
    throw error;
  });
  if (!advice) return null;
  const { transcript, figures, reasons } = advice;
  const { contextTokens, idleSeconds } = figures;
  if (!deservesWarning(advice, !resumed.cacheExpired && isWarm(figures), contextTokens)) return null;

  const usd = resumed.cacheWriteUsd ?? (await priceOfRewrite(context, transcript, contextTokens));
  const price = usd === null ? "" : `, for about ${formatUsd(usd)}`;
  const text = [
    `Lineage: this session has been idle for ${formatSeconds(idleSeconds)}, so its next request sends ${formatTokens(contextTokens)} tokens again${price}.`,
    sentence(`A new session from a brief is advised: ${reasons.map((reason) => reason.text).join("; ")}`),
    "To start one, quit and type:",
    `${findInvocation(context.root).typed} continue ${quoted(transcript.session)} --brief`,
  ].join("\n");
  return { text, contextTokens };
}

/** Null when the model has no known price. */
async function priceOfRewrite(
  { config }: AdviceContext,
  transcript: AgentTranscript,
  tokens: number,
): Promise<number | null> {
  const thread = { subagent: false, continuous: true, requests: ownRequests(transcript) };
  const charges = chargesOf(thread, transcript.agent, await loadPrices([transcript], config.prices));
  const last = charges.findLast(({ request }) => request.cache_write > 0) ?? charges.at(-1);
  return last?.priced ? (tokens * writeRate(last)) / 1e6 : null;
}
