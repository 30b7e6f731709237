/** Asking a person for a handoff, one question at a time. */
import { confirm, intro, outro, select, text } from "@clack/prompts";
import type { Checkout } from "../../handoff/checkout.ts";
import { type Draft, mergeDrafts } from "../../handoff/core/draft.ts";
import { listFrom, type ProseList } from "../../handoff/core/items.ts";
import { itemText, type Proposal } from "../../handoff/core/proposals.ts";
import { forTerminal } from "./terminal.ts";

class Cancelled extends Error {}

function requireAnswer<Value>(value: Value | symbol): Value {
  if (typeof value === "symbol") throw new Cancelled();
  return value;
}

async function ask(message: string, { required = false } = {}): Promise<string> {
  const validate = (value = ""): string | undefined =>
    required && !value.trim() ? "The next session needs this." : undefined;
  return (requireAnswer<string | undefined>(await text({ message, validate })) ?? "").trim();
}

/** Asks until an answer is empty. */
async function* askEach(message: string): AsyncGenerator<string> {
  for (
    let answer = await ask(`${message} (Enter to skip)`);
    answer;
    answer = await ask("Another? (Enter to go on)")
  )
    yield answer;
}

/** If the person cancels, `draft` still holds the answers so far. */
export async function askForHandoff(
  { config }: Checkout,
  { needsGoal }: { needsGoal: boolean },
): Promise<{ draft: Draft; cancelled: boolean }> {
  let draft: Draft = {};
  intro("Hand off to the next session");
  try {
    for await (const part of askQuestions(Object.keys(config.checks), needsGoal))
      draft = mergeDrafts(draft, part);
  } catch (error) {
    if (error instanceof Cancelled) return { draft, cancelled: true };
    throw error;
  }
  outro("That is all.");
  return { draft, cancelled: false };
}

/** The proposals that the person accepts, as a draft. Null if they cancel. */
export async function askWhichToAdd(proposals: readonly Proposal[]): Promise<Draft | null> {
  let accepted: Draft = {};
  for (const proposal of proposals) {
    const kind = proposal.field === "keep" ? "keep" : "wait";
    const message = forTerminal(`Add this ${kind}? ${itemText(proposal.item)}`);
    const answer = await confirm({ message, initialValue: false });
    if (typeof answer === "symbol") return null;
    if (answer) accepted = mergeDrafts(accepted, { [proposal.field]: [proposal.item] });
  }
  return accepted;
}

async function* askQuestions(checkNames: readonly string[], needsGoal: boolean): AsyncGenerator<Draft> {
  if (needsGoal) yield { goal: (await ask("What is the goal?")) || undefined };
  yield { state: await ask("Where do things stand?", { required: true }) };
  const done = requireAnswer<boolean>(
    await confirm({ message: "Is the work finished?", initialValue: false }),
  );
  yield done ? { outcome: "done" } : { why_stopped: await ask("Why did you stop here?", { required: true }) };

  for (const [field, question] of Object.entries(LIST_QUESTIONS)) {
    if (!question) continue;
    for await (const answer of askEach(question.message))
      yield (await question.followUp?.(answer, checkNames)) ?? listFrom(field as ProseList, [answer]);
  }
}

interface ListQuestion {
  message: string;
  /** Asks for the rest of the item. Without it, the answer is the whole item. */
  followUp?(answer: string, checkNames: readonly string[]): Promise<Draft>;
}

/** In the order of asking. Null for a list that is not asked for. */
const LIST_QUESTIONS: Record<ProseList, ListQuestion | null> = {
  keep: {
    message: "What looks removable, and must stay for now?",
    async followUp(what, checkNames) {
      const why = await ask("Why must it stay?");
      const paths = (await ask("In which files? (with commas between)")).split(/\s*,\s*/).filter(Boolean);
      const check = await askCheck("Which check shows that it may go?", checkNames);
      return { keep: [{ what, why, paths, check }] };
    },
  },
  waiting_on: {
    message: "What must happen elsewhere first?",
    followUp: async (what, checkNames) => ({
      waiting_on: [{ what, check: await askCheck("Which check shows that it has?", checkNames) }],
    }),
  },
  refuted: {
    message: "Which assumption proved wrong?",
    followUp: async (claim) => ({ refuted: [{ claim, why: await ask("How do you know?") }] }),
  },
  to_check: { message: "What still needs checking?" },
  next: { message: "What is the next step?" },
  verified: null,
  tried: null,
  decisions: null,
  resolves: null,
  links: null,
};

async function askCheck(message: string, names: readonly string[]): Promise<string | undefined> {
  if (names.length === 0) return undefined;
  const options = [
    ...names.map((name) => ({ value: name, label: name })),
    { value: "", label: "None of these" },
  ];
  return requireAnswer<string>(await select({ message, options })) || undefined;
}
