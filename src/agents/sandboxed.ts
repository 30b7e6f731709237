/** An agent inside `sandbox`. It is asked for no permission there, and of its own folder it can write only its sessions. */
import { existsSync, mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { TurnEnd } from "../core/turn.ts";
import { isWithin, resolved } from "../system/paths.ts";
import type { Wrap } from "../system/process/wrap.ts";
import { MAC } from "../system/sandbox/places.ts";
import { type AgentHome, confine, type Sandbox } from "../system/sandbox/sandbox.ts";
import type { Agent, TurnRequest } from "./agent.ts";
import { claudeHome } from "./claude/home.ts";
import { codexHome } from "./codex/home.ts";
import { locate } from "./program.ts";
import type { AgentSettings } from "./settings.ts";

type Work = Pick<TurnRequest, "directory" | "scratch" | "session"> &
  Partial<Pick<TurnRequest, "access" | "source" | "hidden">>;

/** Each turn gets a sandbox of its own. */
export function sandboxed(agent: Agent, settings: AgentSettings, sandbox: Sandbox): Agent {
  const needs = locate(settings, sandbox.root)
    .command.map((word) => resolve(sandbox.root, word))
    .filter((path) => existsSync(path));
  const wrapFor = (work: Work): Promise<Wrap | null> =>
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
        home: homeOf(settings, work, sandbox.root),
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

function homeOf(settings: AgentSettings, work: Work, root: string): AgentHome | undefined {
  const env = { ...process.env, ...settings.env };
  const under = (variable: string, usual: string, name: string): string =>
    resolved(join(env[variable] || join(env.HOME ?? homedir(), usual), name));
  const made = (...folders: string[]): string[] => {
    for (const folder of folders) mkdirSync(folder, { recursive: true });
    return folders;
  };
  switch (settings.type) {
    case "claude":
      return claudeHome(settings.env, work, root);
    case "codex":
      return codexHome(settings.env, work);
    case "opencode": {
      // Its sessions and its login are one database's files, which come and go. Its settings are elsewhere.
      const data = under("XDG_DATA_HOME", ".local/share", "opencode");
      const kept = made(data, under("XDG_STATE_HOME", ".local/state", "opencode"));
      const [config = ""] = made(under("XDG_CONFIG_HOME", ".config", "opencode"), join(data, "bin"));
      return { folder: config, kept, scratch: [], closed: [], read: [data], readOnly: [join(data, "bin")] };
    }
    case "gemini": {
      const folder = under("GEMINI_CLI_HOME", "", ".gemini");
      const logins = ["oauth_creds.json", "google_accounts.json"].map((name) => join(folder, name));
      const kept = [...made(join(folder, "tmp")), ...logins.filter((path) => MAC || existsSync(path))];
      return { folder, kept, scratch: ["history", "projects.json*", "installation_id"], closed: [] };
    }
    default:
      return undefined;
  }
}
