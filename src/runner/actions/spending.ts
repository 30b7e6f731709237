/** What is known of a turn under way, kept on disk so that its cost and its session outlive a kill of the run. */
import type { Agent, KilledTurn } from "../../agents/agent.ts";
import { bareTurn, type Turn } from "../../core/turn.ts";
import { totalTokens } from "../../core/usage.ts";
import { errorCode } from "../../system/input-error.ts";
import { awakeSeconds } from "../../system/process/countdown.ts";
import { mask } from "../../system/secrets/mask.ts";
import { readStored, writeStored } from "../../system/stored.ts";

/** `activity` is what the agent last said or did. It is for the page, and no part of the turn. */
type KnownOfTurn = Partial<Turn> & { activity?: string };

/** Returns a function that adds to what the file knows. */
export function createSpendingRecorder(file: string): (news: KnownOfTurn) => void {
  const began = awakeSeconds();
  let known: KnownOfTurn = {};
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
  const { activity: _, ...known } = readStored<KnownOfTurn>("spending", file) ?? {};
  const noted = { ...interrupted, ...known, end: interrupted.end };
  const recounted = await agent?.recount?.({ ...killed, agentSession: noted.agentSession });
  const knowsMore = recounted && totalTokens(recounted.usage) > totalTokens(noted.usage);
  return knowsMore ? { ...noted, ...recounted } : noted;
}
