/** What Claude Code may touch of its own folder, inside the sandbox. */
import { existsSync, mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { globSync } from "tinyglobby";
import { isWithin, resolveLinks } from "../../system/paths.ts";
import { MAC } from "../../system/sandbox/known-paths.ts";
import type { AgentHome } from "../../system/sandbox/sandbox.ts";
import type { SandboxedTurn } from "../definition.ts";
import { findSessionStore, mountOf } from "../session-store.ts";
import { projectFolderName } from "./records.ts";
import { claudeFolder } from "./settings.ts";

/** Working files, which need not outlast the turn. */
const SCRATCH =
  "sessions todos tasks plans debug statsig telemetry cache backups *.lock .*.lock* .credentials.json.*";
/** Other sessions' data. The last two hold shell scripts that the user's other sessions would run. */
const CLOSED = "projects history.jsonl file-history paste-cache ide shell-snapshots session-env";
const CLOUD_LOGINS = {
  CLAUDE_CODE_USE_BEDROCK: ".aws",
  CLAUDE_CODE_USE_VERTEX: ".config/gcloud",
  CLAUDE_CODE_USE_FOUNDRY: ".azure",
};

/**
 * The auto memory of the user's checkout, if any. Claude Code keeps one for each repository, so a clone
 * would not find it.
 */
export function findMemoryFolder(home: string, root: string): string | undefined {
  const memory = join(home, "projects", projectFolderName(root), "memory");
  return existsSync(memory) ? resolveLinks(memory) : undefined;
}

export function prepareClaudeHome(
  own: Readonly<Record<string, string>>,
  turn: SandboxedTurn,
  root: string,
): AgentHome {
  const { session, access, isolated } = turn;
  const env = { ...process.env, ...own };
  const home = env.HOME ?? homedir();
  const folder = resolveLinks(claudeFolder(own));
  const projects = resolveLinks(join(folder, "projects"));
  const store = findSessionStore(session);
  const folders = [
    ...(store ? [] : findSessionFolders(projects, turn)),
    ...(MAC ? [join(folder, "session-env", session)] : []),
  ];
  for (const each of folders) mkdirSync(each, { recursive: true, mode: 0o700 });
  // Claude Code renews its login as it works. If it could not save the new one, the user would be logged out.
  const logins = [join(folder, ".credentials.json"), ...(MAC ? [join(home, "Library/Keychains")] : [])];
  const clouds = Object.entries(CLOUD_LOGINS).flatMap(([name, path]) =>
    env[name] ? [join(home, path)] : [],
  );
  return {
    folder,
    kept: [...folders, ...logins.filter((path) => existsSync(path))],
    scratch: SCRATCH.split(" "),
    closed: [...CLOSED.split(" "), ...(isolated ? ["agent-memory"] : [])],
    // If `projects` is a link, the user's sessions are outside the folder.
    ...(store && {
      mounts: [mountOf(store, "projects", join(folder, "projects"))],
      hide: isWithin(folder, projects) ? [] : [projects],
    }),
    read: [
      join(home, ".claude.json"),
      ...(access === "sealed" || isolated ? [] : [findMemoryFolder(folder, root) ?? []].flat()),
      ...clouds,
      ...(clouds.length > 0 ? [env.GOOGLE_APPLICATION_CREDENTIALS ?? []].flat() : []),
    ],
  };
}

function findSessionFolders(projects: string, { directory, session, source }: SandboxedTurn): string[] {
  // A resumed session stays in the folder where it began, whichever worktrees it has been in since.
  const began = globSync(`*/${session}.jsonl`, { cwd: projects, absolute: true }).map(dirname);
  const sessions = [directory, ...(source ? [source.directory] : [])].map((each) =>
    join(projects, projectFolderName(each)),
  );
  return [...new Set([...sessions, ...began])];
}
