/** The hosts that Claude Code needs for its model, and the user's own MCP servers. */
import { dirname, join } from "node:path";
import { childEnvironment } from "../../system/process/environment.ts";
import type { AgentReach, ReachQuestion } from "../definition.ts";
import { hostsOf } from "../hosts.ts";
import { readJsonSettings } from "../json-settings.ts";
import { fields } from "../transcripts/fields.ts";
import { type ClaudeSettings, claudeFolder } from "./settings.ts";

/** Where a subscription's login is renewed. */
const LOGIN = "https://platform.claude.com";
const OTHER_PROVIDERS = ["MANTLE", "ANTHROPIC_AWS", "ANTHROPIC_GOOGLE_CLOUD", "GATEWAY"];

export function readClaudeReach(settings: ClaudeSettings, { root, offline }: ReachQuestion): AgentReach {
  const home = claudeFolder(settings.env);
  const inherited = childEnvironment(settings.env);
  const files = [home, join(root, ".claude")].map((folder) => join(folder, "settings.json"));
  const written = [...files, join(root, ".claude/settings.local.json")].map(
    (path) => readJsonSettings(path).env,
  );
  const env: NodeJS.ProcessEnv = Object.assign({}, inherited, ...written.map(fields));
  const user = readJsonSettings(join(inherited.CLAUDE_CONFIG_DIR ? home : dirname(home), ".claude.json"));
  return { hosts: hostsOf(modelUrls(env)), mcpServers: offline ? [] : Object.keys(fields(user.mcpServers)) };
}

/** Undefined stands for an address that cannot be known. */
export function modelUrls(env: NodeJS.ProcessEnv): (string | undefined)[] {
  const uses = (name: string): boolean => /^(?:1|true|yes|on)$/i.test(env[`CLAUDE_CODE_USE_${name}`] ?? "");
  if (OTHER_PROVIDERS.some(uses)) return [undefined];
  if (uses("BEDROCK")) {
    if (env.ANTHROPIC_BEDROCK_BASE_URL && env.CLAUDE_CODE_SKIP_BEDROCK_AUTH)
      return [env.ANTHROPIC_BEDROCK_BASE_URL];
    const region = env.AWS_REGION || env.AWS_DEFAULT_REGION;
    const at = (service: string): string | undefined =>
      region && `https://${service}.${region}.amazonaws.com`;
    const others = ["bedrock", "sts", "oidc", "portal.sso"].map(at);
    return [env.ANTHROPIC_BEDROCK_BASE_URL || at("bedrock-runtime"), ...others];
  }
  if (uses("VERTEX")) {
    const ofModels = Object.keys(env).flatMap(
      (name) => (name.startsWith("VERTEX_REGION_") && env[name]) || [],
    );
    const models = env.ANTHROPIC_VERTEX_BASE_URL
      ? [env.ANTHROPIC_VERTEX_BASE_URL]
      : [env.CLOUD_ML_REGION || "us-east5", ...ofModels].map(vertexUrl);
    return [...models, "https://oauth2.googleapis.com", "https://www.googleapis.com"];
  }
  if (uses("FOUNDRY")) {
    const resource = env.ANTHROPIC_FOUNDRY_RESOURCE;
    const model = env.ANTHROPIC_FOUNDRY_BASE_URL || (resource && `https://${resource}.services.ai.azure.com`);
    return env.ANTHROPIC_FOUNDRY_API_KEY ? [model] : [model, "https://login.microsoftonline.com"];
  }
  const model = env.ANTHROPIC_BASE_URL || "https://api.anthropic.com";
  return env.ANTHROPIC_API_KEY || env.ANTHROPIC_AUTH_TOKEN ? [model] : [model, LOGIN];
}

function vertexUrl(region: string): string {
  if (region === "global") return "https://aiplatform.googleapis.com";
  return region.includes("-")
    ? `https://${region}-aiplatform.googleapis.com`
    : `https://aiplatform.${region}.rep.googleapis.com`;
}
