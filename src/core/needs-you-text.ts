/** The list of what needs a person in short forms: a phrase for a notification, and Markdown for a team's chat. */
import { code, literal } from "./log/markdown.ts";
import { NEED_KINDS, type Need, type NeedKind } from "./needs-you.ts";
import { count, oneLine, paragraphs } from "./text.ts";

const MAX_IN_CHAT = 15;

const NOUNS: Record<NeedKind, [one: string, many: string]> = {
  run: ["run that ended early", "runs that ended early"],
  question: ["question", "questions"],
  approval: ["approval", "approvals"],
  parked: ["parked task", "parked tasks"],
  waiting: ["waiting task", "waiting tasks"],
  unheard: ["late answer", "late answers"],
  unchecked: ["thing to check", "things to check"],
  refused: ["refusal", "refusals"],
  tests: ["decision about tests", "decisions about tests"],
  unproved: ["unproved change", "unproved changes"],
};

/** "1 question, 2 things to check". */
export function tallyOfNeeds(needs: readonly Need[]): string {
  return NEED_KINDS.flatMap((kind) => {
    const { length } = needs.filter((need) => need.kind === kind);
    return length > 0 ? count(length, ...NOUNS[kind]) : [];
  }).join(", ");
}

/** `progress` is a sentence on the tasks. Agents wrote the items' texts, so those can notify nobody in a chat. */
export function needsMarkdown(
  needs: readonly Need[],
  progress: string,
  shortId: (id: string) => string,
): string {
  const items = needs.slice(0, MAX_IN_CHAT).map(({ task, kind, text }) => {
    const plain = literal(oneLine(text, 240)).replace(/(?<![\w.])@|<(?=[!@#])/g, "$&\u2060");
    return `- **${kind}**${task === null ? "" : ` ${code(shortId(task))}`}: ${plain}`;
  });
  const rest = needs.slice(MAX_IN_CHAT);
  return paragraphs(
    `**${needs.length > 0 ? "Needs you" : "Nothing needs you"}.** ${progress}`,
    items.join("\n"),
    rest.length > 0 && `Also: ${tallyOfNeeds(rest)}.`,
  );
}
