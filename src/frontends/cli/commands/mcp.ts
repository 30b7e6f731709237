import { once } from "node:events";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Command } from "commander";
import { createServer } from "../../mcp/server.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { withStops } from "../signals.ts";

/** Serves until the client closes stdin or sends a signal. */
export function mcp(_flags: object, command: Command): Promise<ExitCode> {
  return withStops(
    () => {},
    async ({ signal }) => {
      const server = serveStdio(() => createServer(process.cwd(), command.parent?.version() ?? "", signal));
      await Promise.race([once(process.stdin, "end"), once(signal, "abort")]);
      await server.close();
      return EXIT.ok;
    },
  );
}
