import { oneLine } from "../../core/text.ts";
import { describeExit } from "../../system/process/supervise.ts";
import type { Examination, Problem } from "../agent.ts";
import { ANSWER_SECONDS } from "../program.ts";
import { converse } from "./connection.ts";
import { isLoginRefusal } from "./ending.ts";
import { abilitiesOf } from "./session.ts";
import type { Target } from "./target.ts";

/** Opens a session and sends it no prompt. ACP has no other way to ask about a login. */
export async function examine({ title, program, launchOf }: Target): Promise<Examination | Problem> {
  const { directory, wrap } = program;
  const { result, refusal, exit } = await converse(
    { ...launchOf({ env: {}, access: "read", allow: [] }), directory, wrap, seconds: ANSWER_SECONDS },
    { onUpdate() {}, permits: () => false },
    async ({ agent, about }) => {
      await agent.request("session/new", { cwd: directory, mcpServers: [] });
      return { version: about.agentInfo?.version, login: "opens a session", abilities: abilitiesOf(about) };
    },
  );
  if (result) return result;
  const said = oneLine(refusal?.message ?? exit.output, 200);
  if (refusal && isLoginRefusal(refusal))
    return { cause: `${title} is not logged in: ${said}`, fix: "Start it by hand, and log in." };
  return {
    cause: `${title} ${refusal ? "refused" : `${describeExit(exit)} without opening`} a session${said && `: ${said}`}`,
    fix: "Check that the agent's `command` starts it in its ACP mode.",
  };
}
