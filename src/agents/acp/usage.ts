/** A turn's figures from what ACP itself gives. */
import { z } from "zod";
import { NO_USAGE, totalTokens, type Usage } from "../../core/usage.ts";
import type { TurnRequest } from "../agent.ts";
import { type TurnFigures, usageWithCost } from "../requests.ts";
import type { AcpStream } from "./stream.ts";

const count = z.number().nonnegative().catch(0);

/** Agents disagree on whether input includes cached tokens. Their total settles it. */
const usageSchema = z
  .object({
    totalTokens: count,
    inputTokens: count,
    outputTokens: count,
    thoughtTokens: count,
    cachedReadTokens: count,
    cachedWriteTokens: count,
  })
  .transform((given): Usage => {
    const { inputTokens, outputTokens, thoughtTokens, cachedReadTokens, cachedWriteTokens } = given;
    const cached = cachedReadTokens + cachedWriteTokens;
    // Cached tokens are outside `inputTokens` if they could not fit in it, or the total has room for them.
    const beyond = given.totalTokens - inputTokens - outputTokens;
    const cachedApart = cached > inputTokens || (beyond >= cached && beyond !== thoughtTokens);
    return {
      input: inputTokens - (cachedApart ? 0 : cached),
      cache_write: cachedWriteTokens,
      cache_read: cachedReadTokens,
      output: outputTokens + thoughtTokens,
      usd: null,
    };
  })
  .catch(NO_USAGE);

/**
 * `given` is the `usage` of the answer to the prompt. The cost in an update is cumulative, across turns and
 * into a fork.
 */
export function streamFigures(
  stream: AcpStream,
  given: unknown,
  {
    runningTotal,
    model,
    prices,
    tokensCapped,
  }: Pick<TurnRequest, "runningTotal" | "model" | "prices" | "tokensCapped">,
): TurnFigures {
  const spent = (stream.usd ?? 0) - (runningTotal?.usd ?? 0);
  const usage = { ...usageSchema.parse(given), usd: spent > 0 ? spent : null };
  // The estimate cannot tell cached tokens from others, so it is never priced.
  const estimated = tokensCapped ? { ...usage, input: stream.tokens } : usage;
  return {
    usage: totalTokens(usage) > 0 ? usageWithCost({ model, usage }, prices) : estimated,
    requests: stream.requests,
    model,
    contextTokens: stream.context?.used,
  };
}
