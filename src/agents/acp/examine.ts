import { oneLine } from "../../core/text.ts";
import { describeExit } from "../../system/process/supervise.ts";
import type { AgentProblem, Examination } from "../agent.ts";
import { QUERY_SECONDS } from "../program.ts";
import { withAcpAgent } from "./connection.ts";
import { isLoginRefusal } from "./ending.ts";
import { abilitiesOf } from "./session.ts";
import type { AcpTarget } from "./target.ts";

/** Opens a session and sends it no prompt. ACP has no other way to ask about a login. */
export async function examine({ title, program, launchOf }: AcpTarget): Promise<Examination | AgentProblem> {
  const { directory, wrap } = program;
  const { result, refusal, exit } = await withAcpAgent(
    { ...launchOf({ env: {}, access: "read", allow: [] }), directory, wrap, seconds: QUERY_SECONDS },
    { onUpdate() {}, permits: () => false },
    async ({ agent, about }) => {
      await agent.request("session/new", { cwd: directory, mcpServers: [] });
      return { version: about.agentInfo?.version, login: "opens a session", abilities: abilitiesOf(about) };
    },
  );
  if (result) return result;
  const reason = oneLine(refusal?.message ?? exit.output, 200);
  if (refusal && isLoginRefusal(refusal))
    return { cause: `${title} is not logged in: ${reason}`, fix: "Start it by hand, and log in." };
  return {
    cause: `${title} ${refusal ? "refused" : `${describeExit(exit)} without opening`} a session${reason && `: ${reason}`}`,
    fix: "Check that the agent's `command` starts it in its ACP mode.",
  };
}
