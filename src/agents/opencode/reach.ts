/** The hosts that OpenCode needs for its models, and the user's own MCP servers. */
import { z } from "zod";
import { parseJson } from "../../system/parse-json.ts";
import { capture } from "../../system/process/supervise.ts";
import type { AgentReach, CommonSettings, ReachQuestion } from "../definition.ts";
import { hostsOf } from "../hosts.ts";
import { findAgentProgram, QUERY_SECONDS } from "../program.ts";

/** The providers that need no address in its settings, with the hosts that renew their logins. */
const PROVIDERS: Record<string, string[]> = {
  anthropic: ["api.anthropic.com"],
  openai: ["api.openai.com", "chatgpt.com", "auth.openai.com"],
  google: ["generativelanguage.googleapis.com"],
  opencode: ["opencode.ai"],
  openrouter: ["openrouter.ai"],
};

const text = z.string().optional().catch(undefined);
const configSchema = z.object({
  model: text,
  provider: z
    .record(z.string(), z.object({ api: text, options: z.object({ baseURL: text }).optional() }))
    .catch({}),
  mcp: z.record(z.string(), z.object({ enabled: z.boolean().optional() })).catch({}),
});

/** OpenCode merges its settings from many files, so it is asked for the result. */
export async function readOpenCodeReach(
  settings: CommonSettings,
  { root, models }: ReachQuestion,
): Promise<AgentReach> {
  const program = findAgentProgram(settings, root);
  const command = [...program.command, "debug", "config", "--pure"];
  const { lines } = await capture({ ...program, command, seconds: QUERY_SECONDS });
  const config = parseJson(configSchema, lines.join("\n"));
  if (!config) return { hosts: null, mcpServers: [] };
  const urls = models.flatMap((model = config.model) => {
    const [name = ""] = model?.split("/") ?? [];
    const own = config.provider[name];
    return own?.options?.baseURL ?? own?.api ?? PROVIDERS[name]?.map((host) => `https://${host}`);
  });
  const mcpServers = Object.keys(config.mcp).filter((name) => config.mcp[name]?.enabled !== false);
  return { hosts: hostsOf(urls), mcpServers };
}
