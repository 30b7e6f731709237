/** What is known of a turn under way, kept on disk so that its cost and its session outlive a kill of the run. */
import type { Agent, KilledTurn } from "../../agents/agent.ts";
import { bareTurn, type Turn } from "../../core/turn.ts";
import { totalTokens } from "../../core/usage.ts";
import { errorCode } from "../../system/input-error.ts";
import { awakeSeconds } from "../../system/process/countdown.ts";
import { mask } from "../../system/secrets/mask.ts";
import { readStored, writeStored } from "../../system/stored.ts";

/** Returns a function that adds to what the file knows. */
export function createSpendingRecorder(file: string): (news: Partial<Turn>) => void {
  const began = awakeSeconds();
  let known: Partial<Turn> = {};
  return (news) => {
    const next = { ...known, ...news };
    if (JSON.stringify(next) === JSON.stringify(known)) return;
    known = next;
    try {
      writeStored("spending", file, mask({ seconds: awakeSeconds() - began, ...known }));
    } catch (error) {
      // On a full disk the turn still goes on, and is counted when it ends.
      if (errorCode(error) === undefined) throw error;
    }
  };
}

/** The figures of a turn whose run was killed: from the agent's own records if those show more, or else from the file. */
export async function recoverKilledTurn(
  file: string,
  agent: Agent | undefined,
  killed: Omit<KilledTurn, "agentSession">,
): Promise<Turn> {
  const interrupted = bareTurn({ kind: "interrupted" });
  const noted = { ...interrupted, ...readStored<Partial<Turn>>("spending", file), end: interrupted.end };
  const recounted = await agent?.recount?.({ ...killed, agentSession: noted.agentSession });
  const knowsMore = recounted && totalTokens(recounted.usage) > totalTokens(noted.usage);
  return knowsMore ? { ...noted, ...recounted } : noted;
}
