/** Which account pays for Claude Code's requests. */
import { join } from "node:path";
import { z } from "zod";
import { parseJson } from "../../system/parse-json.ts";
import { readJsonSettings } from "../json-settings.ts";

const text = z.string().optional().catch(undefined);
const status = z.object({ authMethod: text, apiProvider: text, apiKeySource: text, subscriptionType: text });
const settings = z.object({ env: z.record(z.string(), text) });

const CLOUDS: Record<string, string> = {
  bedrock: "Amazon Bedrock",
  vertex: "Google Vertex AI",
  foundry: "Microsoft Foundry",
};

/** The variables in Claude Code's settings.json. They override those that it is started with. */
export function readSettingsEnvironment(home: string): NodeJS.ProcessEnv {
  return settings.safeParse(readJsonSettings(join(home, "settings.json"))).data?.env ?? {};
}

/** Who pays, from the output of `claude auth status` and the environment that it had. */
export function claudePayer(output: string, env: NodeJS.ProcessEnv): string | undefined {
  const json = output.slice(output.indexOf("{"), output.lastIndexOf("}") + 1);
  const { authMethod, apiProvider, apiKeySource, subscriptionType } = parseJson(status, json) ?? {};
  if (apiProvider && apiProvider !== "firstParty")
    return `your ${CLOUDS[apiProvider] ?? apiProvider} account`;
  // The status gives the same `authMethod` for this token as for a subscription's.
  if (env.ANTHROPIC_AUTH_TOKEN) return "the account behind ANTHROPIC_AUTH_TOKEN, and not a subscription";
  if (apiKeySource) return `the API key from ${apiKeySource}, and not a subscription`;
  if (authMethod === "claude.ai")
    return ["your Claude", subscriptionType, "subscription"].filter(Boolean).join(" ");
  if (env.CLAUDE_CODE_OAUTH_TOKEN) return "the subscription behind CLAUDE_CODE_OAUTH_TOKEN";
  // A token may also be in a project's or a company's settings, which are not read here.
  return authMethod === "oauth_token" ? "the account behind a token in Claude Code's settings" : undefined;
}
