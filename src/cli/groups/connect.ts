import { Argument, type Command } from "commander";
import { JSON_FLAG, type Lazily } from "../flags.ts";

export function connectAgent(program: Command, lazily: Lazily): void {
  program.commandsGroup("Connect your agent:");
  program
    .command("install")
    .description("add hooks for Claude Code or Codex, or the two rules to AGENTS.md or CLAUDE.md")
    .addArgument(new Argument("<what>").choices(["claude", "codex", "rules"]))
    .option("--remove", "take them out again")
    .option(...JSON_FLAG)
    .action(lazily(async () => (await import("../commands/install.ts")).install));
  program
    .command("mcp")
    .description("serve pick-up, the next task, handoff and the exit check over MCP, on stdio")
    .action(lazily(async () => (await import("../commands/mcp.ts")).mcp));
  program
    .command("hook")
    .description("answer one hook event from stdin; the installed hooks call this")
    .addArgument(new Argument("[agent]").choices(["claude", "codex"]))
    .action(lazily(async () => (await import("../commands/hook.ts")).hook));
  program
    .command("merge-ticks <ancestor> <ours> <theirs>", { hidden: true })
    .description("merge three copies of a backlog; git calls this")
    .action(lazily(async () => (await import("../commands/merge-ticks.ts")).mergeTicksCommand));
}
