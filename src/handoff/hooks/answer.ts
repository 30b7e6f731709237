/** Answers one hook event. The rest of Lineage is loaded only when there is something to do. */
import { block, type HookAnswer, type HookEvent, inform } from "./event.ts";
import { takeSnapshot } from "./snapshot.ts";

export async function answerEvent(event: HookEvent, signal: AbortSignal): Promise<HookAnswer> {
  switch (event.name) {
    case "SessionStart": {
      const { startText } = await import("./start.ts");
      const { InputError } = await import("../../system/input-error.ts");
      try {
        return inform(event, await startText(event, signal));
      } catch (error) {
        if (!(error instanceof InputError && error.complaints.some(({ file }) => file))) throw error;
        // Claude Code does not show the stderr of a hook that exits 0, and the user would count on the keeps.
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
      const { stopAnswer } = await import("./stop.ts");
      return stopAnswer(event, changes, signal);
    }
    case "SubagentStart":
      return inform(event, await subagentRule());
    case "SubagentStop":
      if (event.askedAlready || event.agentType === "" || event.lastMessage.trim() !== "") return null;
      return block(`You stopped with nothing to show. ${await subagentRule()}`);
    default:
      return null;
  }
}

async function subagentRule(): Promise<string> {
  return (await import("../core/rules.ts")).SUBAGENT_RULE;
}
