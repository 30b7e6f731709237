/** Answers an ACP agent's requests for permission from the step's access and `allow`. It is no sandbox. */
import { existsSync, lstatSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { entriesIn } from "../../core/allow.ts";
import type { TurnRequest } from "../agent.ts";
import { commandOf, type ToolCall } from "./updates.ts";

export type Policy = Pick<TurnRequest, "access" | "allow" | "directory" | "scratch" | "hidden" | "mcp">;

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

export function permissionFor(call: ToolCall, policy: Policy): Permission {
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

/** The entries that would let a refused call through: those for its kind of command, or else its own `rule`. */
export function curesFor(call: ToolCall, rule: string, policy: Policy): string[] {
  const lets = (entries: string[]): boolean =>
    permissionFor(call, { ...policy, allow: [...policy.allow, ...entries] }).allowed;
  return [call.kind === "execute" ? entriesIn(rule) : [], [rule]].find(lets) ?? [];
}

/** `elsewhere` when the line starts in another folder than the worktree's root. */
function mayRun(line: string, policy: Policy, elsewhere: boolean): boolean {
  if (policy.allow.includes(line)) return true;
  const commands = simpleCommands(line) ?? [];
  // Operands are judged from the root, so nothing may write by them from another folder.
  const changesFolder =
    elsewhere ||
    commands.some(
      ([program, folder = ""]) => program === "cd" && resolve(policy.directory, folder) !== policy.directory,
    );
  return commands.length > 0 && commands.every((words) => mayRunSimple(words, policy, changesFolder));
}

function mayRunSimple(words: readonly string[], policy: Policy, changesFolder: boolean): boolean {
  const startsWith = (prefix: readonly string[]): boolean =>
    prefix.every((word, index) =>
      /^\w+=\*$/.test(word) ? words[index]?.startsWith(word.slice(0, -1)) : words[index] === word,
    );
  const isOneOf = (programs: readonly string[]): boolean =>
    programs.some((name) => startsWith(name.split(" ")));
  // One command takes further arguments. The parts of a list, such as `rm -rf dist`, do not.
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

function mayRead(path: string, policy: Policy): boolean {
  return reaches(path, [policy.directory, policy.scratch], policy);
}

function mayWrite(path: string, policy: Policy): boolean {
  const hidden = [...policy.hidden, join(policy.directory, ".git")];
  const isRoot = followed(resolve(policy.directory, path)) === followed(policy.directory);
  return policy.access === "edit" && !isRoot && reaches(path, [policy.directory], { ...policy, hidden });
}

function reaches(path: string, folders: readonly string[], { directory, hidden }: Policy): boolean {
  const real = followed(resolve(directory, path));
  const holds = (folder: string): boolean => `${real}${sep}`.startsWith(`${followed(folder)}${sep}`);
  return !path.startsWith("~") && folders.some(holds) && !hidden.some(holds);
}

/** A path with its links followed, as far as it exists. */
function followed(path: string, links = 0): string {
  if (existsSync(path)) return realpathSync(path);
  const dangling =
    existsSync(dirname(path)) &&
    statSync(dirname(path)).isDirectory() &&
    lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  if (dangling)
    return links < MAX_LINKS ? followed(resolve(dirname(path), readlinkSync(path)), links + 1) : sep;
  return dirname(path) === path ? path : join(followed(dirname(path), links), basename(path));
}
