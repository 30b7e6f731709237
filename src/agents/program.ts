/** Finds an agent's program, and runs short queries such as `--version` on it. */
import { findProgram } from "../system/process/environment.ts";
import {
  capture,
  type LaunchOptions,
  type ProcessExit,
  succeeded,
  supervise,
} from "../system/process/supervise.ts";
import type { AgentProblem, AgentProfile } from "./agent.ts";
import type { CommonSettings } from "./definition.ts";

export interface AgentProgram extends Pick<LaunchOptions, "directory" | "env" | "wrap"> {
  command: readonly string[];
}

export const QUERY_SECONDS = 60;

/** Resolves the agent's command to a path. If there is no such program, `missing` is the name that was looked for. */
export function findAgentProgram(
  { command, env, wrap }: CommonSettings,
  root: string,
): AgentProgram & { missing?: string } {
  const [name = "", ...leading] = command;
  // A container has programs of its own, so under `wrap` a bare name is left for it to find.
  const path = wrap && !/[\\/]/.test(name) ? name : findProgram(name, root, env.PATH);
  return {
    command: [path ?? name, ...leading],
    directory: root,
    env,
    wrap,
    missing: path ? undefined : name,
  };
}

export const OTHER_AGENTS =
  'Any other program can be an agent with `type: command`: see "Any program" in the manual\'s docs/reference/agents.md.';

export function notFoundProblem(name: string, profile?: AgentProfile): AgentProblem {
  const install = profile ? `Install it with \`npm install -g ${profile.package}\`` : "Install it";
  return {
    cause: `${profile?.title ?? "The agent"} was not found: there is no program "${name}"${/[\\/]/.test(name) ? "" : " on PATH"}.`,
    fix: `${install}, or give its path as the agent's \`command\`.${profile ? ` ${OTHER_AGENTS}` : ""}`,
  };
}

export async function checkProgramUnderWrap(program: AgentProgram): Promise<AgentProblem | null> {
  const [name = ""] = program.command;
  if (succeeded(await queryProgram({ ...program, command: ["/bin/sh", "-c", 'command -v "$0"'] }, [name])))
    return null;
  return {
    cause: `There is no program "${name}" under \`wrap\`.`,
    fix: "Install it there, have the prefix show it, or correct the agent's `command`.",
  };
}

export function queryProgram(
  program: AgentProgram,
  args: readonly string[],
  more: Partial<LaunchOptions> = {},
): Promise<ProcessExit> {
  return supervise({ ...program, command: [...program.command, ...args], seconds: QUERY_SECONDS, ...more });
}

export async function readVersion(program: AgentProgram): Promise<string | undefined> {
  const exit = await capture({
    ...program,
    command: [...program.command, "--version"],
    seconds: QUERY_SECONDS,
  });
  return succeeded(exit) ? /\d+\.\d+\.\d+/.exec(exit.lines.join("\n"))?.[0] : undefined;
}
