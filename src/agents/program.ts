/** Finds an agent's program, and runs short queries such as `--version` on it. */
import { findProgram } from "../system/process/environment.ts";
import { capture, type Exit, type Launch, succeeded, supervise } from "../system/process/supervise.ts";
import type { Problem, Profile } from "./agent.ts";
import type { CommonSettings } from "./definition.ts";

export interface Program extends Pick<Launch, "directory" | "env" | "wrap"> {
  command: readonly string[];
}

export const QUERY_SECONDS = 60;

/** Resolves the agent's command to a path. If there is no such program, `missing` is the name that was looked for. */
export function findAgentProgram(
  { command, env, wrap }: CommonSettings,
  root: string,
): Program & { missing?: string } {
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

export function notFoundProblem(name: string, profile?: Profile): Problem {
  const install = profile ? `Install it with \`npm install -g ${profile.package}\`` : "Install it";
  return {
    cause: `${profile?.title ?? "The agent"} was not found: there is no program "${name}"${/[\\/]/.test(name) ? "" : " on PATH"}.`,
    fix: `${install}, or give its path as the agent's \`command\`.`,
  };
}

export async function checkProgramUnderWrap(program: Program): Promise<Problem | null> {
  const [name = ""] = program.command;
  if (succeeded(await queryProgram({ ...program, command: ["/bin/sh", "-c", 'command -v "$0"'] }, [name])))
    return null;
  return {
    cause: `There is no program "${name}" under \`wrap\`.`,
    fix: "Install it there, have the prefix show it, or correct the agent's `command`.",
  };
}

export function queryProgram(
  program: Program,
  args: readonly string[],
  more: Partial<Launch> = {},
): Promise<Exit> {
  return supervise({ ...program, command: [...program.command, ...args], seconds: QUERY_SECONDS, ...more });
}

export async function readVersion(program: Program): Promise<string | undefined> {
  const exit = await capture({
    ...program,
    command: [...program.command, "--version"],
    seconds: QUERY_SECONDS,
  });
  return succeeded(exit) ? /\d+\.\d+\.\d+/.exec(exit.lines.join("\n"))?.[0] : undefined;
}
