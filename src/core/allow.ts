/** Turns the calls that an agent was denied into entries for `allow` that permit them and their variants. */
import { listed, oneLine } from "./text.ts";
import type { Trace } from "./turn.ts";

const TOOL_RULE = /^(?:mcp__[\w*-]+|[A-Z][a-z]\w*(?:\(.*\))?)$/s;

/** Claude Code 2.1.358 edits these only with a person's approval, whatever its rules allow. */
const PROTECTED_PATH = new RegExp(
  String.raw`(?<=^|[\s/(>'"])(?:${[
    String.raw`\.(?:git|claude|vscode|idea|husky|cargo|devcontainer|yarn|mvn)`,
    String.raw`\.(?:npmrc|yarnrc(?:\.yml)?|pnp(?:mfile)?\.cjs|envrc|git(?:modules|config)|ripgreprc|bazel(?:rc|version|iskrc))`,
    String.raw`\.(?:mcp|devcontainer)\.json|\.pre-commit-config\.yaml|\.?lefthook\.ya?ml`,
    String.raw`bunfig\.toml|pyrightconfig\.json|gradle-wrapper\.properties`,
  ].join("|")})(?=$|[\s/)'"])`,
);
/** The part of a shell command that names files to write. */
const WRITES = /^(?:mkdir|touch|cp|mv|rm|tee|sed)\s.*|>.*/;

/** These need no entry, as long as they stay in the agent's folder. */
const BUILT_IN =
  /^(?:cd|pwd|ls|cat|head|tail|wc|grep|mkdir|touch|cp|mv|rm|git (?:status|diff|log|show|blame))$/;
/** Programs whose second word says what they do. */
const HAS_SUBCOMMANDS =
  /^(?:git|gh|glab|go|cargo|dotnet|swift|deno|npm|npx|pnpm|yarn|bunx?|uvx?|poetry|pip3?|mix|bundle|composer|make|just|docker|podman|kubectl|helm|terraform|aws|gcloud|az|apt(?:-get)?|brew|sudo|xargs|(?:ba|z)?sh)$/;
/** After one of these comes the name of what is run: `npm run lint`, `python -m pytest`. */
const NAMES_NEXT =
  /^(?:(?:npm|pnpm|yarn|bun|uv|poetry|bundle) (?:run|exec|dlx|x)|\S*python[\d.]* -m|gh \w+)$/;
/** Options of those programs that are followed by a value, which is then not the subcommand. */
const TAKES_VALUE =
  /^(?:-[CcfFnpuR]|--(?:git-dir|work-tree|prefix|filter|workspace|dir|directory|cwd|project|package|file|namespace|context|profile|region))$/;
/** An entry for `bash -c` would allow every command. */
const SHELL_TEXT = /^(?:\S*\/)?(?:ba|da|z)?sh (?:-\S+ )*-\w*c\b/;
const LOOP = /^(?:for|while|until|if|case)\s/;

/** "WebFetch", "Read(~/notes/**)" or "mcp__server__tool". Any other entry is a shell command. */
export function isToolRule(entry: string): boolean {
  return TOOL_RULE.test(entry);
}

/** The entry for a command. `Rscript` becomes `Rscript *`, since a capitalised word alone names a tool. */
export function commandEntry(command: string): string {
  return isToolRule(command) ? `${command} *` : command;
}

/** The entries for each command in a shell line. It does not check that they suffice to permit the line. */
export function allowEntriesOf(line: string): string[] {
  return simpleCommandsIn(line).flatMap((command) => entriesFor(command) ?? []);
}

/** Splits a shell line at `;`, `&`, `|` and newlines, and returns each command as it is written. */
export function simpleCommandsIn(line: string): string[] {
  const parts = line.replace(/[ \t]*\\\n[ \t]*/g, " ").match(/(?:"[^"]*"|'[^']*'|[<>]&|[^;&|\n])+/g) ?? [];
  return parts.map((part) => part.trim()).filter(Boolean);
}

/**
 * Advice that tells a person how to permit the denied calls. `allow` is the current setting, which the
 * suggested line includes. It is undefined on a fleet's server, which is never sent the project's commands.
 */
export function denialAdvice(
  traces: readonly Pick<Trace, "denied" | "cures">[],
  allow: readonly string[] | undefined,
): string {
  const denied = [...new Set(traces.flatMap((trace) => trace.denied))];
  if (denied.length === 0) return "";
  const remedies = traces.flatMap((trace): Remedy[] =>
    trace.cures ? [{ entries: trace.cures }] : trace.denied.map((call) => remedyFor(call, allow ?? [])),
  );
  const entries = [
    ...new Set(remedies.flatMap((remedy) => ("entries" in remedy ? remedy.entries : []))),
  ].slice(0, 10);
  const paths = [
    ...new Set(remedies.flatMap((remedy) => ("protectedPath" in remedy ? [remedy.protectedPath] : []))),
  ];
  const line = remedies.find((remedy) => "wholeShell" in remedy)?.wholeShell;
  const written = (list: readonly string[]): string => list.map((each) => JSON.stringify(each)).join(", ");
  return [
    `The agent was denied ${denied.length === 1 ? "a permission" : "permissions"}.`,
    paths.length > 0 &&
      `Claude Code protects ${listed(paths)} whatever is allowed: make that change yourself, or set \`sandbox: true\`.`,
    line &&
      `Listing single commands under \`allow\` cannot permit \`${oneLine(line, 60)}\`: set \`sandbox: true\`, or allow Claude Code \`Bash\`, which is every command.`,
    entries.length > 0 &&
      (allow
        ? `To allow what it asked for, set in lineage.yaml: allow: [${written([...new Set([...allow, ...entries])])}]`
        : `To allow what it asked for, add to the list under \`allow\` in lineage.yaml: ${written(entries)}`),
  ]
    .filter(Boolean)
    .join(" ");
}

/** What a denial calls for: new entries, a person's edit to a protected path, or allowing the whole shell. */
type Remedy = { entries: string[] } | { protectedPath: string } | { wholeShell: string };

/** The remedy for one denied call, going by how Claude Code matches its permission rules. */
function remedyFor(call: string, allow: readonly string[]): Remedy {
  const isTool = isToolRule(call);
  const line = withoutHereDocuments(call);
  const commands = simpleCommandsIn(line);
  const writes = isTool
    ? (/^Edit\(.*/.exec(call) ?? [])
    : commands.flatMap((command) => WRITES.exec(command) ?? []);
  const protectedPath = PROTECTED_PATH.exec(writes.join(" "))?.[0];
  if (protectedPath) return { protectedPath };
  if (isTool) return { entries: [call] };
  if (!commands.every(entriesFor)) return { wholeShell: call };
  const entries = allowEntriesOf(line).filter(
    (entry) => !allow.some((old) => `${entry} `.startsWith(`${old.replace(/ \*$/, "")} `)),
  );
  // If every entry is allowed already, the call was denied for its syntax or for a path outside the agent's
  // folder.
  return entries.length === 0 || cannotBeMatched(line) ? { wholeShell: call } : { entries };
}

/**
 * Strips here-documents, which are data and not commands. That includes the `"$(cat <<EOF … EOF)"` in which
 * agents write commit messages.
 */
function withoutHereDocuments(line: string): string {
  return line
    .replace(/"\$\(cat <<[^]*?(?:\n\s*\)"|$)/g, '""')
    .replace(/<<-?\s*['"]?(\w+)['"]?(.*)\n[^]*?(?:\n\s*\1\b|$)/g, "$2");
}

/**
 * Whether the line has syntax that no entry matches: an expansion, a sub-shell, a loop, a redirection out of
 * the folder, or git after a `cd`.
 */
function cannotBeMatched(line: string): boolean {
  const shell = line.replace(/'[^']*'|"(?:\\.|[^"\\])*"/g, (text) =>
    text.startsWith('"') && /(?<!\\)(?:`|\$[\w({?])/.test(text) ? "$" : "text",
  );
  return (
    /[$`(]|>\s*(?:\/tmp\/|~|\.\.)|\bcd\s.*[;&]\s*git\s/.test(shell) ||
    simpleCommandsIn(shell).some((command) => LOOP.test(command))
  );
}

/**
 * `DEBUG=1 go test ./pkg -v` gives `go test` and `DEBUG=* go test`. A variable's value is left out, since it
 * may be a secret. Undefined for a command that no entry can name without allowing far more.
 */
function entriesFor(command: string): string[] | undefined {
  const words = command.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  const start = words.findIndex((word) => !/^(?:\w+=.*|env|time|timeout|nohup|[\d.]+[smh]?)$/s.test(word));
  const [program = "", ...rest] = start < 0 ? [] : words.slice(start);
  if (program === "" || program.startsWith("#")) return [];
  const kind = commandPrefixOf(program, rest);
  if (kind === undefined) return undefined;
  const variables = words
    .slice(0, start)
    .filter((word) => word === "env" || word.includes("="))
    .map((word) => word.replace(/=.*/s, "=*"));
  return [
    ...(BUILT_IN.test(kind) ? [] : [commandEntry(kind)]),
    ...(variables.length > 0 ? [[...variables, kind].join(" ")] : []),
  ];
}

/**
 * The words that say what a command does, such as `npm run lint`. An entry matches from the start of a
 * command, so options before the subcommand stay: `git -C sub log`.
 */
function commandPrefixOf(program: string, rest: readonly string[]): string | undefined {
  if (SHELL_TEXT.test([program, ...rest].join(" "))) return undefined;
  const isName = (word: string): boolean => /^[\w@./:][\w@./:-]*$/.test(word);
  const isOption = (word: string, index: number): boolean =>
    word.startsWith("-") || (index > 0 && (/^\d+$/.test(word) || TAKES_VALUE.test(rest[index - 1] ?? "")));
  const first = HAS_SUBCOMMANDS.test(program) ? rest.findIndex((word, index) => !isOption(word, index)) : 0;
  const options = first < 0 ? rest : rest.slice(0, first);
  if (options.some((word) => !/^[\w@./:=-]+$/.test(word))) return undefined;
  const [second = "", third = ""] = rest.slice(options.length);
  const named = NAMES_NEXT.test(`${program} ${second}`) && isName(third);
  const names = named ? [second, third] : HAS_SUBCOMMANDS.test(program) && isName(second) ? [second] : [];
  return [program, ...options, ...names].join(" ");
}
