/** The command lines that reopen a person's Claude Code session. */
import type { InteractiveArguments, SessionToOpen } from "../definition.ts";
import { parseFields, text } from "../transcripts/fields.ts";

export const claudeInteractive: InteractiveArguments = {
  resume: (session) => ["--resume", session.handle, ...modelArguments(session)],
  fork: (session) => ["--resume", session.handle, "--fork-session", ...modelArguments(session)],
  choosesModel: (flags) => flags.some((flag) => /^--model(=|$)/.test(flag)),

  // No schema is given and no tool is removed, since either would lose the fork its parent's cache.
  askFork: (session) => [
    "--print",
    "--verbose",
    "--output-format=stream-json",
    "--max-turns=8",
    "--resume",
    session.handle,
    "--fork-session",
    "--no-session-persistence",
    ...modelArguments(session),
    "--permission-mode=dontAsk",
    "--settings",
    JSON.stringify({ disableAllHooks: true, permissions: { deny: ["Edit(//**)"] } }),
  ],

  forkReplyIn(line) {
    const { type, is_error, result } = parseFields(line) ?? {};
    if (type !== "result") return undefined;
    return is_error ? { problem: text(result) } : { answer: text(result) };
  },
};

function modelArguments({ model }: SessionToOpen): string[] {
  return model ? [`--model=${model}`] : [];
}
