/** `lineage hook`: answers one hook event from the user's agent. */
import { readFileSync } from "node:fs";
import type { HookedAgent } from "../../../agents/registry.ts";
import { answerEvent } from "../../../handoff/hooks/answer.ts";
import { parseHookEvent } from "../../../handoff/hooks/event.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { withStopSignals } from "../signals.ts";

/** Always exits 0: a hook that fails must never block the user's session. */
export async function answerHook(
  agent: HookedAgent = "claude",
  { user = false }: { user?: boolean } = {},
): Promise<ExitCode> {
  try {
    const input = readFileSync(0, "utf8");
    // A session that Lineage started has its own prompt and its own gate.
    if (process.env.LINEAGE_STEP) return EXIT.ok;
    const event = parseHookEvent(input);
    const answer = await withStopSignals(
      () => {},
      ({ signal }) =>
        answerEvent({
          agent,
          event,
          input,
          signal,
          everywhere: user,
          findWarning: async (transcript) =>
            (await import("../../../cost/advice/warning.ts")).findResumeWarning(event, transcript, signal),
        }),
    );
    if (answer) console.log(JSON.stringify((await import("../../../system/secrets/mask.ts")).mask(answer)));
  } catch (error) {
    const { messageOf } = await import("../../../system/input-error.ts");
    console.error(`Lineage's hook did nothing: ${messageOf(error)}`);
  }
  return EXIT.ok;
}
