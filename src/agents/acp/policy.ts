/** Answers an ACP agent's requests for permission from the step's access and `allow`. It is no sandbox. */
import { existsSync, lstatSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { allowEntriesOf } from "../../core/allow.ts";
import type { TurnRequest } from "../agent.ts";
import { commandOf, type ToolCall } from "./updates.ts";

export type PermissionPolicy = Pick<
  TurnRequest,
  "access" | "allow" | "directory" | "scratch" | "hidden" | "mcp"
>;

/** `rule` is the entry under `allow` that would have let a refused call through, if any would. */
export type Permission = { allowed: true } | { allowed: false; rule?: string };

const GIT_READERS = ["status", "diff", "log", "show", "blame", "ls-files", "rev-parse"].map(
  (verb) => `git ${verb}`,
);
const READERS = ["cd", "pwd", "ls", "cat", "head", "tail", "wc", "grep", ...GIT_READERS];
const WRITERS = ["mkdir", "touch", "cp", "mv", "rm"];
/** Options that write a file, run a program or hide a path. */
const UNSAFE_OPTION = /^--(out|ext)|^-.*(\/|\.\.|~)/;
const MAX_LINKS = 40;
/** Where agents put a path in a tool's input. */
const PATH_KEY = /^(file_?path|dir_?path|path|cwd|workdir|parentDir)$/i;

export function permissionFor(call: ToolCall, policy: PermissionPolicy): Permission {
  const inputs = Object.entries(call.rawInput ?? {}).filter(([key]) => PATH_KEY.test(key));
  const paths = [
    ...(call.locations ?? []).map(({ path }) => path),
    ...inputs.map(([, path]) => String(path)),
  ];
  const allowedIf = (allowed: boolean, rule?: string): Permission =>
    allowed ? { allowed } : { allowed, rule };
  const readable = paths.every((path) => mayRead(path, policy));
  switch (call.kind) {
    case "think":
      return { allowed: true };
    case "read":
      return allowedIf(readable && paths.length > 0);
    case "search":
      // With no path, it searches the worktree.
      return allowedIf(readable);
    case "edit":
    case "delete":
    case "move":
      return allowedIf(paths.length > 0 && paths.every((path) => mayWrite(path, policy)));
    case "execute":
      return allowedIf(
        readable &&
          mayRun(
            commandOf(call).trim(),
            policy,
            paths.some((path) => resolve(policy.directory, path) !== policy.directory),
          ),
        commandOf(call).trim(),
      );
    case "fetch":
      return allowedIf(policy.allow.includes("WebFetch"), "WebFetch");
    default: {
      const { title = "" } = call;
      // OpenCode and Gemini CLI each name an MCP server's tools in their own way.
      const served = Object.keys(policy.mcp).some(
        (name) => title.startsWith(`${name}_`) || title.endsWith(`(${name} MCP Server)`),
      );
      return allowedIf(served || policy.allow.includes(title), title || undefined);
    }
  }
}

/** The `allow` entries that would permit a refused call: general ones for its commands, or else its exact `rule`. */
export function allowEntriesFor(call: ToolCall, rule: string, policy: PermissionPolicy): string[] {
  const permits = (entries: string[]): boolean =>
    permissionFor(call, { ...policy, allow: [...policy.allow, ...entries] }).allowed;
  return [call.kind === "execute" ? allowEntriesOf(rule) : [], [rule]].find(permits) ?? [];
}

/** `elsewhere` when the line starts in another folder than the worktree's root. */
function mayRun(line: string, policy: PermissionPolicy, elsewhere: boolean): boolean {
  if (policy.allow.includes(line)) return true;
  const commands = simpleCommands(line) ?? [];
  // Paths are checked relative to the root, so a line that runs in another folder may not write.
  const changesFolder =
    elsewhere ||
    commands.some(
      ([program, folder = ""]) => program === "cd" && resolve(policy.directory, folder) !== policy.directory,
    );
  return commands.length > 0 && commands.every((words) => mayRunSimple(words, policy, changesFolder));
}

function mayRunSimple(words: readonly string[], policy: PermissionPolicy, changesFolder: boolean): boolean {
  const startsWith = (prefix: readonly string[]): boolean =>
    prefix.every((word, index) =>
      /^\w+=\*$/.test(word) ? words[index]?.startsWith(word.slice(0, -1)) : words[index] === word,
    );
  const isOneOf = (programs: readonly string[]): boolean =>
    programs.some((name) => startsWith(name.split(" ")));
  // An entry of one command allows further arguments. In an entry such as `rm -rf dist && make`, each part must match exactly.
  const entries = policy.allow.map((entry) => simpleCommands(entry.replace(/\s+\*\s*$/, "")) ?? []);
  if (
    entries.some((parts) =>
      parts.some((part) => startsWith(part) && (parts.length === 1 || part.length === words.length)),
    )
  )
    return true;
  if (policy.access === "sealed" || words.some((word) => UNSAFE_OPTION.test(word))) return false;
  const operands = words.slice(1).filter((word) => !word.startsWith("-"));
  // With no operand, `cd` goes home.
  if (words[0] === "cd" && operands.length === 0) return false;
  // A pattern that starts with a dot can match the parent folder.
  if (operands.some((path) => /(^|\/)\.[^/]*[*?[]/.test(path))) return false;
  if (isOneOf(READERS)) return operands.every((path) => mayRead(path, policy));
  // What a pattern would match is not known here.
  return (
    isOneOf(WRITERS) &&
    !changesFolder &&
    operands.every((path) => !/[*?[]/.test(path) && mayWrite(path, policy))
  );
}

/**
 * The words of each command in a list or pipeline. Undefined for a line whose effect cannot be read
 * from its words: one with an expansion, a redirection to a file, an escape or a sub-shell.
 */
function simpleCommands(line: string): string[][] | undefined {
  const plain = line.replace(/\s(2>&1|[12]?>\s*\/dev\/null)(?=$|[\s;&|])/g, "");
  const token = /((?:'[^']*'|"[^"$`\\]*"|[^\s'"$`\\;&|<>(){}#])+)|([;&|\n]+)|[ \t]+|(.)/gs;
  const commands: string[][] = [[]];
  for (const [, word, separator, other] of plain.matchAll(token)) {
    if (other) return undefined;
    if (separator) commands.push([]);
    if (word) commands.at(-1)?.push(word.replace(/'([^']*)'|"([^"]*)"/g, "$1$2"));
  }
  return commands.filter((words) => words.length > 0);
}

function mayRead(path: string, policy: PermissionPolicy): boolean {
  return isVisibleIn(path, [policy.directory, policy.scratch], policy);
}

function mayWrite(path: string, policy: PermissionPolicy): boolean {
  const hidden = [...policy.hidden, join(policy.directory, ".git")];
  const isRoot = resolveLinks(resolve(policy.directory, path)) === resolveLinks(policy.directory);
  return policy.access === "edit" && !isRoot && isVisibleIn(path, [policy.directory], { ...policy, hidden });
}

function isVisibleIn(
  path: string,
  folders: readonly string[],
  { directory, hidden }: PermissionPolicy,
): boolean {
  const real = resolveLinks(resolve(directory, path));
  const contains = (folder: string): boolean => `${real}${sep}`.startsWith(`${resolveLinks(folder)}${sep}`);
  return !path.startsWith("~") && folders.some(contains) && !hidden.some(contains);
}

/** A path with its links followed, as far as it exists. */
function resolveLinks(path: string, links = 0): string {
  if (existsSync(path)) return realpathSync(path);
  const dangling =
    existsSync(dirname(path)) &&
    statSync(dirname(path)).isDirectory() &&
    lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  if (dangling)
    return links < MAX_LINKS ? resolveLinks(resolve(dirname(path), readlinkSync(path)), links + 1) : sep;
  return dirname(path) === path ? path : join(resolveLinks(dirname(path), links), basename(path));
}
