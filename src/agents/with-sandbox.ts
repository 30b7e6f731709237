/**
 * Runs an agent inside `sandbox`. It needs no permissions there, and in its own folder it can write only its
 * sessions.
 */
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { TurnEnd } from "../core/turn.ts";
import { isWithin } from "../system/paths.ts";
import type { Wrap } from "../system/process/wrap.ts";
import { confine } from "../system/sandbox/confine.ts";
import { MAC } from "../system/sandbox/known-paths.ts";
import type { Sandbox } from "../system/sandbox/sandbox.ts";
import type { Agent } from "./agent.ts";
import type { SandboxedTurn } from "./definition.ts";
import { findAgentProgram } from "./program.ts";
import { definitionOf, type ProgramSettings } from "./registry.ts";
import { createSessionStore } from "./session-store.ts";

/** Each turn gets a sandbox of its own. */
export function withSandbox(agent: Agent, settings: ProgramSettings, sandbox: Sandbox): Agent {
  const needs = findAgentProgram(settings, sandbox.root)
    .command.map((word) => resolve(sandbox.root, word))
    .filter((path) => existsSync(path));
  const wrapFor = async (work: SandboxedTurn): Promise<Wrap | null> =>
    confine(
      { sandbox },
      {
        directory: work.directory,
        write: [work.directory, work.scratch],
        // Paths inside the working directory stay visible, since a reviewer's copy holds no reports. So does
        // a folder that holds the agent's own program.
        hide: work.hidden?.filter(
          (path) => !isWithin(work.directory, path) && !needs.some((each) => isWithin(path, each)),
        ),
        needs,
        temporary: `${work.directory}.tmp`,
        home: await definitionOf(settings.type).prepareSandboxHome?.(settings, work, sandbox.root),
      },
    );
  // A Mac cannot mount one folder over another.
  const hasStores = !MAC && definitionOf(settings.type).prepareSandboxHome !== undefined;
  return {
    ...agent,
    resumesCopies: hasStores && !agent.forkKeepsCache,
    recount: async (turn) => agent.recount?.({ ...turn, wrap: await wrapFor(turn) }),
    async turn(request) {
      if (request.isolated && hasStores) createSessionStore(request);
      const wrap = await wrapFor(request);
      const turn = await agent.turn({ ...request, wrap });
      const blocked = wrap?.blockedAccess?.advice();
      // Requests to localhost bypass the proxy, so it cannot report that a local model was blocked.
      if (sandbox.network && !blocked && turn.end.kind === "limited" && turn.requests === 0)
        request.onNotice?.(
          "If the model cannot be reached, check that `sandbox.network` has its host. One on this machine needs its port too, as in localhost:11434.",
        );
      return blocked ? { ...turn, end: withBlockedAdvice(turn.end, blocked), blocked } : turn;
    },
  };
}

/**
 * A blocked model host looks like an outage or a failed login. Waiting would not fix it, so it becomes
 * "locked-out".
 */
function withBlockedAdvice(end: TurnEnd, blocked: string): TurnEnd {
  const isRefused =
    end.kind === "locked-out" || (end.kind === "limited" && /403|connect|network/i.test(end.detail));
  return isRefused ? { kind: "locked-out", detail: `${end.detail} ${blocked}` } : end;
}
