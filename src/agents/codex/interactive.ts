/** The command lines that reopen a person's Codex session. */
import type { InteractiveArguments, SessionToOpen } from "../definition.ts";
import { parseCodexEvent } from "./events.ts";

const FORK_OVERRIDES = [
  'approval_policy="never"',
  "features.hooks=false",
  "features.unbounded_connection_retries=false",
];

/** A profile or a local provider comes with its own model. `model=…` is the value of a `-c`. */
const MODEL_FLAG = /^(?:-[mp]|--(?:model|profile|oss)(?:=|$)|(?:-c=?|--config=)?model *=)/;

export const codexInteractive: InteractiveArguments = {
  resume: (session) => ["resume", session.handle, ...modelArguments(session)],
  fork: (session) => ["fork", session.handle, ...modelArguments(session)],
  forkLosesCache: true,
  choosesModel: (flags) => flags.some((flag) => MODEL_FLAG.test(flag)),

  // An ephemeral fork keeps its parent's cache key.
  askFork: (session) => [
    "exec",
    "--json",
    "--ephemeral",
    "--ignore-rules",
    "--skip-git-repo-check",
    "--sandbox=read-only",
    `--cd=${session.directory}`,
    ...modelArguments(session),
    ...FORK_OVERRIDES.flatMap((each) => ["-c", each]),
    "fork",
    session.handle,
    "-",
  ],

  forkReplyIn(line) {
    const event = parseCodexEvent(line);
    if (event?.type === "turn.failed") return { problem: event.error.message };
    const isAnswer = event?.type === "item.completed" && event.item.type === "agent_message";
    return isAnswer ? { answer: event.item.text } : undefined;
  },
};

function modelArguments({ model, effort }: SessionToOpen): string[] {
  return [
    ...(model ? [`--model=${model}`] : []),
    ...(effort ? ["-c", `model_reasoning_effort=${JSON.stringify(effort)}`] : []),
  ];
}
