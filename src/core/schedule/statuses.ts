/** Works out the status of every task, from the backlog, the work log and the journal together. */

import { approvalWaitText } from "../journey/changes.ts";
import { awaitedApproval } from "../journey/evolve-decision.ts";
import { describePause } from "../journey/pauses.ts";
import { dueActions } from "../journey/state.ts";
import { isWhole, type KnownJourney } from "../journey/summary.ts";
import { reportsWork } from "../log/entry.ts";
import type { EntryOutline } from "../log/outline.ts";
import { evidenceOf, summarisedProof } from "../proof/of-task.ts";
import { shortProof } from "../proof/shorten.ts";
import { openStatus, type StatusSources, type TaskStatus } from "../status.ts";
import { branchOf, type Task } from "../task.ts";
import { sentence } from "../text.ts";
import { EVERY_TASK } from "./schedule.ts";
import { withWaiting } from "./waiting.ts";

/** Backlog tasks in file order, then the tasks that were given as text. */
export function deriveStatuses(sources: StatusSources): TaskStatus[] {
  const journeys = new Map(sources.journeys.map((journey) => [journey.task.id, journey]));
  const onBase = new Map(sources.onBase.map((task) => [task.id, task]));
  const endings = new Map(
    sources.entries
      .filter(({ kind }) => kind === "landed" || kind === "parked")
      .map((entry) => [entry.task?.id, entry]),
  );
  const listedIds = new Set(sources.listed.map(({ id }) => id));
  const unlisted = [...journeys.values()].filter(
    ({ task }) => task.source !== "backlog" && !listedIds.has(task.id),
  );

  const landings = new Set(sources.entries.map(({ kind, journey }) => kind === "landed" && journey));
  // A run that died just after landing has yet to tick the user's copy and tidy up.
  const isTidying = (journey: KnownJourney): boolean =>
    journey.phase === "moving" && landings.has(journey.id) && journey.visits.at(-1)?.due?.kind === "land";
  // In a fleet another clone may have landed the task, so the work log counts as well as this journal.
  const hasLanded = (journey: KnownJourney): boolean =>
    journey.phase === "landed" || (landings.has(journey.id) && !isTidying(journey));

  const fromBacklog = sources.listed.map(({ done: ticked, ...task }) => {
    const [base, entry, journey] = [onBase.get(task.id), endings.get(task.id), journeys.get(task.id)];
    // A tick on the base counts even if the user's copy lost it. The title guards against a reused id.
    // A backlog that is not on the base at all has only the user's copy to go by.
    const logged = onBase.size > 0 && entry?.kind === "landed" && entry.task?.title === task.title;
    const landed = base?.title === task.title ? base.done : logged;
    const done = (ticked || landed) && !(journey && isTidying(journey));
    return taskStatusOf(
      task,
      done,
      !done && journey && hasLanded(journey) ? undefined : journey,
      entry,
      sources,
    );
  });
  const fromText = unlisted.map((journey) => {
    const entry = endings.get(journey.task.id);
    const isUndone = entry?.kind === "parked" && landings.has(journey.id);
    const done = hasLanded(journey) && !isUndone;
    return taskStatusOf(journey.task, done, isUndone ? undefined : journey, entry, sources);
  });
  const { requested } = sources;
  if (requested && ![...fromBacklog, ...fromText].some(({ task }) => task.id === requested.id)) {
    // Only the work log can know it, since it has no journey here. Parked work is carried on: giving the text asks for that.
    const entry = endings.get(requested.id);
    const done = entry?.kind === "landed" && !entry.task?.backlog && !journeys.has(requested.id);
    fromText.push(taskStatusOf(requested, done, undefined, undefined, sources));
  }
  const newest = new Map(sources.entries.filter(reportsWork).map((entry) => [entry.task?.id, entry]));
  const statuses = [...fromBacklog, ...fromText].map((status) => {
    const { id } = status.task;
    const entry = sources.proposed?.get(id) ?? newest.get(id);
    const proof =
      (status.state === "done" && summarisedProof(journeys.get(id), entry)) ||
      evidenceOf(status, entry).proof;
    return proof ? { ...status, proof: shortProof(proof) } : status;
  });
  return withWaiting(statuses, EVERY_TASK);
}

function taskStatusOf(
  task: Task,
  done: boolean,
  known: KnownJourney | undefined,
  entry: EntryOutline | undefined,
  sources: StatusSources,
): TaskStatus {
  const journey = isWhole(known) ? known : undefined;
  const status = openStatus(task, journey);
  if (done)
    return { ...status, state: "done", commit: sources.commits.get(task.id) ?? known?.commit ?? null };
  if (task.unvetted && !sources.running.has(task.id))
    return { ...status, state: "waiting", reason: task.unvetted };
  if (!journey) {
    const branch = sources.proposed?.get(task.id)?.branch;
    if (branch) {
      const reason = `It waits for ${branch} to be merged. To have it built again, delete that branch.`;
      return { ...status, state: "waiting", reason, branch };
    }
    if (entry?.kind !== "parked") return status;
    return { ...status, state: "parked", reason: entry.report.why_stopped ?? null, branch: entry.branch };
  }

  const begun = { ...status, branch: journey.work ? branchOf(journey.task) : null };
  if (journey.taken && !sources.running.has(task.id))
    return { ...begun, state: "waiting", reason: `You have taken it over, in ${journey.taken}` };
  if (journey.phase === "parked") {
    return {
      ...begun,
      state: "parked",
      reason: journey.parking?.reason ?? null,
      approvable: journey.parking?.unchanged === true,
    };
  }
  const approval = awaitedApproval(journey);
  if (approval && !approval.last) {
    return {
      ...begun,
      state: "waiting",
      reason: `It ${approvalWaitText(journey, approval)}`,
      approvable: true,
    };
  }
  if (journey.held) {
    const parking = journey.parking ? ` It will then park: ${journey.parking.reason}` : "";
    return { ...begun, state: "waiting", reason: journey.held.reason + parking };
  }
  const wait = dueActions(journey).find((action) => action.kind === "sleep");
  const waiting = wait ? `It waits until ${wait.until}: ${sentence(wait.why)}` : null;
  if (sources.running.has(task.id)) return { ...begun, state: "running", reason: waiting };
  // A turn that is still open with no run at work on it was cut off by a kill, whatever paused an earlier one.
  const killed = journey.visits.find(({ due, turnBegun }) => due?.kind === "turn" && turnBegun);
  if (killed) {
    const reason = `Its run was killed during a turn at "${killed.step}". The next run goes on from there.`;
    return { ...begun, state: "open", reason };
  }
  const stoppedAt = journey.visits.slice(journey.forgiven).at(-1)?.step;
  const reasons = [waiting ?? describePause(journey), `The next run goes on from "${stoppedAt}".`];
  return { ...begun, state: "open", reason: stoppedAt ? reasons.filter(Boolean).join(" ") : null };
}
