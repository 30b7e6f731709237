/** Commands, prompts and servers' settings may hold keys. No decision needs them, so they never reach the server. */
import { isAgentStep, type Line, type Step } from "../../core/line.ts";

export function withoutSettings([first, ...rest]: Line): Line {
  const plain = (step: Step): Step => {
    const standIn = `the command of ${step.name}`;
    if (step.kind === "check") return { ...step, run: standIn };
    if (!isAgentStep(step)) return step;
    const bare = { ...step, mcp: {}, allow: [], prompt: undefined };
    if (bare.kind !== "race") return bare;
    const approaches = bare.approaches.map((approach) => ({ ...approach, prompt: "" }));
    return { ...bare, approaches, score: bare.score && standIn };
  };
  return [plain(first), ...rest.map(plain)];
}
