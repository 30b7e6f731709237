import { childEnvironment } from "../../process/environment.ts";
import { succeeded } from "../../process/supervise.ts";
import { ask, type Program } from "../program.ts";
import { userConfig } from "./user-config.ts";

/**
 * What is known of Codex's login, or null when it surely has none. `codex login status` knows only of
 * a stored login, and says "Not logged in" where a key or another provider would work.
 */
export async function loginOf(program: Program, home: string): Promise<string | null> {
  const status = await ask(program, ["login", "status"]);
  if (succeeded(status)) return "logged in";
  const env = childEnvironment(program.env);
  if (env.CODEX_API_KEY || env.OPENAI_API_KEY) return "has an API key, untried";
  if (userConfig(home).model_provider) return "has a provider of its own, untried";
  // Further arguments, such as a profile, may choose a provider.
  return program.command.length === 1 && status.output.includes("Not logged in") ? null : "login unknown";
}
