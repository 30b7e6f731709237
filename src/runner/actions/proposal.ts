/** Performs a landing `via: branch` or `pr`: keeps the task's commit fresh, pushed and described until it is merged. */

import type { Fact, Hold, Landing, Proposal } from "../../core/events.ts";
import type { Journey, Visit } from "../../core/journey/state.ts";
import {
  landedEntry,
  type ProposalBranchState,
  type ProposalPlan,
  type PullRequest,
  planProposal,
  proposalOf,
  proposalsOf,
} from "../../core/proposal/proposal.ts";
import { pullText, withoutClosingKeywords, withPullText } from "../../core/proposal/pull-text.ts";
import { openRoundOf } from "../../core/proposal/rounds.ts";
import { remarksOn, waitingText } from "../../core/proposal/waiting-text.ts";
import { branchOf } from "../../core/task.ts";
import { oneLine } from "../../core/text.ts";
import type { PushedBranch } from "../../hosts/host.ts";
import { readBaseTip } from "../../repo/context.ts";
import { Remote } from "../../repo/git/remote.ts";
import { isOwnPush, readLocalBranchState } from "../../repo/landing/propose.ts";
import { ensureTickMergeDriver } from "../../repo/landing/tick-merge.ts";
import { settlePending, shareBranch, sharesBranch } from "../../repo/log/branch-writes.ts";
import { NeedsHumanError } from "../../repo/needs-human-error.ts";
import { InputError } from "../../system/input-error.ts";
import { mask } from "../../system/secrets/mask.ts";
import type { Run } from "../context.ts";
import { readFeedback, replyToRound } from "./feedback.ts";
import { holdOnHostError, tellProposed } from "./news.ts";
import { releaseWorktrees } from "./task-worktree.ts";

/** GitHub takes 256 characters. */
const MAX_TITLE = 200;

type Leave = Extract<ProposalPlan, { kind: "leave" }>;

interface Publication {
  run: Run;
  journey: Journey;
  visit: Visit;
  proposal: Proposal;
  branch: string;
  /** Null when nothing is pushed. */
  remote: Remote | null;
  pushed: string | null;
  /** Null with `via: branch`. */
  head: PushedBranch | null;
}

/** The base's name on the remote. `run.base` differs on a fleet's worker, which works on a copy of it. */
const baseNameOf = ({ config, base }: Run): string => config.base ?? base;

/** Undefined when the commit has yet to be made, or must be made anew. Throws an InputError when the host fails. */
export async function publishProposal(
  run: Run,
  journey: Journey,
  visit: Visit,
  via: "branch" | "pr",
): Promise<Fact | Landing | undefined> {
  const proposal = proposalOf(visit);
  if (!proposal) return undefined;
  await releaseWorktrees(run, journey);
  const [branch, remote] = [branchOf(journey.task), remoteOf(run)];
  const pushed = remote && (await pauseUnlessPushed(remote.readTip(branch)));
  const head = remote && via === "pr" ? { branch, remoteUrl: await remote.readUrl() } : null;
  const offering = { run, journey, visit, proposal, branch, remote, pushed, head };

  const move = planProposal(journey, visit, await readBranchState(offering));
  if (move.kind === "decline")
    return (await waitIfJustMerged(offering)) ?? { type: "broke", visit: visit.number, reason: move.reason };
  if (move.kind === "leave") return (await takeHostsWord(offering, move.pull)) ?? offerAsItIs(offering, move);
  if (move.kind === "publish") return follow(offering, await pushAndDescribe(offering, move.pull));
  // The checks are of the commit that is there, so they are read before another takes its place.
  const last = move.pull && pushed === proposal.commit ? await follow(offering, move.pull) : undefined;
  return last?.type === "sent-back" ? last : undefined;
}

function remoteOf({ repository, config, proposalRemote }: Run): Remote | null {
  return proposalRemote?.remote ?? (config.remote === null ? null : new Remote(repository, config.remote));
}

async function readPushedTip(run: Run, { task }: Journey): Promise<string | null> {
  const remote = remoteOf(run);
  return remote && holdOnHostError("Its branch could not be read", remote.readTip(branchOf(task)));
}

/**
 * Once a pull request has sent work back, its history is only added to, so that a reviewer can see what has changed. A
 * commit that was refused is no part of that. Nor is it if the base was rewritten, whose dropped commits it would bring back.
 */
export async function findProposalToFollow(run: Run, journey: Journey): Promise<Proposal | undefined> {
  const pushed = journey.rounds.length > 0 ? await readPushedTip(run, journey) : null;
  const last = proposalsOf(journey.visits).findLast(({ commit }) => commit === pushed);
  const { repository } = run;
  if (!last || !(await repository.resolveCommit(last.commit))) return undefined;
  return (await repository.git.isAncestor(last.work.base, await readBaseTip(run))) ? last : undefined;
}

/** Throws a NeedsHumanError if a round is open and its fix could not be pushed, so that nobody is paid to make one. */
export async function requireOwnBranch(run: Run, journey: Journey): Promise<void> {
  const round = journey.handedBack ? undefined : openRoundOf(journey);
  const pushed = round && (await readPushedTip(run, journey));
  if (!round || !pushed || (await isOwnPush(run.repository, pushed, proposalsOf(journey.visits)))) return;
  throw new NeedsHumanError(
    `${branchOf(journey.task)} has commits that this clone did not push, so its round is not begun. Merge ${round.url}, or close it and delete the branch to have the work fixed and offered anew.`,
  );
}

/** Replies to the open round, and then begins the next if there is cause. Undefined if the commit must be made anew. */
async function follow(offering: Publication, pull: PullRequest | undefined): Promise<Fact | undefined> {
  const { run, journey, visit, proposal } = offering;
  const settings = run.config.feedback;
  if (!pull) return offer(offering, pull);
  if (!journey.visits.some((each) => each.offer?.url === pull.url)) await tellProposed(run, journey, pull);
  await replyToRound(run, journey, pull, proposal.commit);
  if (!settings) return offer(offering, pull);
  try {
    const { items, checks, ignored } = await readFeedback(run, journey, { pull, proposal }, settings);
    if (items.length > 0)
      return { type: "sent-back", visit: visit.number, url: pull.url, items, limit: settings.rounds };
    if (checks.needsNewBase) return undefined;
    const code = checks.isEarly || checks.excused.length > 0 ? "undecided" : undefined;
    return await offer(offering, pull, { remarks: remarksOn(checks, ignored), code });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const remarks = [`Its checks and comments could not be read. ${oneLine(error.message)}`];
    return offer(offering, pull, { remarks, code: "host" });
  }
}

async function offer(
  offering: Publication,
  pull: PullRequest | undefined,
  {
    remarks = [],
    code,
    left,
  }: { remarks?: readonly string[]; code?: Hold["code"]; left?: Leave["why"] } = {},
): Promise<Fact> {
  const { run, visit } = offering;
  // Git's configuration takes one writer at a time.
  if (!visit.offer && !run.proposalRemote) await run.setups.join(() => ensureTickMergeDriver(run));
  const names = { branch: offering.branch, base: baseNameOf(run), remote: offering.remote?.name };
  const isStranded = left !== undefined && openRoundOf(offering.journey) !== undefined;
  const stranded = isStranded ? [`Its fix, ${offering.proposal.commit.slice(0, 10)}, is not pushed.`] : [];
  const reason = [...stranded, ...remarks, waitingText(names, pull, left)].join(" ");
  // `offered` is not recorded for a proposal that nobody has seen, or its missing branch would later read as a refusal.
  // Nor does it close a round whose answer has not been pushed.
  if (isStranded || (left && !pull)) return { type: "held", reason, pausesRun: false };
  return { type: "offered", visit: visit.number, url: pull?.url ?? null, reason, code };
}

/** Merging deletes the branch too, and may have happened since the base was fetched. */
async function waitIfJustMerged({ run, journey, remote }: Publication): Promise<Fact | undefined> {
  if (!remote) return undefined;
  await remote.fetch(baseNameOf(run));
  const upstream = await run.repository.resolveCommit((await remote.findUpstream(baseNameOf(run))).ref);
  if (!upstream || !landedEntry(journey, await run.log.readCommitted(upstream))) return undefined;
  return {
    type: "held",
    reason: `It is merged, and ${baseNameOf(run)} has yet to get the work.`,
    pausesRun: false,
  };
}

/** With `log: branch`, a squash can leave nothing on the base to know a proposal by. The host still knows the commit. */
async function takeHostsWord(
  { run, proposal: { entry } }: Publication,
  pull: PullRequest | undefined,
): Promise<Landing | undefined> {
  const commit = pull?.mergeCommit;
  if (!commit || !(await run.log.onBranch.locate(entry))) return undefined;
  if (!(await run.repository.git.isAncestor(commit, await readBaseTip(run)))) return undefined;
  await settlePending(run, { path: entry, commit });
  return { kind: "landed", commit, entry, check: null };
}

/**
 * Whether the base has moved. A run that watches sees every merge, and a push for each would run every pull request's
 * checks again and could dismiss its approvals. So there, only a change to one of the proposal's own files counts.
 */
export async function isStale(run: Run, { work: { base }, commit }: Proposal): Promise<boolean> {
  const { git } = run.repository;
  const tip = await readBaseTip(run);
  if (tip === base || !run.watches || !(await git.isAncestor(base, tip))) return tip !== base;
  const own = new Set(await git.listChanged(base, commit));
  return (await git.listChanged(base, tip)).some((path) => own.has(path));
}

async function readBranchState({
  run,
  journey,
  proposal,
  branch,
  remote,
  pushed,
  head,
}: Publication): Promise<ProposalBranchState> {
  const proposals = proposalsOf(journey.visits);
  const own = pushed !== null && (await isOwnPush(run.repository, pushed, proposals));
  return {
    isStale: await isStale(run, proposal),
    local: await readLocalBranchState(run.repository, branch, proposals),
    remote: remote && (pushed === null ? "gone" : own ? "own" : "foreign"),
    pulls: head === null ? [] : await (await run.openHost()).listPulls(head),
  };
}

async function pushAndDescribe(
  offering: Publication,
  pull: PullRequest | undefined,
): Promise<PullRequest | undefined> {
  const { run, proposal, branch, remote, pushed } = offering;
  await run.repository.git.run(["update-ref", `refs/heads/${branch}`, proposal.commit]);
  if (remote && pushed !== proposal.commit) await pauseUnlessPushed(push(offering, remote));
  return ensurePull(offering, pull);
}

async function push({ run, visit, proposal, branch, pushed }: Publication, remote: Remote): Promise<void> {
  await remote.requirePublished(baseNameOf(run), proposal.work.base);
  // Another clone that saw the branch and not its entry would build the task again.
  if (sharesBranch(run)) await shareBranch(run, await readBaseTip(run));
  await (run.proposalRemote ?? remote).push(branch, pushed, proposal.commit).catch((error: unknown) => {
    if (!(error instanceof InputError) || visit.offer) throw error;
    const fix =
      "Fix that, and run again. If it is this task's work that is refused, use `lineage answer` or `lineage take`.";
    throw new InputError({ cause: error.complaints[0]?.cause ?? "", fix });
  });
}

/** The next task would be paid for, and would then meet the same remote. */
function pauseUnlessPushed<Result>(attempt: Promise<Result>): Promise<Result> {
  return holdOnHostError("Its commit is made, and could not be pushed", attempt, { pausesRun: true });
}

/** A branch that somebody has added to still needs its pull request, if a run died before opening it. */
async function offerAsItIs(offering: Publication, { pull, why }: Leave): Promise<Fact> {
  const { run, proposal, pushed } = offering;
  const lacksPull =
    !pull && pushed !== null && (await run.repository.git.isAncestor(proposal.commit, pushed));
  return offer(offering, lacksPull ? await ensurePull(offering, pull) : pull, { left: why });
}

async function ensurePull(
  { run, journey, proposal, head }: Publication,
  pull: PullRequest | undefined,
): Promise<PullRequest | undefined> {
  if (head === null) return undefined;
  const { repository, config } = run;
  const host = await run.openHost();
  // The text is escaped for the host, after which a secret in it might not be recognised.
  const task = mask(journey.task);
  const onBranch = await run.log.onBranch.locate(proposal.entry);
  const file = await repository.objects.read(onBranch ?? `${proposal.commit}:${proposal.entry}`);
  const entry = { path: onBranch ?? proposal.entry, text: file?.content.toString() ?? "" };
  const closes = config.issues && task.source === "backlog" ? task.id : undefined;
  const text = pullText({ ...journey, task }, entry, closes);
  if (pull) {
    const body = withPullText(pull.body, text);
    return body === pull.body ? pull : host.updatePullBody(pull, body);
  }
  const message = await repository.git.run([
    "log",
    "-1",
    "--no-show-signature",
    "--format=%s",
    proposal.commit,
  ]);
  return host.openPull(head, {
    base: baseNameOf(run),
    title: oneLine(withoutClosingKeywords(message), MAX_TITLE),
    body: text,
  });
}
