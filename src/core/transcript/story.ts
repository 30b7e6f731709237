/** What a session said and did, read from its transcript. Times are milliseconds since 1970. */

export interface CommandRun {
  kind: "command";
  at: number;
  endedAt: number;
  command: string;
  /** Null when the transcript does not say. */
  ok: boolean | null;
  /** The end of its output, after the first line that reports a failure. */
  output: string;
  /** For a handoff: the file names of the log entries in its output. */
  entries?: string[];
  /** For a pick-up: the file name of the entry that it showed, and whether it asked for that work by name. */
  pickedUp?: { path: string; named: boolean };
}

export interface FileUse {
  kind: "file";
  at: number;
  /** As the agent gave it: absolute, or from the session's folder. */
  path: string;
  use: "read" | "edited" | "deleted";
  /** A hash of the whole file as the session then knew it, if the transcript has its content. */
  fingerprint?: string;
}

export type StoryEvent =
  | CommandRun
  | FileUse
  /** A person's prompt. `endedAt` is the time of the last record in the turn that it began. */
  | { kind: "prompt"; at: number; endedAt: number; text: string }
  /** What a person said within a turn: a queued message, the reason for a refusal, or an answer to a form. */
  | { kind: "interjection"; at: number; text: string; question?: string }
  /** What a compaction wrote of the work as a whole, and of the work then in hand. Either may be empty. */
  | { kind: "summary"; at: number; background: string; current: string }
  /** What the agent said. */
  | { kind: "words"; at: number; text: string }
  /** The steps of the agent's own to-do list that are still open. */
  | { kind: "plan"; at: number; steps: string[] };

/** Why the last turn did not come to its end. */
export interface CutShort {
  /** `silence` is a transcript that just stops, as after a kill, or while the session still runs. */
  by: "silence" | "user" | "error";
  /** The agent's message for an error, such as a usage limit. */
  message?: string;
  /** The tool calls that had no result, or were interrupted. */
  calls: OpenCall[];
}

export interface OpenCall {
  tool: string;
  /** Its command, path or description. */
  subject: string;
  edits: boolean;
}

export interface Story {
  /** Oldest first, without the turns that were rewound. */
  events: StoryEvent[];
  startedAt: number;
  endedAt: number;
  /** The model and effort that the agent was asked to use, which a resume must pass again. */
  model?: string;
  effort?: string;
  /** The size of the context, when a compaction came after the last request. 0 when it is not known. */
  compactedTo?: number;
  cutShort?: CutShort;
  /** The git branch that the transcript last names. */
  branch?: string;
  /** Each session whose records the story holds, with the time of its last one. A fork's has its parent too. */
  lastRecordOf?: Record<string, number>;
}

export function eventsOfKind<Kind extends StoryEvent["kind"]>(
  { events }: Pick<Story, "events">,
  kind: Kind,
): Extract<StoryEvent, { kind: Kind }>[] {
  return events.filter((each): each is Extract<StoryEvent, { kind: Kind }> => each.kind === kind);
}

/** A file's time comes from a coarser clock than a transcript's, and may be a little behind it. */
const CLOCK_SLACK_MS = 20;

/** Whether the session was in a turn at that time, so that a change then was most likely its own. */
export function wasInTurn(story: Story, time: number): boolean {
  return eventsOfKind(story, "prompt").some(
    ({ at, endedAt }) => time >= at - CLOCK_SLACK_MS && time <= endedAt,
  );
}

/** How often in a row the session's last command failed again after an edit. */
export function failedFixes({ events }: Story): number {
  const last = eventsOfKind({ events }, "command").at(-1);
  let [fixes, edited] = [0, false];
  for (const each of last?.ok === false ? events.slice(0, events.indexOf(last)).toReversed() : []) {
    if (each.kind === "file" && each.use !== "read") edited = true;
    if (each.kind !== "command" || each.command !== last?.command) continue;
    if (each.ok !== false) break;
    if (edited) fixes++;
    edited = false;
  }
  return fixes;
}
