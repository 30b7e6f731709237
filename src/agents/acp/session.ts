/** Opens the session that a turn asks for, with what the agent advertises. */
import type * as acp from "@agentclientprotocol/sdk/unstable";
import { suggest } from "../../core/nearest.ts";
import type { Abilities, TurnEnd } from "../../core/turn.ts";
import type { TurnRequest } from "../agent.ts";
import type { McpServers } from "../mcp.ts";
import { type AcpConnection, refusalIn } from "./connection.ts";
import { endOfRefusal } from "./ending.ts";

export interface OpenedSession {
  sessionId: string;
  configOptions?: acp.SessionConfigOption[] | null;
}

/** The protocol cannot say whether a session can change its directory, so none is moved. */
export function abilitiesOf({ agentCapabilities: can }: acp.InitializeResponse): Abilities {
  return {
    resume: Boolean(can?.sessionCapabilities?.resume || can?.loadSession),
    fork: Boolean(can?.sessionCapabilities?.fork),
    move: false,
  };
}

export async function openSession(
  { agent, about }: AcpConnection,
  { start: { how }, source, directory }: TurnRequest,
  servers: McpServers,
): Promise<OpenedSession | TurnEnd> {
  const common = { cwd: directory, mcpServers: Object.entries(servers).map(serverOf) };
  const sessionId = source?.agentSession;
  if (how === "new" || sessionId === undefined) return agent.request("session/new", common);
  if (!abilitiesOf(about)[how]) return { kind: "session-lost", why: `the agent cannot ${how} a session` };
  try {
    if (how === "fork") return await agent.request("session/fork", { ...common, sessionId });
    const method = about.agentCapabilities?.sessionCapabilities?.resume ? "session/resume" : "session/load";
    return { ...(await agent.request(method, { ...common, sessionId })), sessionId };
  } catch (error) {
    // An unknown id has no error code of its own.
    const refusal = refusalIn(error);
    if (!refusal || ["locked-out", "limited"].includes(endOfRefusal("", refusal).kind)) throw error;
    return { kind: "session-lost" };
  }
}

/**
 * Sets the model, then the effort, whose choices depend on it. Returns the model in use, or the turn's end
 * if either is not offered.
 */
export async function configureSession(
  { agent }: AcpConnection,
  { sessionId, configOptions }: OpenedSession,
  wanted: Pick<TurnRequest, "model" | "effort">,
): Promise<{ model: string | undefined } | TurnEnd> {
  let options = configOptions ?? [];
  const optionFor = (category: string): (acp.SessionConfigSelect & { id: string }) | undefined =>
    options.filter((option) => option.type === "select").find((option) => option.category === category);
  for (const [setting, category] of [
    ["model", "model"],
    ["effort", "thought_level"],
  ] as const) {
    const [value, option] = [wanted[setting], optionFor(category)];
    if (value === undefined) continue;
    const offered = (option?.options ?? [])
      .flatMap((entry) => ("options" in entry ? entry.options : [entry]))
      .map((entry) => entry.value);
    if (!option || !offered.includes(value)) {
      const fix = option ? suggest(value, offered) : `Remove \`${setting}\` from the step`;
      return { kind: "crashed", cause: `The agent does not offer the ${setting} "${value}". ${fix}` };
    }
    const set = await agent.request("session/set_config_option", { sessionId, configId: option.id, value });
    options = set.configOptions;
  }
  return { model: optionFor("model")?.currentValue };
}

function serverOf([name, server]: [string, McpServers[string]]): acp.McpServer {
  const pairs = (record: Record<string, string>): { name: string; value: string }[] =>
    Object.entries(record).map(([key, value]) => ({ name: key, value }));
  return "url" in server
    ? { ...server, name, headers: pairs(server.headers) }
    : { ...server, name, env: pairs(server.env) };
}
