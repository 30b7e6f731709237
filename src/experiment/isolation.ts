/**
 * Wraps an agent so that its work in one arm cannot reach another through a session, a prompt cache or its
 * memory files.
 */
import { randomUUID } from "node:crypto";
import type { Agent, TurnRequest } from "../agents/agent.ts";

/** Set by shells, direnv, package managers' scripts, CI and Claude Code's hooks. */
const NAMES_CHECKOUT =
  /^(?:_|OLDPWD|DIRENV_\w+|INIT_CWD|PROJECT_CWD|PNPM_SCRIPT_SRC_DIR|npm_config_local_prefix|npm_(?:package|lifecycle)_\w+|GITHUB_WORKSPACE|CI_PROJECT_DIR|CLAUDE_PROJECT_DIR)$/;

export interface Isolation {
  /** The lead-in's sessions that other arms start from too. */
  shared: ReadonlySet<string>;
  /** This arm's copy of each, once it has one. */
  forks: Readonly<Record<string, string>>;
  onFork(session: string, copy: string): void;
  /** The judge's files. */
  hidden: readonly string[];
  /** Whether the network is closed, so that no tool may search the web through the model's host. */
  offline: boolean;
}

/**
 * The journey resumes a shared session just as in a run, so its decisions and its journal are the same. The
 * wrapped agent gets the arm's own fork or copy of that session instead.
 */
export function isolatedAgent(agent: Agent, isolation: Isolation): Agent {
  return {
    ...agent,
    async recount(killed) {
      const session = isolation.shared.has(killed.session) ? isolation.forks[killed.session] : killed.session;
      return session === undefined ? undefined : agent.recount?.({ ...killed, session });
    },
    async turn(asked) {
      const request = withOwnSession(asked, isolation, agent);
      const isOwnAlready = request.start.how === "resume" && request.start.session === request.session;
      let forking = asked.start.how === "resume" && !isOwnAlready;
      // Record the fork only once the model has answered. Before that, its session may not exist.
      const recordFork = (): void => {
        if (forking) isolation.onFork(asked.session, request.session);
        forking = false;
      };
      const turn = await agent.turn({
        ...request,
        prompt: isOwnAlready ? request.prompt : withNonce(request),
        hidden: [...request.hidden, ...isolation.hidden],
        isolated: true,
        offline: isolation.offline,
        // Claude Code keeps one memory for all of a repository's worktrees, and any agent may be a wrapper of it.
        env: { ...withoutCheckout(), ...request.env, CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1" },
        onResponse(usage) {
          recordFork();
          request.onResponse(usage);
        },
      });
      if (turn.requests > 0) recordFork();
      return turn;
    },
  };
}

function withOwnSession(request: TurnRequest, { shared, forks }: Isolation, agent: Agent): TurnRequest {
  const { start } = request;
  if (start.how === "new" || !shared.has(start.session)) return request;
  const copy = forks[start.session];
  if (start.how === "fork") return { ...request, start: { how: "fork", session: copy ?? start.session } };
  return copy
    ? { ...request, start: { how: "resume", session: copy }, session: copy }
    : {
        ...request,
        start: { how: agent.resumesCopies ? "resume" : "fork", session: start.session },
        session: randomUUID(),
      };
}

/** The variables that tell where the user started Lineage. An undefined value removes one. */
function withoutCheckout(): NodeJS.ProcessEnv {
  const names = Object.keys(process.env).filter((name) => NAMES_CHECKOUT.test(name));
  return Object.fromEntries(names.map((name) => [name, undefined]));
}

/** Two arms often send the same prompt, and the second would read it from the cache that the first paid for. */
function withNonce({ session, prompt }: TurnRequest): string {
  return `(Reference ${session.slice(0, 13)}. It needs no action.)\n\n${prompt}`;
}
