/** The few things in the user's config.toml that a turn must allow for. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { z } from "zod";

const schema = z.object({
  model_provider: z.string().optional().catch(undefined),
  model_providers: z.record(z.string(), z.object({ env_key: z.string().optional() })).catch({}),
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
