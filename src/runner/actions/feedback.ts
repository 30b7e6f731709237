/** Reads a pull request's checks and comments, and writes the replies to them. A host's failure is an InputError. */
import type { Proposal } from "../../core/events.ts";
import type { Journey } from "../../core/journey/state.ts";
import {
  type FeedbackItem,
  type FeedbackSettings,
  itemOfCheck,
  newFailuresIn,
  type SortedChecks,
  sortChecks,
  sortThreads,
} from "../../core/proposal/feedback.ts";
import { hasMarker, withMarker } from "../../core/proposal/marker.ts";
import type { PullRequest } from "../../core/proposal/proposal.ts";
import { withoutHostTriggers } from "../../core/proposal/pull-text.ts";
import type { HostCheck, Thread } from "../../core/proposal/review.ts";
import { coveredIn, hasChangedIn, itemsOf, openRoundOf, replyText } from "../../core/proposal/rounds.ts";
import { branchOf } from "../../core/task.ts";
import { paragraphs } from "../../core/text.ts";
import type { Host } from "../../hosts/host.ts";
import { readBaseTip } from "../../repo/context.ts";
import { Remote } from "../../repo/git/remote.ts";
import { mask } from "../../system/secrets/mask.ts";
import type { Run } from "../context.ts";

/** A matrix fails in the same way many times over. */
const MAX_LOGS = 5;

export interface Feedback {
  /** What goes back now. */
  items: FeedbackItem[];
  checks: SortedChecks;
  /** Who wrote what was not passed on. */
  ignored: string[];
}

export async function readFeedback(
  run: Run,
  journey: Journey,
  { pull, proposal }: { pull: PullRequest; proposal: Proposal },
  settings: FeedbackSettings,
): Promise<Feedback> {
  const [host, covered] = [await run.openHost(), coveredIn(journey)];
  const { visibleText } = await import("../../hosts/core/visible-text.ts");
  const threads = sortThreads(await host.listThreads(pull), covered, settings, (body) =>
    mask(visibleText(body, host.name)),
  );

  const head = await host.listChecks(proposal.commit, pull);
  const isRed = newFailuresIn(head, covered).length > 0;
  const base = isRed ? await host.listChecks(proposal.work.base) : [];
  const newest = await readBaseTip(run);
  const tip = isRed && newest !== proposal.work.base ? await host.listChecks(newest) : [];
  const checks = sortChecks({ head, base, tip }, covered, new Date().toISOString());

  const items: FeedbackItem[] = [];
  const blamed = checks.isEarly && threads.items.length === 0 ? [] : checks.blamed;
  for (const check of blamed)
    items.push(itemOfCheck(check, items.length < MAX_LOGS ? await readExcerpt(host, check) : ""));
  return { items: [...items, ...threads.items], checks, ignored: threads.ignored };
}

async function readExcerpt(host: Host, check: HostCheck): Promise<string> {
  const { LogExcerpt } = await import("../../hosts/core/log-excerpt.ts");
  const { visibleLine } = await import("../../hosts/core/visible-text.ts");
  const excerpt = new LogExcerpt();
  await host.readLog(check, (line) => excerpt.add(line));
  return String(excerpt).split("\n").map(visibleLine).join("\n");
}

/** Replies to each thread of the open round, whose answer must be on the pull request as `commit`. */
export async function replyToRound(
  run: Run,
  journey: Journey,
  pull: PullRequest,
  commit: string,
): Promise<void> {
  const round = openRoundOf(journey);
  const items =
    round?.url === pull.url ? itemsOf(journey, round).filter(({ kind }) => kind === "thread") : [];
  if (!round || items.length === 0) return;
  const host = await run.openHost();
  const threads = await host.listThreads(pull);
  for (const item of items) {
    // A thread that is gone was deleted.
    const thread = threads.find(({ id }) => id === item.source);
    const reply = replyText(item, hasChangedIn(journey, round) ? commit : null);
    const text = paragraphs(!thread?.file && `In reply to ${thread?.url}`, reply);
    if (thread) await postOnce(host, { pull, threads, thread }, { key: `${journey.id}.${item.id}`, text });
  }
}

/** It does nothing unless the pull request is open. */
export async function commentOnPull(run: Run, journey: Journey, url: string, post: Post): Promise<void> {
  const host = await run.openHost();
  const remoteUrl = await new Remote(run.repository, run.config.remoteName).readUrl();
  const pulls = await host.listPulls({ branch: branchOf(journey.task), remoteUrl });
  const pull = pulls.find((each) => each.url === url && each.state === "open");
  if (pull) await postOnce(host, { pull, threads: await host.listThreads(pull), thread: null }, post);
}

interface Post {
  key: string;
  text: string;
}

/** An earlier try may have arrived though its answer was lost, or its run was killed. */
async function postOnce(
  host: Host,
  { pull, threads, thread }: { pull: PullRequest; threads: readonly Thread[]; thread: Thread | null },
  { key, text }: Post,
): Promise<void> {
  if (threads.some(({ comments }) => hasMarker(comments, key))) return;
  await host.reply(pull, thread, withMarker(withoutHostTriggers(mask(text)), key));
}
