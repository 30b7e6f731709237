/** Any agent that speaks the Agent Client Protocol. The SDK is loaded only when one is started. */
import { bareTurn } from "../../core/turn.ts";
import { childEnvironment } from "../../system/process/environment.ts";
import { type Agent, asPlainPrompt } from "../agent.ts";
import { NO_SESSION_ID } from "../ending.ts";
import { findAgentProgram, notFoundProblem } from "../program.ts";
import { turnFiguresOf } from "../requests.ts";
import type { AcpPreset, AcpSettings, AcpTarget } from "./target.ts";

export function createAcpAdapter(settings: AcpSettings, root: string, preset?: AcpPreset): Agent {
  const program = findAgentProgram(settings, root);
  const target: AcpTarget = {
    title: preset?.profile.title ?? "The agent",
    program,
    preset,
    bypasses: (access) =>
      Boolean(settings.sandboxed) || (access === "edit" && settings.permissionMode === "bypassPermissions"),
    launchOf: ({ model, env, access, allow, commandSeconds, offline }) => ({
      command: [...program.command, ...(preset?.arguments(model) ?? [])],
      env: {
        ...commandLimit(preset, commandSeconds?.usual),
        ...settings.env,
        ...preset?.environment?.(childEnvironment(settings.env), {
          shell: Boolean(settings.sandboxed) || access !== "sealed" || allow.length > 0,
          offline,
        }),
        ...env,
      },
    }),
  };

  return {
    // An unknown agent advertises its abilities only once it runs. A turn that needs a missing one then ends as a lost session.
    abilities: preset?.profile.abilities ?? { resume: true, fork: true, move: false },
    reportsBy: "message",

    async probe() {
      return program.missing ? notFoundProblem(program.missing, preset?.profile) : null;
    },

    async examine() {
      const { examine } = await import("./examine.ts");
      return examine(target);
    },

    async recount(turn) {
      const recorded = await preset?.readRecordedTurn?.(program, turn);
      return recorded && turnFiguresOf(recorded.requests, turn.prices);
    },

    async turn(request) {
      const { start, source, directory } = request;
      if (start.how !== "new" && !source?.agentSession) return bareTurn(NO_SESSION_ID);
      if (source && source.directory !== directory)
        return bareTurn({
          kind: "session-lost",
          why: "the agent cannot take a session to another directory",
        });
      const { runAcpTurn } = await import("./turn.ts");
      return runAcpTurn(target, { ...request, prompt: asPlainPrompt(request.prompt) });
    },
  };
}

/** Sets the agent's time limit for shell commands, unless the user has set it. */
function commandLimit(preset: AcpPreset | undefined, seconds: number | undefined): NodeJS.ProcessEnv {
  const name = preset?.commandLimit;
  return name && seconds ? { [name]: process.env[name] ?? String(Math.ceil(seconds * 1000)) } : {};
}
