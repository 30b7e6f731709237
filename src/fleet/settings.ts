/** Commands, prompts and servers' settings may hold keys. No decision needs them, so they never reach the server. */
import type { Action } from "../core/actions.ts";
import { type Journey, visitNumbered } from "../core/journey/state.ts";
import { isAgentStep, type Line, type Step, stepNamed } from "../core/line.ts";

export function withoutSettings([first, ...rest]: Line): Line {
  const plain = (step: Step): Step => {
    if (isAgentStep(step)) return { ...step, mcp: {}, allow: [], prompt: undefined };
    return step.kind === "check" ? { ...step, run: `the command of ${step.name}` } : step;
  };
  return [plain(first), ...rest.map(plain)];
}

/** A worker runs only the commands of its own line, whatever the action says. */
export function withOwnCommand(line: Line, journey: Journey, action: Action): Action {
  if (!("command" in action)) return action;
  const { step: name } = visitNumbered(journey, action.visit);
  const step = stepNamed(line, name);
  if (step?.kind !== "check") throw new Error(`The line has no check "${name}"`);
  return { ...action, command: step.run };
}
