/** The messages of Lineage's commits, by the repository's convention or by `commit_message`. */
import { type Account, accountOf, NO_ACCOUNT } from "../core/commit/account.ts";
import { bodyFrom, harmless, withoutDirectives } from "../core/commit/body.ts";
import type { Convention } from "../core/commit/convention.ts";
import { coAuthorTrailers } from "../core/commit/credit.ts";
import {
  type MessageParts,
  messageFrom,
  partsOf,
  type Trailer,
  withTrailers,
} from "../core/commit/message.ts";
import { asChore, choreSubjectIn } from "../core/commit/subject.ts";
import type { Journey } from "../core/journey/state.ts";
import type { Entry } from "../core/log/entry.ts";
import { withoutClosingKeywords } from "../core/proposal/pull-text.ts";
import { followUpText } from "../core/proposal/rounds.ts";
import { type Task, taskFromText } from "../core/task.ts";
import { paragraphs } from "../core/text.ts";
import type { Config } from "../project/config/config.ts";
import { taskVariable } from "../project/prompts/compose.ts";
import { render } from "../project/prompts/templates.ts";
import { readConvention } from "../repo/git/convention.ts";
import { chooseMessage } from "../repo/git/hooks.ts";
import { ROUND_TRAILER } from "../repo/landing/follow-up.ts";
import { type Repository, TASK_TRAILER } from "../repo/repository.ts";
import type { Worktree } from "../repo/worktree/worktree.ts";
import { mask } from "../system/secrets/mask.ts";
import { listPeople } from "./people-commits.ts";

interface MessageContext {
  repository: Repository;
  config: Config;
  /** The branch whose convention is followed. By default, the one that is checked out. */
  base?: string;
}

interface MessageOptions {
  account?: Account;
  trailers?: readonly Trailer[];
  /** Stands in for `commit_message`. */
  template?: string | null;
}

/** The trailers by which a landed commit is known. */
export function trailersOf(task: Task): Trailer[] {
  return [[TASK_TRAILER, task.id]];
}

/**
 * A task's commit message, and then ever plainer ones, for a commit-msg hook that refuses it. The list always ends
 * with those that need no account, which `prepareBranch` has tried. So no agent's text can keep a task from landing.
 */
export async function listMessages(
  context: MessageContext,
  given: Task,
  { account = NO_ACCOUNT, trailers = [], template = context.config.commitMessage }: MessageOptions = {},
): Promise<string[]> {
  const { config } = context;
  const convention = await conventionIn(context);
  // Wrapping could split a secret, which would then not be recognised.
  const task = mask(withSafeText(config, given));
  const full = partsOf(convention, task, mask(account));
  const subjects = [full.subject, partsOf(convention, task, NO_ACCOUNT).subject, task.title];
  const messages = [full, { ...full, body: "", proof: "" }, { body: "", proof: "", agent: "" }]
    .flatMap((parts) => subjects.map((subject) => ({ ...parts, subject })))
    .map((parts) =>
      template === null
        ? messageFrom(parts, trailers)
        : withTrailers(renderTemplate(config, template, given, parts), trailers),
    );
  return [...new Set(messages)];
}

/** The best message for a task's landing that the commit-msg hook accepts. */
export async function chooseLandingMessage(
  worktree: Worktree,
  context: MessageContext,
  journey: Journey,
  entry: Entry,
): Promise<string> {
  const { task } = journey;
  const account = accountOf(journey, entry, context.config.test);
  const credit = coAuthorTrailers(await listPeople(context.repository, journey));
  const listWith = (trailers: readonly Trailer[]): Promise<string[]> =>
    listMessages(context, task, { account, trailers: [...trailers, ...trailersOf(task)] });
  // `prepareBranch` has tried the hook only on messages with no credit.
  const messages = [...(await listWith(credit)), ...(credit.length > 0 ? await listWith([]) : [])];
  const message = await chooseMessage(worktree, messages);
  if (message !== messages[0])
    worktree.context.notice(
      `The commit-msg hook refuses the full message for task ${task.id}, so its commit has a plainer one. \`commit_message\` can set the form.`,
    );
  return message;
}

/**
 * The message of a commit that is added to a pull request: what it answers, and the builder's replies. If the hook
 * refuses that, it is the landing's own.
 */
export async function chooseFollowUpMessage(
  worktree: Worktree,
  context: MessageContext,
  journey: Journey,
  entry: Entry,
): Promise<string> {
  const trailers: Trailer[] = [[ROUND_TRAILER, String(journey.rounds.length)], ...trailersOf(journey.task)];
  const { title, body } = followUpText(journey);
  const subject = await entrySubject(context, title);
  const own = [bodyFrom(mask(body), { strict: true }), ""].map((text) =>
    withTrailers(paragraphs(subject, text), trailers),
  );
  const account = accountOf(journey, entry, context.config.test);
  return chooseMessage(worktree, [
    ...own,
    ...(await listMessages(context, journey.task, { account, trailers })),
  ]);
}

/** The message of a commit that holds only an entry. With `commit_message` it follows that, so that hooks accept it. */
export async function entryMessage(context: MessageContext, title: string): Promise<string> {
  const { config } = context;
  const subject = choreSubjectIn(await conventionIn(context), mask(harmless(title)));
  const template = config.commitMessage;
  if (template === null) return subject;
  const task = { ...taskFromText(title), title, description: "" };
  return asChore(renderTemplate(config, template, task, { subject, body: "", proof: "", agent: "" }));
}

/** The first line of `entryMessage`, which is enough for a commit that goes through no hook. */
export async function entrySubject(context: MessageContext, title: string): Promise<string> {
  return (await entryMessage(context, title)).split("\n", 1)[0] ?? "";
}

function conventionIn({ repository, base }: MessageContext): Promise<Convention> {
  return readConvention(repository, base === undefined ? "HEAD" : `refs/heads/${base}`);
}

/** Anybody may write an issue's title, while a backlog's file is the user's own. */
function withSafeText({ issues, backlogCommand }: Config, task: Task): Task {
  if (!issues && !backlogCommand) return task;
  const title = withoutClosingKeywords(withoutDirectives(task.title));
  return { ...task, title, description: withoutClosingKeywords(task.description) };
}

function renderTemplate(config: Config, template: string, given: Task, parts: MessageParts): string {
  const task = withSafeText(config, given);
  return render(template, { ...parts, task: taskVariable(task) }).replaceAll("\0", "") || task.title;
}
