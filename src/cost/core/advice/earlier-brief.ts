/**
 * The wording of a brief that is read back. A session that was itself continued begins with a brief, and
 * what still holds of that one goes into the next.
 */
import type { Report } from "../../../core/report.ts";
import { eventsOfKind, type Story } from "../../../core/transcript/story.ts";
import type { Request } from "./requests.ts";

export const LABELS = {
  goal: "Goal",
  handoffs: "Its handoffs, newest first",
  pickedUp: "The handoff that it picked up",
  edited: "Edited",
  read: "Also read",
  transcript: "Search its transcript for more",
  account: "Taken from the session's transcript, and unverified",
  fork: "In the session's own words, and unverified",
  rules: "Rules that the user gave on the way",
  summary: "From its last compaction's summary",
  requests: "The user's last requests, oldest first",
  commands: "Last commands",
  stopped: "It stopped in mid-turn",
  plan: "Still on its to-do list",
  before: "Where the session before it had stopped",
  words: "Last state, in its own words",
} as const;

/** The first and last sentences of the default `take-over` prompt. */
const PROMPT_START = "You are taking over from an earlier session";
const PROMPT_END = /\n+Say in a few lines where the work stands.*/s;
/** How `continue` and `take` begin when they reopen a session. */
const REOPENING = /^(Since your last turn, some of what you believed|A person has taken this task over)/;
export const SUPERSEDED = "SUPERSEDED";

export interface EarlierBrief {
  /** With its goal. They are dated just before the session that was given them. */
  requests: Request[];
  goal: Request;
  commands: string[];
  rules: string[];
  summary: string;
  plan: string[];
  /** Its last words, or what its fork wrote. */
  state: string;
  /** Whether a refutation had superseded its conclusions. */
  superseded: boolean;
  refuted: Report["refuted"];
  files: Record<"read" | "edited", string[]>;
  /** The paths of the log entries that it drew on. */
  handoffs: string[];
  pickedUp: string | undefined;
  transcript: string | undefined;
}

export function requestLine(text: string, question: string | undefined): string {
  return question ? `${text} [in answer to: ${question}]` : text;
}

/** Names each folder once: "src/{a.ts, b.ts}, README.md". */
export function groupedPaths(paths: readonly string[]): string {
  const folders = new Map<string, string[]>();
  for (const path of paths) {
    const cut = path.lastIndexOf("/") + 1;
    folders.set(path.slice(0, cut), [...(folders.get(path.slice(0, cut)) ?? []), path.slice(cut)]);
  }
  return [...folders]
    .map(([folder, names]) =>
      folder && names.length > 1 ? `${folder}{${names.join(", ")}}` : folder + names.join(", "),
    )
    .join(", ");
}

function ungroupedPaths(line: string): string[] {
  return line
    .replace(/ and \d+ more$/, "")
    .replace(/(?<=^|, )([^,{]*\/)\{([^}]*)\}/g, (_, folder: string, names: string) =>
      names
        .split(", ")
        .map((name) => folder + name)
        .join(", "),
    )
    .split(", ")
    .filter(Boolean);
}

/** Whether a prompt is one of Lineage's briefs, in the default wording or in a project's own. */
function isBrief(prompt: string): boolean {
  const isMarked = [LABELS.transcript, LABELS.account, LABELS.fork].some((label) =>
    prompt.includes(`\n${label}:`),
  );
  return prompt.startsWith(PROMPT_START) || (isMarked && /^Goal: /m.test(prompt));
}

/** Whether Lineage wrote the prompt, so that it is no request of the user's. */
export function isLineagesOwn(prompt: string): boolean {
  return isBrief(prompt) || REOPENING.test(prompt);
}

/** The brief with which the session began, if it did. It also reads the briefs of 0.1. */
export function earlierBriefIn(story: Story): EarlierBrief | undefined {
  const [first] = eventsOfKind(story, "prompt");
  if (!first || !isBrief(first.text)) return undefined;
  const whole = first.text.replace(PROMPT_END, "").replace(/(^|\s)\\@/g, "$1@");
  const [head = "", fork] = whole.split(new RegExp(`^${LABELS.fork}.*\\n`, "m"), 2);
  const lines = head.split("\n");
  const value = (label: string): string | undefined =>
    lines.find((line) => line.startsWith(`${label}: `))?.slice(label.length + 2);
  const items = (label: string): string[] => {
    const rest = lines.slice(lines.findIndex((line) => line.startsWith(label)) + 1 || lines.length);
    const end = rest.findIndex((line) => !line.startsWith("- "));
    return rest.slice(0, end < 0 ? undefined : end).map((line) => line.slice(2));
  };

  const at = first.at - 1;
  const requestIn = (line: string): Request => {
    const [, text = line, question] = /^(.*) \[(?:in answer to: (.*)|said during: .*)\]$/.exec(line) ?? [];
    return { at, text, question };
  };
  const listed = [...items(LABELS.requests), ...items("Later requests")].map(requestIn);
  const named = requestIn(
    value("The first request, at more length") ?? value(LABELS.goal) ?? lines.slice(1).join("\n").trim(),
  );
  const goal = listed.findLast(({ text }) => text.startsWith(named.text.replace(/…$/, ""))) ?? named;
  const stopped = lines.filter((line) => line.startsWith(`${LABELS.stopped}: `));
  const words = items(LABELS.words);
  return {
    requests: goal === named ? [goal, ...listed] : listed,
    goal,
    commands: items(LABELS.commands),
    rules: items(LABELS.rules),
    summary: items(LABELS.summary).join(" "),
    plan: items(LABELS.plan),
    state: fork ?? (words.length > 0 ? [...stopped, ...words] : items(LABELS.before)).join(" "),
    superseded: whole.includes(`(${SUPERSEDED}`),
    refuted: items("Proved wrong").flatMap((line) => {
      const [, claim, why = ""] = /^Refuted: "(.*?)"(?:\. Why: (.*?))?(?: \(r-\w+\))?$/.exec(line) ?? [];
      return claim ? [{ claim, why }] : [];
    }),
    files: {
      edited: ungroupedPaths(value(LABELS.edited) ?? value("Changed so far, and in this directory") ?? ""),
      read: ungroupedPaths(value(LABELS.read) ?? ""),
    },
    handoffs: ungroupedPaths(value(LABELS.handoffs) ?? ""),
    pickedUp: value(LABELS.pickedUp),
    transcript: value(LABELS.transcript),
  };
}
