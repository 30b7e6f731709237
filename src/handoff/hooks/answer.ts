/** Answers one hook event. The rest of Lineage is loaded only when there is something to do. */
import { mayInterrupt } from "../../core/hook-level.ts";
import { isBareFailure, SUBAGENT_RULE } from "../core/subagent.ts";
import type { HookCall } from "./call.ts";
import { claimEvent } from "./claim.ts";
import { block, type HookAnswer, inform } from "./event.ts";
import { findHookLevel } from "./level.ts";
import { findPlace, usesLineage } from "./place.ts";
import { createSessionFolder, sessionFile } from "./session-files.ts";
import { beginTurn, endSession, endTool, endTurn } from "./turns.ts";

interface Caller extends Omit<HookCall, "place" | "level"> {
  /** The event as it was sent. */
  input: string;
}

export async function answerEvent({ input, ...caller }: Caller): Promise<HookAnswer> {
  const { event, everywhere } = caller;
  const place = findPlace(event.directory);
  // At any level, since the session has called Lineage itself.
  if (place && event.name === "PreToolUse") (await import("./mcp-calls.ts")).noteMcpCall(place, event);
  if (!place || (everywhere && !usesLineage(place))) return null;
  const { level, complaint } = await findHookLevel(place);
  if (level === "off") return null;
  createSessionFolder(place);
  const copy = [process.argv[1], everywhere, process.env.CLAUDE_PLUGIN_ROOT].join();
  if (!claimEvent(sessionFile(place, event.session, "claims"), input, copy)) return null;

  const call = { ...caller, place, level };
  switch (event.name) {
    case "SessionStart":
      return (await import("./start.ts")).answerStart(call, complaint);
    case "UserPromptSubmit":
      return beginTurn(call);
    case "PostToolUse":
    case "PostToolUseFailure":
      return endTool(call);
    case "Stop":
      return endTurn(call);
    case "SessionEnd":
      return endSession(call);
    case "SubagentStart":
      return inform(event, SUBAGENT_RULE);
    case "SubagentStop":
      return mayInterrupt(level) ? answerSubagentStop(call) : null;
    default:
      return null;
  }
}

function answerSubagentStop({ event: { askedAlready, agentType, lastMessage } }: HookCall): HookAnswer {
  if (askedAlready || agentType === "") return null;
  if (lastMessage.trim() === "") return block(`You stopped with nothing to show. ${SUBAGENT_RULE}`);
  return isBareFailure(lastMessage) ? block(`You said that it failed, and not why. ${SUBAGENT_RULE}`) : null;
}
