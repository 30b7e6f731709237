/** A person's decision that no run has acted on yet. */
import type { Event } from "../../../core/events.ts";
import { unheardAnswers } from "../../../core/journey/answers.ts";
import { awaitedApproval } from "../../../core/journey/evolve-decision.ts";
import type { Journey } from "../../../core/journey/state.ts";
import type { TaskStatus } from "../../../core/status.ts";
import type { ProjectRecords } from "./records.ts";

export interface Decided {
  type: "approved" | "rejected" | "retried" | "answered" | "submitted";
  /** A rejection's reason, or an answer. */
  text: string | null;
  /** False once a run has read it, which may be long before one acts on it. */
  undoable: boolean;
}

type Said = Omit<Decided, "undoable">;

export function decidedOf(
  { task, state, journey }: TaskStatus,
  { posted, forwards }: Pick<ProjectRecords, "posted" | "forwards">,
): Decided | null {
  if (!journey || journey.taken || state === "running" || state === "done") return null;
  const newest = posted.findLast((event) => event.task === task.id);
  const unread = newest && saidIn(newest);
  // Undoing a hand-back would not bring back the folder that the work was in.
  if (unread)
    return { ...unread, undoable: !forwards && (!journey.handedBack || unread.type === "answered") };
  const read = state === "open" && journey.phase === "moving" ? saidOf(journey) : undefined;
  return read ? { ...read, undoable: false } : null;
}

function saidIn(event: Event): Said | undefined {
  switch (event.type) {
    case "approved":
    case "retried":
    case "submitted":
      return { type: event.type, text: null };
    case "rejected":
      return { type: event.type, text: event.why };
    case "answered":
      return { type: event.type, text: event.text };
    // A task with no journey in this clone is retried by beginning one.
    case "task-started":
      return { type: "retried", text: null };
    default:
      return undefined;
  }
}

/** The mark that a journalled decision leaves on a journey, until a run moves it on. */
function saidOf(journey: Journey): Said | undefined {
  const { visits, handedBack, forgiven, alreadyDone, route } = journey;
  const last = awaitedApproval(journey)?.last;
  if (last?.type === "approved") return { type: "approved", text: null };
  if (last?.type === "rejected") return { type: "rejected", text: last.why };
  if (handedBack) return { type: handedBack.report ? "submitted" : "retried", text: null };
  const answer = unheardAnswers(journey).at(-1);
  const wasGiven = visits.some(({ answersGiven }) => answersGiven === journey.answers.length);
  if (answer && !wasGiven) return { type: "answered", text: answer.text };
  const standsStill = !journey.prepared && !journey.due && visits.length === forgiven;
  if (standsStill && (route || visits.length === 0))
    return { type: alreadyDone ? "approved" : "retried", text: null };
  return undefined;
}
