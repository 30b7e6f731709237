/** Defines the commands for connecting an agent: install, mcp, statusline and hook. */
import { Argument } from "commander";
import { JSON_FLAG, type LazyAction } from "../flags.ts";
import type { LineageCommand } from "../help.ts";
import { HOOKED_AGENT_NAMES } from "../hooked-agents.ts";

export function addConnectCommands(program: LineageCommand, lazily: LazyAction): void {
  program.group("Connect your agent:", "lineage install claude");
  program
    .command("install")
    .summary("add Lineage to your agent")
    .description(
      "add the hooks, the MCP server and the handoff and pickup commands to Claude Code or Codex; or Claude Code's status line; or the two rules to AGENTS.md or CLAUDE.md",
    )
    .addArgument(new Argument("<what>").choices([...HOOKED_AGENT_NAMES, "statusline", "rules"]))
    .option("--user", "for all your projects, in place of this one")
    .option("--plugin", "for all your projects, as a plugin of the agent")
    .option("--remove", "take it out again")
    .option(...JSON_FLAG)
    .example("lineage install claude", "Set up this project, in files that you can commit")
    .example("lineage install claude --plugin", "Set up all your projects, with the status line")
    .example("lineage install claude --remove", "Take it out of this project again")
    .action(lazily(async () => (await import("../commands/install.ts")).install));
  program
    .command("mcp")
    .summary("serve the handoff tools over MCP")
    .description("serve pick-up, the next task, handoff and the exit check over MCP, on stdio")
    .example("lineage mcp", "The command to give your MCP client")
    .action(lazily(async () => (await import("../commands/mcp.ts")).serveMcp));
  program
    .command("statusline")
    .summary("print Claude Code's status line")
    .description("print the context's size and when its cache expires, from Claude Code's JSON on stdin")
    .example("lineage statusline", "What `lineage install statusline` has Claude Code call")
    .action(lazily(async () => (await import("../commands/statusline.ts")).showStatusLine));
  program
    .command("hook")
    .summary("answer one event of the installed hooks")
    .description("answer one hook event from stdin; the installed hooks call this")
    .addArgument(new Argument("[agent]").choices(HOOKED_AGENT_NAMES))
    .option("--user", "say nothing in a repository that does not use Lineage")
    .example("lineage hook claude", "What `lineage install claude` has Claude Code call")
    .action(lazily(async () => (await import("../commands/hook.ts")).answerHook));
  program
    .command("merge-ticks <ancestor> <ours> <theirs> [reading]", { hidden: true })
    .description("merge three copies of a backlog; git calls this")
    .action(lazily(async () => (await import("../commands/merge-ticks.ts")).mergeTicksCommand));
}
