/** Claude Code's command line. It remembers no flag across a resume, so every turn passes them all. */
import { join, sep } from "node:path";
import { isToolRule, simpleCommandsIn } from "../../core/allow.ts";
import type { CommandSeconds } from "../../core/memory/test-time.ts";
import { reportJsonSchema } from "../../core/report-schema.ts";
import type { TurnRequest } from "../agent.ts";
import { WITHOUT_OUTER_SESSION } from "./records.ts";
import type { ClaudeSettings } from "./settings.ts";

const SEALED_TOOLS = ["Read", "Grep", "Glob"];
/** These would move the work to another folder, where the gate does not look. */
const WORKTREE_TOOLS = ["EnterWorktree", "Agent(isolation:worktree)"];
const WEB_TOOLS = ["WebFetch", "WebSearch"];
/** The most that Claude Code itself lets a shell command take. */
const BASH_MAX_MS = 600_000;

/**
 * `home` is Claude Code's own folder, which holds its transcripts. `memory` is the checkout's auto memory
 * folder. `hooks` are added to the user's own.
 */
export function argumentsFor(
  request: TurnRequest,
  settings: ClaudeSettings,
  { home, memory, hooks }: { home: string; memory?: string; hooks?: object },
): string[] {
  const { access, budget, start, session, offline } = request;
  const option = (flag: string, value: string | number | undefined): string[] =>
    value === undefined ? [] : [flag, String(value)];
  const { sandboxed } = settings;
  // A company's policy can forbid bypassing permissions. These rules then still allow nearly all.
  const allow = [...allowRules(request), ...(sandboxed ? toolsInSandbox(request) : [])];
  const deny = [...(sandboxed ? WORKTREE_TOOLS : denyRules(request, home)), ...(offline ? WEB_TOOLS : [])];
  const sealed = access === "sealed";
  const usualMode = access === "edit" ? settings.permissionMode : "dontAsk";
  const tools = [
    ...SEALED_TOOLS,
    ...allow.filter((rule) => !rule.startsWith("mcp__")).map((rule) => rule.replace(/\(.*/s, "")),
  ];
  return [
    "--print",
    "--verbose",
    ...option("--output-format", "stream-json"),
    ...option("--resume", start.how === "new" ? undefined : start.session),
    ...(start.how === "fork" ? ["--fork-session"] : []),
    ...option("--session-id", start.how === "resume" ? undefined : session),
    ...option("--model", request.model),
    ...option("--effort", request.effort),
    ...option("--max-turns", budget.turns),
    ...option("--max-budget-usd", budget.usd?.toFixed(6)),
    ...option("--json-schema", JSON.stringify(reportJsonSchema())),
    ...option("--permission-mode", sandboxed && usualMode !== "auto" ? "bypassPermissions" : usualMode),
    // The user's own settings still load, since they may hold a login or a gateway.
    ...option(
      "--settings",
      JSON.stringify({
        permissions: { allow, deny },
        hooks,
        // Its own sandbox cannot start inside another.
        ...(sandboxed && { sandbox: { enabled: false } }),
        ...(!sealed && memory && { autoMemoryDirectory: memory }),
        ...(sealed && { autoMemoryEnabled: false, includeGitInstructions: false, disableAllHooks: true }),
      }),
    ),
    // Only a sealed session loses tools: with a different list, a later fork of a plan would miss the cache.
    ...(sealed ? ["--tools", [...new Set(tools)].join(), "--disable-slash-commands"] : []),
    ...(sealed || offline ? ["--strict-mcp-config"] : []),
    ...option(
      "--mcp-config",
      Object.keys(request.mcp).length > 0 ? JSON.stringify({ mcpServers: request.mcp }) : undefined,
    ),
  ];
}

export function environmentFor(
  { access, commandSeconds }: TurnRequest,
  settings: ClaudeSettings,
): NodeJS.ProcessEnv {
  return {
    ...(commandSeconds !== undefined && bashLimits(commandSeconds, { ...process.env, ...settings.env })),
    // Otherwise "@path" in a task's text would be replaced by that file's content.
    CLAUDE_CODE_DISABLE_FILE_MENTIONS: "1",
    // Otherwise a turn can end while its sub-agents and commands are still going.
    CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
    ...WITHOUT_OUTER_SESSION,
    // Otherwise it refuses to bypass permissions as root, and would try to replace itself.
    ...(settings.sandboxed && { IS_SANDBOX: "1", DISABLE_AUTOUPDATER: "1" }),
    ...(access === "sealed" && { CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1", CLAUDE_CODE_DISABLE_CLAUDE_MDS: "1" }),
  };
}

/** Time limits for shell commands. Claude Code's maximum is never lowered, and the user's own values win. */
function bashLimits(seconds: CommandSeconds, user: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const most = Number(user.BASH_MAX_TIMEOUT_MS) || Math.max(Math.ceil(seconds.most * 1000), BASH_MAX_MS);
  // Claude Code would raise the user's maximum to a default that is above it.
  const usual = Number(user.BASH_DEFAULT_TIMEOUT_MS) || Math.min(Math.ceil(seconds.usual * 1000), most);
  return { BASH_DEFAULT_TIMEOUT_MS: String(usual), BASH_MAX_TIMEOUT_MS: String(most) };
}

function toolsInSandbox({ access }: TurnRequest): string[] {
  return ["Bash", "Read", "Edit", "Write", ...(access === "sealed" ? [] : WEB_TOOLS)];
}

/** Git gets no rule. Claude Code allows its read-only forms itself, and a rule would let `--output` through. */
function allowRules({ access, allow, mcp, scratch }: TurnRequest): string[] {
  const rules = allow.flatMap((entry) => (isToolRule(entry) ? [entry] : commandRules(entry)));
  return [
    ...new Set([
      ...rules,
      // Renaming is editing. Claude Code still refuses a path outside the worktree.
      ...(access === "edit" ? ["Bash(mv:*)"] : []),
      ...Object.keys(mcp).map((server) => `mcp__${server}`),
      `Read(${rulePath(scratch)}/**)`,
    ]),
  ];
}

/** Rules that allow the whole line, and each simple command in it with any further arguments. */
function commandRules(line: string): string[] {
  const escaped = (command: string): string => command.trim().replace(/[\\()]/g, "\\$&");
  const prefixes = simpleCommandsIn(line)
    .map((command) => escaped(command.replace(/\s+\*$/, "")))
    // In a rule that ends in ":*", the star of `DEBUG=* go test` would stand for itself.
    .map((command) => (/^(?:env )?\w+=\* /.test(command) ? `${command} *` : `${command}:*`));
  return [escaped(line), ...prefixes].map((rule) => `Bash(${rule})`);
}

function denyRules({ access, directory, hidden }: TurnRequest, home: string): string[] {
  const paths = [...hidden, ...(access === "sealed" ? [home, join(directory, ".git")] : [])];
  // Any rule against reading makes Claude Code refuse every command with a `cd` in it. So only a
  // sealed session, which has no shell, gets one. By default the others cannot read outside their worktree.
  const tools = access === "sealed" ? ["Read", "Edit"] : ["Edit"];
  return [
    ...WORKTREE_TOOLS,
    ...paths.flatMap((path) =>
      tools.flatMap((tool) => [`${tool}(${rulePath(path)})`, `${tool}(${rulePath(path)}/**)`]),
    ),
    // The user's own settings could otherwise allow a read-only session to write.
    ...(access === "edit" ? [] : [`Edit(${rulePath(directory)}/**)`]),
  ];
}

/** In a rule, an absolute path starts with two slashes, and a Windows drive is a folder. */
function rulePath(path: string): string {
  const posix = path
    .replaceAll(sep, "/")
    .replace(/^([A-Za-z]):/, (_, drive: string) => `/${drive.toLowerCase()}`);
  return `/${posix.replace(/[()[\]]/g, "?")}`;
}
