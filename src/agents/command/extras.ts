/** What a `command` agent may write beside its report, or instead of one. */
import { z } from "zod";
import { oneLine } from "../../core/text.ts";
import type { TurnEnd } from "../../core/turn.ts";
import { NO_USAGE, totalTokens, type Usage } from "../../core/usage.ts";
import type { TurnRequest } from "../agent.ts";
import { limitedEnd } from "../refusals.ts";
import { usageWithCost } from "../requests.ts";

const tokens = z.number().nonnegative().catch(0);
const why = z
  .union([z.string().min(1), z.literal(true).transform(() => "It gave no reason")])
  .optional()
  .catch(undefined);

/** A malformed field is dropped, and the report stays valid. */
const schema = z
  .object({
    usage: z
      .object({
        input: tokens,
        cache_write: tokens,
        cache_read: tokens,
        output: tokens,
        usd: z.number().nonnegative().nullable().catch(null),
      })
      .catch(NO_USAGE),
    context_tokens: z.number().positive().optional().catch(undefined),
    files_read: z.array(z.string()).optional().catch(undefined),
    limited: why,
    resets_at: z
      .union([z.number(), z.string().transform((time) => Number(time) || Date.parse(time) / 1000)])
      .optional()
      .catch(undefined),
    locked_out: why,
  })
  .catch({ usage: NO_USAGE });

export type ReportExtras = z.output<typeof schema>;

export function extrasOf(written: unknown): ReportExtras {
  return schema.parse(written);
}

export function pricedUsage(
  { usage }: ReportExtras,
  { model, prices }: Pick<TurnRequest, "model" | "prices">,
): Usage {
  return totalTokens(usage) > 0 ? usageWithCost({ model, usage }, prices) : usage;
}

/** How the turn ended, if the program says that it was locked out or hit a limit. */
export function refusalIn(extras: ReportExtras): TurnEnd | undefined {
  if (extras.locked_out !== undefined)
    return { kind: "locked-out", detail: `The agent is locked out: ${oneLine(extras.locked_out, 300)}` };
  return extras.limited === undefined
    ? undefined
    : limitedEnd(oneLine(extras.limited, 300), extras.resets_at);
}
