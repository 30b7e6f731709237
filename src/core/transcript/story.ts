/** What a session said and did, read from its transcript. Times are milliseconds since 1970. */

export interface CommandRun {
  kind: "command";
  at: number;
  endedAt: number;
  command: string;
  /** Null when the transcript does not say. */
  ok: boolean | null;
  /** The end of its output. */
  output: string;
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
  /** What the agent said. */
  | { kind: "words"; at: number; text: string }
  /** The steps of the agent's own to-do list that are still open. */
  | { kind: "plan"; at: number; steps: string[] };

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
}

export function eventsOfKind<Kind extends StoryEvent["kind"]>(
  { events }: Pick<Story, "events">,
  kind: Kind,
): Extract<StoryEvent, { kind: Kind }>[] {
  return events.filter((each): each is Extract<StoryEvent, { kind: Kind }> => each.kind === kind);
}

const RECENT = 30;

/** Keeps the first prompt and the most recent events, which is all that a brief uses. */
export function abridged(story: Story): Story {
  const recent = (["prompt", "command", "words", "plan"] as const).flatMap((kind) =>
    eventsOfKind(story, kind).slice(-RECENT),
  );
  const kept = new Set<StoryEvent | undefined>([eventsOfKind(story, "prompt")[0], ...recent]);
  return { ...story, events: story.events.filter((each) => kept.has(each)) };
}

/** A file's time comes from a coarser clock than a transcript's, and may be a little behind it. */
const CLOCK_SLACK_MS = 20;

/** Whether the session was in a turn at that time, so that a change then was most likely its own. */
export function wasInTurn(story: Story, time: number): boolean {
  return eventsOfKind(story, "prompt").some(
    ({ at, endedAt }) => time >= at - CLOCK_SLACK_MS && time <= endedAt,
  );
}

/** Whether the session itself was recording a handoff at that time. */
export function wasHandingOff(story: Story, time: number): boolean {
  return eventsOfKind(story, "command").some(
    ({ command, at, endedAt }) => command.includes("handoff") && time >= at && time <= endedAt,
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
