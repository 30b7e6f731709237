/** Any agent that speaks the Agent Client Protocol. The SDK is loaded only when one is started. */
import { bareTurn } from "../../core/turn.ts";
import { childEnvironment } from "../../system/process/environment.ts";
import { type Agent, asText } from "../agent.ts";
import { NO_SESSION_ID } from "../ending.ts";
import { locate, notFound } from "../program.ts";
import { figuresOf } from "../requests.ts";
import type { AcpSettings, Preset, Target } from "./target.ts";

export function createAcpAdapter(settings: AcpSettings, root: string, preset?: Preset): Agent {
  const program = locate(settings, root);
  const target: Target = {
    title: preset?.profile.title ?? "The agent",
    program,
    preset,
    bypasses: (access) =>
      Boolean(settings.sandboxed) || (access === "edit" && settings.permissionMode === "bypassPermissions"),
    launchOf: ({ model, env, access, allow, commandSeconds }) => ({
      command: [...program.command, ...(preset?.arguments(model) ?? [])],
      env: {
        ...commandLimit(preset, commandSeconds?.usual),
        ...settings.env,
        ...preset?.environment?.(
          childEnvironment(settings.env),
          Boolean(settings.sandboxed) || access !== "sealed" || allow.length > 0,
        ),
        ...env,
      },
    }),
  };

  return {
    // An unknown agent tells what it can do only once it runs. A turn that asks for more falls back then.
    abilities: preset?.profile.abilities ?? { resume: true, fork: true, move: false },
    reportsBy: "message",

    async probe() {
      return program.missing ? notFound(program.missing, preset?.profile) : null;
    },

    async examine() {
      const { examine } = await import("./examine.ts");
      return examine(target);
    },

    async recount(turn) {
      const account = await preset?.account?.(program, turn);
      return account && figuresOf(account.requests, turn.prices);
    },

    async turn(request) {
      const { start, source, directory } = request;
      if (start.how !== "new" && !source?.agentSession) return bareTurn(NO_SESSION_ID);
      if (source && source.directory !== directory)
        return bareTurn({
          kind: "session-lost",
          why: "the agent cannot take a session to another directory",
        });
      const { acpTurn } = await import("./turn.ts");
      return acpTurn(target, { ...request, prompt: asText(request.prompt) });
    },
  };
}

/** The user's own value wins. */
function commandLimit(preset: Preset | undefined, seconds: number | undefined): NodeJS.ProcessEnv {
  const name = preset?.commandLimit;
  return name && seconds ? { [name]: process.env[name] ?? String(Math.ceil(seconds * 1000)) } : {};
}
