/** An agent inside `sandbox`. It is asked for no permission there, and of its own folder it can write only its sessions. */
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { TurnEnd } from "../core/turn.ts";
import { isWithin } from "../system/paths.ts";
import type { Wrap } from "../system/process/wrap.ts";
import { confine } from "../system/sandbox/confine.ts";
import type { Sandbox } from "../system/sandbox/sandbox.ts";
import type { Agent } from "./agent.ts";
import type { SandboxedTurn } from "./definition.ts";
import { locate } from "./program.ts";
import { definitionOf, type ProgramSettings } from "./registry.ts";

/** Each turn gets a sandbox of its own. */
export function sandboxed(agent: Agent, settings: ProgramSettings, sandbox: Sandbox): Agent {
  const needs = locate(settings, sandbox.root)
    .command.map((word) => resolve(sandbox.root, word))
    .filter((path) => existsSync(path));
  const wrapFor = async (work: SandboxedTurn): Promise<Wrap | null> =>
    confine(
      { sandbox },
      {
        directory: work.directory,
        write: [work.directory, work.scratch],
        // A reviewer's copy has no reports among its files, and an agent's own program may be in the checkout.
        hide: work.hidden?.filter(
          (path) => !isWithin(work.directory, path) && !needs.some((each) => isWithin(path, each)),
        ),
        needs,
        temporary: `${work.directory}.tmp`,
        home: await definitionOf(settings.type).prepareSandboxHome?.(settings, work, sandbox.root),
      },
    );
  return {
    ...agent,
    recount: async (turn) => agent.recount?.({ ...turn, wrap: await wrapFor(turn) }),
    async turn(request) {
      const wrap = await wrapFor(request);
      const turn = await agent.turn({ ...request, wrap });
      const blocked = wrap?.blocks?.advice();
      // A program does not go through the proxy for this machine, so nothing hears of a model here that is not listed.
      if (sandbox.network && !blocked && turn.end.kind === "limited" && turn.requests === 0)
        request.onNotice?.(
          "If the model cannot be reached, check that `sandbox.network` has its host. One on this machine needs its port too, as in localhost:11434.",
        );
      return blocked ? { ...turn, end: explained(turn.end, blocked), blocked } : turn;
    },
  };
}

/** A model that is out of reach looks like an outage or a refused login, and no wait would mend it. */
function explained(end: TurnEnd, blocked: string): TurnEnd {
  const isRefused =
    end.kind === "locked-out" || (end.kind === "limited" && /403|connect|network/i.test(end.detail));
  return isRefused ? { kind: "locked-out", detail: `${end.detail} ${blocked}` } : end;
}
