/** Performs a landing `via: branch` or `pr`: keeps the task's commit fresh, pushed and described until it is merged. */

import type { Fact, Landing, Proposal } from "../../core/events.ts";
import type { Journey, Visit } from "../../core/journey/state.ts";
import {
  type ProposalBranchState,
  type ProposalPlan,
  type PullRequest,
  planProposal,
  proposalOf,
  proposalsOf,
} from "../../core/proposal/proposal.ts";
import { pullText, withoutClosingKeywords, withPullText } from "../../core/proposal/pull-text.ts";
import { branchOf } from "../../core/task.ts";
import { oneLine } from "../../core/text.ts";
import type { PushedBranch } from "../../hosts/host.ts";
import { readBaseTip } from "../../repo/context.ts";
import { Remote } from "../../repo/git/remote.ts";
import { isOwnPush, readLocalBranchState } from "../../repo/landing/propose.ts";
import { ensureTickMergeDriver } from "../../repo/landing/tick-merge.ts";
import { settlePending, shareBranch, sharesBranch } from "../../repo/log/branch-writes.ts";
import { mask } from "../../system/secrets/mask.ts";
import type { Run } from "../context.ts";
import { releaseWorktrees } from "./task-worktree.ts";

/** GitHub takes 256 characters. */
const MAX_TITLE = 200;

interface Publication {
  run: Run;
  journey: Journey;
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
  const { repository, config, proposalRemote } = run;
  const branch = branchOf(journey.task);
  const remote =
    proposalRemote?.remote ?? (config.remote === null ? null : new Remote(repository, config.remote));
  const pushed = remote && (await remote.readTip(branch));
  const head = remote && via === "pr" ? { branch, remoteUrl: await remote.readUrl() } : null;
  const offering = { run, journey, proposal, branch, remote, pushed, head };

  const move = planProposal(visit, proposal, await readBranchState(offering));
  if (move.kind === "rebuild") return undefined;
  if (move.kind === "decline") return { type: "broke", visit: visit.number, reason: move.reason };
  const landed = move.kind === "leave" && (await takeHostsWord(offering, move.pull));
  if (landed) return landed;
  const pull =
    move.kind === "publish" ? await pushAndDescribe(offering, move.pull) : await leaveBranch(offering, move);
  // Git's configuration takes one writer at a time.
  if (!visit.offer && !proposalRemote) await run.setups.join(() => ensureTickMergeDriver(run));
  const reason = waitingReason(offering, move, pull);
  // `offered` is not recorded for a proposal that nobody has seen, or its missing branch would later read as a refusal.
  if (move.kind === "leave" && !pull) return { type: "held", reason, pausesRun: false };
  return { type: "offered", visit: visit.number, url: pull?.url ?? null, reason };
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

async function readBranchState({
  run,
  journey,
  branch,
  remote,
  pushed,
  head,
}: Publication): Promise<ProposalBranchState> {
  const proposals = proposalsOf(journey.visits);
  const own = pushed !== null && (await isOwnPush(run.repository, pushed, proposals));
  return {
    baseTip: await readBaseTip(run),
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
  if (remote && pushed !== proposal.commit) {
    await remote.requirePublished(baseNameOf(run), proposal.work.base);
    // Another clone that saw the branch and not its entry would build the task again.
    if (sharesBranch(run)) await shareBranch(run, await readBaseTip(run));
    await (run.proposalRemote ?? remote).push(branch, pushed, proposal.commit);
  }
  return ensurePull(offering, pull);
}

/** A branch that somebody has added to still needs its pull request, if a run died before opening it. */
async function leaveBranch(
  offering: Publication,
  { pull }: Extract<ProposalPlan, { kind: "leave" }>,
): Promise<PullRequest | undefined> {
  const { run, proposal, pushed } = offering;
  if (pull || pushed === null) return pull;
  return (await run.repository.git.isAncestor(proposal.commit, pushed))
    ? ensurePull(offering, pull)
    : undefined;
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

function waitingReason(
  { run, branch, remote }: Publication,
  move: Extract<ProposalPlan, { kind: "publish" | "leave" }>,
  pull: PullRequest | undefined,
): string {
  const waits = pull
    ? `It waits to be merged: ${pull.url}`
    : `It waits for ${branch} to be merged into ${baseNameOf(run)}.`;
  if (move.kind === "publish") return waits;
  return {
    merged: `Its pull request is merged, and ${baseNameOf(run)} has yet to get the work: ${pull?.url}`,
    foreign: `${remote?.name}/${branch} has commits that this clone did not push, so it is left as it is. ${waits}`,
    taken: `You have ${branch} checked out, or have committed to it, so it is left as it is. ${waits}`,
  }[move.why];
}
