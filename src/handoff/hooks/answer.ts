/** Answers one hook event. The rest of Lineage is loaded only when there is something to do. */
import { block, type HookAnswer, type HookEvent, inform } from "./event.ts";
import { takeSnapshot } from "./snapshot.ts";

export async function answerEvent(event: HookEvent, signal: AbortSignal): Promise<HookAnswer> {
  switch (event.name) {
    case "SessionStart": {
      const { buildStartText } = await import("./start.ts");
      const { InputError } = await import("../../system/input-error.ts");
      try {
        return inform(event, await buildStartText(event, signal));
      } catch (error) {
        if (!(error instanceof InputError && error.complaints.some(({ file }) => file))) throw error;
        // Tell the user, who would otherwise assume that the session knows the keeps. Claude Code hides the
        // stderr of a hook that exits 0.
        return { systemMessage: `Lineage gave this session no pick-up. ${error.message}` };
      }
    }
    case "UserPromptSubmit":
      // What the user changed between turns is not the agent's to hand off.
      takeSnapshot(event);
      return null;
    case "Stop": {
      const changes = takeSnapshot(event);
      if (event.askedAlready || changes.files.length === 0) return null;
      const { answerStop } = await import("./stop.ts");
      return answerStop(event, changes, signal);
    }
    case "SubagentStart":
      return inform(event, await loadSubagentRule());
    case "SubagentStop":
      if (event.askedAlready || event.agentType === "" || event.lastMessage.trim() !== "") return null;
      return block(`You stopped with nothing to show. ${await loadSubagentRule()}`);
    default:
      return null;
  }
}

async function loadSubagentRule(): Promise<string> {
  return (await import("../core/rules.ts")).SUBAGENT_RULE;
}
