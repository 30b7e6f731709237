/**
 * The final choice between a resume and a brief: the user's flag overrides the advice, unless the agent
 * cannot resume.
 */
import type { MemoryChoice, Reason } from "../../../core/memory/choose.ts";

/** The choice when the user names the agent to go on in. `from` and `to` are the titles of the two programs. */
export function choiceForNamedAgent(from: string, to: string): MemoryChoice {
  const reason: Reason =
    from === to
      ? { code: "configured", text: "you named the agent, which always starts from a brief" }
      : { code: "unavailable", text: `${to} cannot open a session of ${from}` };
  return { use: "brief", reasons: [reason] };
}

/** `obstacle` says why the session cannot be resumed, if it cannot. */
export function finalChoice(
  advised: MemoryChoice,
  asked: MemoryChoice["use"] | undefined,
  obstacle: string | undefined,
): MemoryChoice {
  if (obstacle !== undefined && (asked === "resume" || advised.use === "resume"))
    return { use: "brief", reasons: [{ code: "unavailable", text: obstacle }] };
  if (asked === undefined || asked === advised.use) return advised;
  const against = advised.reasons.map(({ text }) => text).join("; ");
  return {
    use: asked,
    reasons: [{ code: "configured", text: `you asked for it, against the advice: ${against}` }],
  };
}
