/** A step's MCP servers. They are written in Claude Code's form, and other agents need them in their own. */
import { z } from "zod";

const strings = z.record(z.string(), z.coerce.string()).default({});

const servers = z.record(
  z.string(),
  z.union([
    z.object({ command: z.string(), args: z.array(z.coerce.string()).default([]), env: strings }),
    z.object({ url: z.string(), type: z.enum(["http", "sse"]).default("http"), headers: strings }),
  ]),
);

export type McpServers = z.output<typeof servers>;

export function parseMcpServers(mcp: unknown): { servers: McpServers } | { cause: string } {
  const { data, error } = servers.safeParse(mcp);
  if (data) return { servers: data };
  return {
    cause: `The MCP server "${String(error.issues[0]?.path[0])}" cannot be started. Give it \`command\` and a list of \`args\`, or \`url\``,
  };
}
