/**
 * OpenCode over ACP: the configuration that makes it ask for permission, and its usage, read from `opencode
 * export`.
 */
import { closeSync, fstatSync, openSync, readSync, rmSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { totalTokens } from "../../core/usage.ts";
import { parseJson } from "../../system/parse-json.ts";
import { createAcpAdapter } from "../acp/adapter.ts";
import type { AcpPreset, AcpSettings, RecordedTurn, SessionLimits } from "../acp/target.ts";
import type { Agent, KilledTurn } from "../agent.ts";
import { type AgentProgram, queryProgram } from "../program.ts";
import { OPENCODE } from "./profile.ts";

const MAX_EXPORT_BYTES = 100_000_000;

const inheritedConfig = z.looseObject({
  agent: z.looseObject({}).optional(),
  experimental: z.looseObject({}).optional(),
});

/**
 * Adds to the `inherited` configuration, so that OpenCode asks before each call. Only an agent defined here
 * overrides the user's rules.
 */
function extendConfig(inherited: string | undefined, { shell, offline }: SessionLimits): string {
  const theirs = parseJson(inheritedConfig, inherited ?? "{}");
  // Sub-agents (`task`) are denied, since no total counts their usage. With no shell allowed, `bash` is denied
  // outright, since OpenCode runs a bare redirection without asking.
  const permission = {
    "*": "ask",
    todowrite: "allow",
    task: "deny",
    ...(!shell && { bash: "deny" }),
    ...(offline && { webfetch: "deny", websearch: "deny" }),
  };
  return JSON.stringify({
    ...theirs,
    default_agent: "lineage",
    // A title costs a request that no total counts.
    agent: { ...theirs?.agent, title: { disable: true }, lineage: { mode: "primary", permission } },
    // Otherwise one refusal ends the turn, with no report.
    experimental: { ...theirs?.experimental, continue_loop_on_deny: true },
  });
}

const count = z.number().catch(0);

const exported = z.object({
  messages: z.array(
    z.object({
      info: z.object({
        time: z.object({ created: count }),
        modelID: z.string().optional(),
        cost: count,
        error: z
          .object({ data: z.object({ statusCode: z.number() }) })
          .optional()
          .catch(undefined),
        tokens: z
          .object({
            input: count,
            output: count,
            reasoning: count,
            cache: z.object({ read: count, write: count }),
          })
          .optional(),
      }),
    }),
  ),
});

export function createOpenCodeAdapter(settings: AcpSettings, root: string): Agent {
  return createAcpAdapter(settings, root, PRESET);
}

const PRESET: AcpPreset = {
  profile: OPENCODE,
  commandLimit: "OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS",
  arguments: () => ["acp"],
  environment: (inherited, limits) => ({
    OPENCODE_CONFIG_CONTENT: extendConfig(inherited.OPENCODE_CONFIG_CONTENT, limits),
  }),
  readRecordedTurn,
};

/** Reads by descriptor, since an agent that is still running could replace the file at its path. */
function readExport(descriptor: number): string {
  const { size } = fstatSync(descriptor);
  const bytes = Buffer.alloc(size > MAX_EXPORT_BYTES ? 0 : size);
  return bytes.toString("utf8", 0, readSync(descriptor, bytes, 0, bytes.length, 0));
}

/** Over ACP, OpenCode gives the usage of a turn's last request alone, and a provider's error without its status. */
async function readRecordedTurn(
  program: AgentProgram,
  { agentSession, began, directory, scratch, processes, wrap = program.wrap }: KilledTurn,
): Promise<RecordedTurn | undefined> {
  if (agentSession === undefined) return undefined;
  // On a pipe, a long export is cut short.
  const file = join(scratch, "session.json");
  // The agent could write this folder, and may have left a link.
  rmSync(file, { recursive: true, force: true });
  const stdout = openSync(file, "wx+", 0o600);
  const text = await queryProgram(program, ["export", agentSession], { directory, processes, stdout, wrap })
    .then(() => readExport(stdout))
    .finally(() => closeSync(stdout));
  const all = parseJson(exported, text)?.messages ?? [];
  const messages = all.filter(({ info }) => info.time.created >= Date.parse(began));
  if (messages.length === 0) return undefined;
  const requests = messages.flatMap(({ info: { modelID, cost, tokens } }) => {
    const usage = tokens && {
      input: tokens.input,
      cache_write: tokens.cache.write,
      cache_read: tokens.cache.read,
      output: tokens.output + tokens.reasoning,
      usd: cost || null,
    };
    return usage && totalTokens(usage) > 0 ? { model: modelID, usage } : [];
  });
  return { requests, status: messages.at(-1)?.info.error?.data.statusCode };
}
