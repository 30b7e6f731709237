/** The hosts that Codex needs for its model, and the user's own MCP servers. */
import { childEnvironment } from "../../system/process/environment.ts";
import type { AgentReach, ReachQuestion } from "../definition.ts";
import { hostsOf } from "../hosts.ts";
import { type CodexSettings, codexFolder } from "./settings.ts";
import { readUserConfig, type UserConfig } from "./user-config.ts";

/** Arguments in `command` with which Codex may use a provider that config.toml does not name. */
const CHOOSES_PROVIDER = /^(?:-p|--profile|--oss|--local-provider)(?:=|$)|model_provider|base_url/;
const LOCAL_PORTS: Record<string, number> = { ollama: 11434, lmstudio: 1234 };

export function readCodexReach(settings: CodexSettings, { offline }: ReachQuestion): AgentReach {
  const user = readUserConfig(codexFolder(settings.env));
  const isUnknown = settings.command.slice(1).some((word) => CHOOSES_PROVIDER.test(word));
  return {
    hosts: isUnknown ? null : hostsOf(modelUrls(user, childEnvironment(settings.env))),
    mcpServers: offline ? [] : Object.keys(user.mcp_servers),
  };
}

/** Undefined stands for an address that cannot be known. */
export function modelUrls(user: UserConfig, env: NodeJS.ProcessEnv): (string | undefined)[] {
  const { model_provider: name = "openai", model_providers, openai_base_url, chatgpt_base_url } = user;
  const login = env.CODEX_API_KEY
    ? []
    : [chatgpt_base_url ?? "https://chatgpt.com", "https://auth.openai.com"];
  if (name === "openai")
    return [openai_base_url || env.OPENAI_BASE_URL || "https://api.openai.com", ...login];
  const port = LOCAL_PORTS[name];
  if (port) return [env.CODEX_OSS_BASE_URL || `http://localhost:${env.CODEX_OSS_PORT || port}`];
  const provider = model_providers[name];
  return [provider?.base_url, ...(provider?.requires_openai_auth ? login : [])];
}
