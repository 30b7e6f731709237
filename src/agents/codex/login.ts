/** Whether Codex is logged in, and which account pays. */
import { childEnvironment } from "../../system/process/environment.ts";
import { succeeded } from "../../system/process/supervise.ts";
import { type AgentProgram, queryProgram } from "../program.ts";
import { readUserConfig } from "./user-config.ts";

export interface CodexLogin {
  /** In a few words. Null when Codex is certainly not logged in. */
  state: string | null;
  payer: string | undefined;
}

/**
 * `codex login status` knows only of a stored login, and says "Not logged in" where a key or another
 * provider would work.
 */
export async function checkLogin(program: AgentProgram, home: string): Promise<CodexLogin> {
  const status = await queryProgram(program, ["login", "status"]);
  const env = childEnvironment(program.env);
  const provider = readUserConfig(home).model_provider;
  const payer = codexPayer(succeeded(status) ? status.output : "", env, provider);
  if (succeeded(status)) return { state: "logged in", payer };
  if (env.CODEX_API_KEY || env.OPENAI_API_KEY) return { state: "has an API key, untried", payer };
  if (provider) return { state: "has a provider of its own, untried", payer };
  // Further arguments, such as a profile, may choose a provider.
  const none = program.command.length === 1 && status.output.includes("Not logged in");
  return { state: none ? null : "login unknown", payer };
}

/** Who pays, in the order that `codex exec` chooses. `stored` is what Codex says of its stored login. */
export function codexPayer(stored: string, env: NodeJS.ProcessEnv, provider = "openai"): string | undefined {
  if (provider !== "openai") return `your account with the provider "${provider}"`;
  if (env.CODEX_API_KEY) return "the API key from CODEX_API_KEY, and not a subscription";
  if (/API key/.test(stored)) return "the API key from `codex login`, and not a subscription";
  return /ChatGPT/.test(stored) ? "your ChatGPT subscription" : undefined;
}
