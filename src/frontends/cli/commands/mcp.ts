/** `lineage mcp`: serves the MCP tools on stdio. */
import { once } from "node:events";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Command } from "commander";
import { createServer } from "../../mcp/server.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { withStopSignals } from "../signals.ts";

/** Serves until the client closes stdin or sends a signal. */
export function serveMcp(_flags: object, command: Command): Promise<ExitCode> {
  return withStopSignals(
    () => {},
    async ({ signal }) => {
      const server = serveStdio(() => createServer(process.cwd(), command.parent?.version() ?? "", signal));
      await Promise.race([once(process.stdin, "end"), once(signal, "abort")]);
      await server.close();
      return EXIT.ok;
    },
  );
}
