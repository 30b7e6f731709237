/** Defines the commands for connecting an agent or a shell: install, completion, mcp, statusline and hook. */
import { Argument } from "commander";
import { SHELLS } from "../completion/shells.ts";
import { JSON_FLAG, type LazyAction } from "../flags.ts";
import type { LineageCommand } from "../help.ts";
import { HOOKED_AGENT_NAMES } from "../hooked-agents.ts";

export function addConnectCommands(program: LineageCommand, lazily: LazyAction): void {
  program.group("Connect your tools:", "lineage install claude");
  program
    .command("install")
    .summary("add handoffs to Claude Code or Codex")
    .description(
      "connect Lineage to the agent that you use by hand. `claude` and `codex` add hooks, an MCP server and the handoff and pickup commands to that agent. `statusline` adds Claude Code's status line. `rules` adds instructions on handing off to AGENTS.md or CLAUDE.md",
    )
    .addArgument(
      new Argument("<what>", "what to install").choices([...HOOKED_AGENT_NAMES, "statusline", "rules"]),
    )
    .option("--user", "install it in your own settings, for all your projects")
    .option("--plugin", "install it as a plugin of the agent, for all your projects")
    .option("--remove", "uninstall it")
    .option(...JSON_FLAG)
    .example("lineage install claude", "Set up this project, in files that you can commit")
    .example("lineage install claude --plugin", "Set up all your projects, with the status line")
    .example("lineage install claude --remove", "Take it out of this project again")
    .action(lazily(async () => (await import("../commands/install.ts")).install));
  program
    .command("completion")
    .summary("print the script for Tab completion in your shell")
    .description(
      "print a script that lets your shell complete commands, flags and task ids when you press Tab",
    )
    .addArgument(new Argument("<shell>", "the shell that you use").choices(SHELLS))
    .example('eval "$(lineage completion bash)"', "For bash, add this line to ~/.bashrc")
    .example('eval "$(lineage completion zsh)"', "For zsh, add this line to ~/.zshrc, after compinit")
    .example("lineage completion fish | source", "For fish, add this line to ~/.config/fish/config.fish")
    .action(lazily(async () => (await import("../commands/completion.ts")).printCompletionScript));
  program
    .command("complete [words...]", { hidden: true })
    .description("list what may follow these words; the completion scripts call this")
    .action(lazily(async () => (await import("../commands/completion.ts")).complete));
  program
    .command("mcp")
    .summary("serve the handoff tools over MCP")
    .description(
      "run an MCP server on stdin and stdout. Its tools let an agent read the last handoff, get the next task, write a handoff and check that it may stop",
    )
    .example("lineage mcp", "The command to give your MCP client")
    .action(lazily(async () => (await import("../commands/mcp.ts")).serveMcp));
  program
    .command("statusline")
    .summary("print Claude Code's status line")
    .description(
      "print a status line with the size of the session's context and the time until its prompt cache expires. Claude Code calls this command, with JSON on stdin",
    )
    .example("lineage statusline", "What `lineage install statusline` has Claude Code call")
    .action(lazily(async () => (await import("../commands/statusline.ts")).showStatusLine));
  program
    .command("hook")
    .summary("answer one event of the installed hooks")
    .description(
      "answer one hook event, given as JSON on stdin. The hooks that `lineage install` adds call this command",
    )
    .addArgument(new Argument("[agent]", "the agent that sent the event").choices(HOOKED_AGENT_NAMES))
    .option("--user", "say nothing in a repository that does not use Lineage")
    .example("lineage hook claude", "What `lineage install claude` has Claude Code call")
    .action(lazily(async () => (await import("../commands/hook.ts")).answerHook));
  program
    .command("merge-ticks <ancestor> <ours> <theirs> [reading]", { hidden: true })
    .description("merge three copies of a backlog; git calls this")
    .action(lazily(async () => (await import("../commands/merge-ticks.ts")).mergeTicksCommand));
}
