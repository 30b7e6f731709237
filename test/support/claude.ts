// A project whose agent is the pinned Claude Code program, with a dummy key and a scripted model.
import { join } from "node:path";
import { Model, type Reply, type Turn } from "./model.ts";
import { PACKAGE, Project } from "./project.ts";

export const CLAUDE = join(PACKAGE, "test/agents/node_modules/.bin/claude");

export const BUILDING = "You are building one task";
export const REVIEWING = "You are reviewing one change";
export const PLANNING = "You are planning one task";
export const MERGING = "A finished task no longer fits";
export const RETURNING = "The task has come back to you";

/** What Claude Code needs to talk to the scripted model, and to nothing else. */
export function claudeEnvironment(address: string, scratch: string) {
  return {
    ANTHROPIC_BASE_URL: address,
    ANTHROPIC_API_KEY: "dummy",
    CLAUDE_CODE_TMPDIR: join(scratch, "tmp"),
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_MAX_RETRIES: "0",
    DISABLE_AUTOUPDATER: "1",
    DISABLE_ERROR_REPORTING: "1",
    DISABLE_TELEMETRY: "1",
  };
}

export async function claudeProject(options, script: (turn: Turn) => Reply[]) {
  const model = new Model(script);
  const agents = { claude: { type: "claude", command: [CLAUDE] }, ...options.config?.agents };
  const project = new Project({ ...options, config: { agent: "claude", ...options.config, agents } });
  Object.assign(project.env, claudeEnvironment(await model.listen(), project.scratch));
  return { project, model };
}
