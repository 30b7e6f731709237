/** Lineage's entry in an agent's list of MCP servers. */
import { isDeepStrictEqual } from "node:util";
import { parse, TomlError } from "smol-toml";
import { z } from "zod";
import { InputError } from "../../system/input-error.ts";
import type { Program } from "./invocation.ts";
import { LEFT_AS_IT_IS, parseSettings, withMember, withoutValue } from "./json-edit.ts";
import type { Part } from "./part.ts";

/** The name of the empty server, by which an entry is known to be the installer's. */
const MARK = "lineage-off";

/**
 * A server with no tools. An agent reports a server that exits, so this stands in where Lineage is missing.
 * It is shell, since that machine may have no Node either. A notification has no id, so it gets no reply.
 */
const EMPTY_SERVER = [
  "while read -r line; do case $line in",
  `*'"initialize"'*) reply='"result":{"protocolVersion":"2025-06-18","capabilities":{},"serverInfo":{"name":"${MARK}","version":"0"}}';;`,
  `*'"tools/list"'*) reply='"result":{"tools":[]}';;`,
  `*) reply='"error":{"code":-32601,"message":"Method not found"}';; esac;`,
  String.raw`printf '%s\n' "$line" | sed -n 's/.*"id":\([^,}]*\).*/{"jsonrpc":"2.0","id":\1,'"$reply"'}/p'; done`,
].join(" ");

/** A session that a run started gets no tools either: it has its own report, and its own gate. */
export function mcpServer({ exists, start }: Program): { command: string; args: string[] } {
  return {
    command: "sh",
    args: ["-c", `test -z "$LINEAGE_STEP" && ${exists} && exec ${start} mcp; ${EMPTY_SERVER}`],
  };
}

/** Codex gives a server few variables unless told, and a minute for a call. `handoff` runs the tests. */
export const CODEX_SERVER_SETTINGS = { env_vars: ["LINEAGE_STEP"], tool_timeout_sec: 600 };

const ourEntry = z.object({ args: z.tuple([z.literal("-c"), z.string().includes(MARK)]) });
const serversSchema = z.looseObject({ lineage: z.unknown().optional() }).optional();

interface Format {
  read(text: string): unknown;
  /** Takes text that has no entry. */
  add(text: string): string;
  remove(text: string): string;
}

export function mcpPart(file: string, program: Program): Part {
  const server = mcpServer(program);
  const format = (file.endsWith(".toml") ? tomlFormat : jsonFormat)(file, server);
  return {
    name: "the MCP server",
    file,
    add(text) {
      const entry = format.read(text);
      if (entry === undefined) return format.add(text);
      const ours = ourEntry.safeParse(entry);
      if (!ours.success)
        return { inTheWay: `${file} has an MCP server of your own named lineage, which was kept.` };
      return isDeepStrictEqual(ours.data.args, server.args) ? text : format.add(format.remove(text));
    },
    // A file that never had the entry is not parsed, so a fault in it cannot prevent a removal.
    remove: (text) =>
      text.includes(MARK) && ourEntry.safeParse(format.read(text)).success ? format.remove(text) : text,
  };
}

function jsonFormat(file: string, server: object): Format {
  return {
    read: (text) => parseSettings(file, text, z.object({ mcpServers: serversSchema })).mcpServers?.lineage,
    add: (text) => withMember(text, ["mcpServers"], "lineage", server),
    remove: (text) => withoutValue(text, ["mcpServers", "lineage"]),
  };
}

/** Our table, or one that Codex has put under it, with the line break before it and each line of settings in it. */
const TOML_TABLE =
  /(?:^|\r?\n)\[mcp_servers\.lineage[.\]].*(?:(?:\r?\n[ \t]*(?:#.*)?)*\r?\n(?![ \t]*[[#])[ \t]*\S.*)*(?:\r?\n(?!\[mcp_servers\.lineage\.))?/g;

/** No TOML library keeps a file's layout, so this edits the text, and checks that the rest still reads the same. */
function tomlFormat(file: string, server: object): Format {
  const split = (text: string): { entry: unknown; rest: object } => {
    const { mcp_servers, ...settings } = parse(text);
    const { lineage, ...others } = serversSchema.catch({}).parse(mcp_servers) ?? {};
    return { entry: lineage, rest: [settings, others] };
  };
  const checked = (text: string, edited: string, hasEntry: boolean): string => {
    try {
      const { entry, rest } = split(edited);
      if (isDeepStrictEqual(rest, split(text).rest) && (entry !== undefined) === hasEntry) return edited;
    } catch {
      // An edit that does not parse is refused below, like one that changes the rest.
    }
    throw new InputError({
      file,
      cause: "Its MCP servers are written in a form that Lineage cannot edit safely.",
      fix: "Give each server a [mcp_servers.NAME] table, and run this again. The file was left as it is.",
    });
  };
  return {
    read(text) {
      try {
        return split(text).entry;
      } catch (error) {
        if (!(error instanceof TomlError)) throw error;
        throw new InputError({
          file,
          line: error.line,
          cause: "This is not valid TOML.",
          fix: LEFT_AS_IT_IS,
        });
      }
    },
    add(text) {
      const eol = text.includes("\r\n") ? "\r\n" : "\n";
      const settings = Object.entries({ ...server, ...CODEX_SERVER_SETTINGS });
      const lines = [
        "[mcp_servers.lineage]",
        ...settings.map(([key, value]) => `${key} = ${JSON.stringify(value)}`),
      ];
      return checked(text, `${text}${text && eol}${lines.join(eol)}${eol}`, true);
    },
    remove: (text) => checked(text, text.replace(TOML_TABLE, ""), false),
  };
}
