/** Puts a task's commit message together. */
import type { Task } from "../task.ts";
import { oneLine, paragraphs } from "../text.ts";
import type { Account } from "./account.ts";
import { bodyFrom, harmless } from "./body.ts";
import type { Convention } from "./convention.ts";
import { subjectIn } from "./subject.ts";

export type Trailer = readonly [key: string, value: string];

/** The parts of a message, each ready to use, as a `commit_message` names them. One may be empty. */
export type MessageParts = Record<(typeof PART_NAMES)[number], string>;
export const PART_NAMES = ["subject", "body", "proof", "agent"] as const;

/** Suggested where a hook asks for Conventional Commits, and nothing else in the repository does. */
export const CONVENTIONAL_TEMPLATE = "feat: {{ task.subject }}\n\n{{ body }}\n\n{{ proof }}";

const AGENT_TRAILER = "Assisted-by";
/** The entry has the rest of a longer text. */
const MAX_TEXT = 3000;

export function partsOf(convention: Convention, task: Task, account: Account): MessageParts {
  const { id, title } = task;
  const offered = harmless(oneLine(harmless(account.subject)));
  const subject = subjectIn(convention, { id, title, offered, files: account.files });
  const says = (text: string, other: string): boolean => wordsOf(text).includes(wordsOf(other));
  const body = says(subject, account.body) ? "" : account.body;
  // A title that the subject could not hold is not lost.
  const isCut =
    title.length > convention.width / 2 && !says(subject, title) && !says(subject, offered || title);
  const form = { strict: convention.style === "conventional" };
  return {
    subject,
    body: bodyFrom(paragraphs(isCut && !says(body, title) && title, cut(body)), form),
    proof: bodyFrom(cut(account.proof), form),
    agent: harmless(oneLine(account.agents.join(", "), 80)),
  };
}

/** The message where there is no `commit_message`. */
export function messageFrom(
  { subject, body, proof, agent }: MessageParts,
  trailers: readonly Trailer[],
): string {
  return withTrailers(paragraphs(subject, body, proof), [[AGENT_TRAILER, agent], ...trailers]);
}

/** A last paragraph of trailers, such as a template may end with. A `body` never does, since `bodyFrom` rewords them. */
const TRAILERS = /\n\n(?:\w+: .*\n)*\w+-[\w-]+: .*(?:\n[\w-]+: .*)*$/;

/** Git reads trailers only in the last paragraph. A trailer with no value is left out, and no value can start another trailer. */
export function withTrailers(message: string, trailers: readonly Trailer[]): string {
  const lines = trailers.flatMap(([key, value]) =>
    value ? `${key}: ${value.replace(/[\r\n\0]+/g, " ")}` : [],
  );
  const text = message.trimEnd();
  return TRAILERS.test(text) ? [text, ...lines].join("\n") : paragraphs(text, lines.join("\n"));
}

function wordsOf(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}

function cut(text: string): string {
  if (text.length <= MAX_TEXT) return text;
  return `${text.slice(0, MAX_TEXT).replace(/\s+\S{0,200}$|[\ud800-\udbff]$/, "")}…`;
}
