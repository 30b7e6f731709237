/**
 * The calls of a model behind one answer. The server may make several, and lists them in `usage.iterations`.
 * The audit's worker threads load this, so it imports no package.
 */
import type { ModelRequest } from "../../core/transcript/transcript.ts";
import { type Fields, fields, list, text, tokens } from "../transcripts/fields.ts";

export interface ModelCall extends Omit<ModelRequest, "id" | "at" | "model" | "copied"> {
  /** Unset where it is the answer's own model. */
  model: string | undefined;
}

/** No token is in two calls. A damaged count is NaN. */
export interface ModelCalls {
  /** The calls that carried the session's own context, in order. */
  own: [ModelCall, ...ModelCall[]];
  /** The calls that had a context of their own: an advisor's, a compaction's, or a model's that declined. */
  aside: ModelCall[];
}

/**
 * The top level of `usage` leaves out the calls aside. It adds up the others, so that an answer which went
 * on after an advisor's would seem to have twice its context.
 */
export function modelCallsIn(usage: Fields): ModelCalls {
  const whole = callOf(usage);
  if (list(usage.iterations).length < 2) return { own: [whole], aside: [] };
  const iterations = list(usage.iterations).map(fields);
  const ofType = (...types: string[]): ModelCall[] =>
    iterations.filter(({ type }) => types.includes(text(type) ?? "message")).map(callOf);
  const [messages, fallbacks] = [ofType("message"), ofType("fallback_message")];
  // Before a fallback, a `message` is an attempt that declined. One with no output is seldom billed.
  const [answered, declined] =
    fallbacks.length > 0 ? [fallbacks, messages.filter(({ output }) => output > 0)] : [messages, []];
  const [first, ...later] = answered;
  const addsUp = answered.reduce((sum, { output }) => sum + output, 0) === whole.output;
  return {
    own: first && addsUp ? [first, ...later] : [whole],
    aside: [...ofType("advisor_message", "compaction"), ...declined].filter(
      (call) => tokensOfCall(call) !== 0,
    ),
  };
}

export function tokensOfCall({ input, cache_write, cache_read, output }: ModelCall): number {
  return input + cache_write + cache_read + output;
}

function callOf(usage: Fields): ModelCall {
  const cache_write = tokens(usage.cache_creation_input_tokens);
  const forAnHour = tokens(fields(usage.cache_creation).ephemeral_1h_input_tokens) || 0;
  return {
    model: text(usage.model),
    input: tokens(usage.input_tokens),
    cache_write,
    cache_read: tokens(usage.cache_read_input_tokens),
    output: tokens(usage.output_tokens),
    writtenForAnHour: Math.min(cache_write, forAnHour),
  };
}
