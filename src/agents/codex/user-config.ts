/** The few things in the user's config.toml that a turn must allow for. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { z } from "zod";

const text = z.string().optional().catch(undefined);

const schema = z.object({
  model_provider: text,
  model_providers: z
    .record(
      z.string(),
      z.object({ env_key: text, base_url: text, requires_openai_auth: z.unknown().optional() }),
    )
    .catch({}),
  openai_base_url: text,
  chatgpt_base_url: text,
  mcp_servers: z.record(z.string(), z.unknown()).catch({}),
  shell_environment_policy: z
    .object({ exclude: z.array(z.string()).default([]), filters: z.looseObject({}).optional() })
    .catch({ exclude: [] }),
});

export type UserConfig = z.output<typeof schema>;

/** A file that is missing or broken reads as empty. Codex itself says what is wrong with it. */
export function readUserConfig(home: string): UserConfig {
  try {
    return schema.parse(parse(readFileSync(join(home, "config.toml"), "utf8")));
  } catch {
    return schema.parse({});
  }
}
