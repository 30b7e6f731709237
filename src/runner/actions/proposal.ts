/** Performs a landing `via: branch` or `pr`: keeps the task's commit fresh, pushed and described until it is merged. */

import type { Fact, Proposal } from "../../core/events.ts";
import type { Journey, Visit } from "../../core/journey/state.ts";
import {
  type Move,
  nextMove,
  type PullRequest,
  proposalOf,
  proposalsOf,
  type Whereabouts,
} from "../../core/proposal/proposal.ts";
import { closingNothing, pullText, withPullText } from "../../core/proposal/pull-text.ts";
import { branchOf } from "../../core/task.ts";
import { oneLine } from "../../core/text.ts";
import { Remote } from "../../repo/git/remote.ts";
import { isOwnPush, localState } from "../../repo/landing/propose.ts";
import { useTickMerge } from "../../repo/landing/tick-merge.ts";
import { baseTip } from "../../repo/site.ts";
import { describePull, headName, openPull, pullsFrom } from "../../system/github/pulls.ts";
import type { Run } from "../context.ts";
import { releaseWorktrees } from "./task-worktree.ts";

/** GitHub takes 256 characters. */
const MAX_TITLE = 200;

interface Offering {
  run: Run;
  journey: Journey;
  proposal: Proposal;
  branch: string;
  /** Null when nothing is pushed. */
  remote: Remote | null;
  pushed: string | null;
  /** The host's name for the branch. Null with `via: branch`. */
  head: string | null;
}

/** The base's name on the remote. `run.base` differs on a fleet's worker, which works on a copy of it. */
const baseOf = ({ config, base }: Run): string => config.base ?? base;

/** Undefined when the commit has yet to be made, or must be made anew. Throws an InputError when the host fails. */
export async function offer(
  run: Run,
  journey: Journey,
  visit: Visit,
  via: "branch" | "pr",
): Promise<Fact | undefined> {
  const proposal = proposalOf(visit);
  if (!proposal) return undefined;
  await releaseWorktrees(run, journey);
  const { repository, config, github, outlet } = run;
  const branch = branchOf(journey.task.id);
  const remote = outlet?.remote ?? (config.remote === null ? null : new Remote(repository, config.remote));
  const pushed = remote && (await remote.tipOf(branch));
  const head = remote && via === "pr" ? await headName(github, await remote.address(), branch) : null;
  const offering = { run, journey, proposal, branch, remote, pushed, head };

  const move = nextMove(visit, proposal, await whereabouts(offering));
  if (move.kind === "rebuild") return undefined;
  if (move.kind === "decline") return { type: "broke", visit: visit.number, reason: move.reason };
  const pull = move.kind === "offer" ? await publish(offering, move.pull) : await leave(offering, move);
  // Git's configuration takes one writer at a time.
  if (!visit.offer && !outlet) await run.landings.join(() => useTickMerge(run));
  const reason = reasonOf(offering, move, pull);
  // `offered` is not recorded for a proposal that nobody has seen, or its missing branch would later read as a refusal.
  if (move.kind === "leave" && !pull) return { type: "held", reason, pausesRun: false };
  return { type: "offered", visit: visit.number, url: pull?.url ?? null, reason };
}

async function whereabouts({ run, journey, branch, remote, pushed, head }: Offering): Promise<Whereabouts> {
  const proposals = proposalsOf(journey.visits);
  const own = pushed !== null && (await isOwnPush(run.repository, pushed, proposals));
  return {
    baseTip: await baseTip(run),
    local: await localState(run.repository, branch, proposals),
    remote: remote && (pushed === null ? "gone" : own ? "own" : "foreign"),
    pulls: head === null ? [] : await pullsFrom(run.github, head),
  };
}

async function publish(offering: Offering, pull: PullRequest | undefined): Promise<PullRequest | undefined> {
  const { run, proposal, branch, remote, pushed } = offering;
  await run.repository.git.run(["update-ref", `refs/heads/${branch}`, proposal.commit]);
  if (remote && pushed !== proposal.commit) {
    await remote.requirePublished(baseOf(run), proposal.work.base);
    await (run.outlet ?? remote).push(branch, pushed, proposal.commit);
  }
  return describe(offering, pull);
}

/** A branch that somebody has added to still needs its pull request, if a run died before opening it. */
async function leave(
  offering: Offering,
  { pull }: Extract<Move, { kind: "leave" }>,
): Promise<PullRequest | undefined> {
  const { run, proposal, pushed } = offering;
  if (pull || pushed === null) return pull;
  return (await run.repository.git.isAncestor(proposal.commit, pushed))
    ? describe(offering, pull)
    : undefined;
}

async function describe(
  { run, journey, proposal, head }: Offering,
  pull: PullRequest | undefined,
): Promise<PullRequest | undefined> {
  if (head === null) return undefined;
  const { repository, secrets, github, config } = run;
  const task = await secrets.mask(journey.task);
  const entry = (await repository.fileAt(proposal.commit, proposal.entry))?.toString() ?? "";
  const closes = config.issues && task.source === "backlog" ? task.id : undefined;
  const text = pullText({ ...journey, task }, { path: proposal.entry, text: entry }, closes);
  if (pull) {
    const body = withPullText(pull.body, text);
    return body === pull.body ? pull : describePull(github, pull, body);
  }
  const message = await repository.git.run([
    "log",
    "-1",
    "--no-show-signature",
    "--format=%s",
    proposal.commit,
  ]);
  return openPull(github, {
    head,
    base: baseOf(run),
    title: oneLine(closingNothing(message), MAX_TITLE),
    body: text,
  });
}

function reasonOf(
  { run, branch, remote }: Offering,
  move: Extract<Move, { kind: "offer" | "leave" }>,
  pull: PullRequest | undefined,
): string {
  const waits = pull
    ? `It waits to be merged: ${pull.url}`
    : `It waits for ${branch} to be merged into ${baseOf(run)}.`;
  if (move.kind === "offer") return waits;
  return {
    merged: `Its pull request is merged, and ${baseOf(run)} has yet to get the work: ${pull?.url}`,
    foreign: `${remote?.name}/${branch} has commits that this clone did not push, so it is left as it is. ${waits}`,
    taken: `You have ${branch} checked out, or have committed to it, so it is left as it is. ${waits}`,
  }[move.why];
}
