/** The hosts that Gemini CLI needs for its model, and the user's own MCP servers. */
import { join } from "node:path";
import { childEnvironment } from "../../system/process/environment.ts";
import type { AgentReach, CommonSettings } from "../definition.ts";
import { agentFolder } from "../folders.ts";
import { hostsOf } from "../hosts.ts";
import { readJsonSettings } from "../json-settings.ts";
import { fields } from "../transcripts/fields.ts";

const LOGIN = ["https://oauth2.googleapis.com", "https://www.googleapis.com"];

export function readGeminiReach(settings: CommonSettings): AgentReach {
  const env = childEnvironment(settings.env);
  const user = readJsonSettings(
    join(agentFolder("GEMINI_CLI_HOME", "", settings.env), ".gemini/settings.json"),
  );
  const region = (env.GOOGLE_CLOUD_LOCATION ?? "global") === "global" ? "" : `${env.GOOGLE_CLOUD_LOCATION}-`;
  const byLogin: Record<string, string[]> = {
    "gemini-api-key": [env.GOOGLE_GEMINI_BASE_URL || "https://generativelanguage.googleapis.com"],
    "vertex-ai": [env.GOOGLE_VERTEX_BASE_URL || `https://${region}aiplatform.googleapis.com`, ...LOGIN],
    "oauth-personal": [env.CODE_ASSIST_ENDPOINT || "https://cloudcode-pa.googleapis.com", ...LOGIN],
  };
  const login = fields(fields(user.security).auth).selectedType ?? (env.GEMINI_API_KEY && "gemini-api-key");
  const urls = typeof login === "string" ? byLogin[login] : undefined;
  return { hosts: urls ? hostsOf(urls) : null, mcpServers: Object.keys(fields(user.mcpServers)) };
}
