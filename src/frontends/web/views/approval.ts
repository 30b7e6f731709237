/** What a person is asked to approve, and what a rejection would lead to. */
import { isAuthor } from "../../../core/journey/answers.ts";
import { enterStep, leaveStep } from "../../../core/journey/route.ts";
import { isLosingApproach, type Journey, reportsOf, type Visit } from "../../../core/journey/state.ts";
import type { Line } from "../../../core/line.ts";
import type { Report } from "../../../core/report.ts";
import { isReview, roleOf } from "../../../core/steps/kinds.ts";

/** An approval that is awaited now. */
export interface Approval {
  /** It is another one each time that the task comes to wait. */
  id: string;
  commit: string | undefined;
  /** The step that a rejection leads to. Null if it would park the task. */
  sendsBackTo: string | null;
}

/** What lies before the person at one visit. */
export interface Submission {
  /** Set when it is a plan that is to be approved, and not a change. */
  plan: string | null;
  /** The reports of the author's newest visit. A repair's does not repeat the first. */
  account: Report[];
  /** The newest report of each step that has reviewed the work since. */
  reviews: { step: string; report: Report }[];
  /** The newest rejection before this visit. */
  rejection: { visit: number; why: string } | null;
}

export function approvalOf(line: Line, journey: Journey, visit: Visit): Approval {
  const rules = { line, abilities: {} };
  const rejected: Visit = { ...visit, verdict: { kind: "failed", reason: "", signature: "rejected" } };
  const [leaving] = leaveStep(rules, journey, rejected);
  const [entering] = leaving?.type === "routed" ? enterStep(rules, journey, leaving.route) : [];
  return {
    id: `${journey.id} ${visit.number}`,
    commit: visit.work?.commit,
    sendsBackTo: entering?.type === "visit-started" ? entering.step : null,
  };
}

export function submissionOf(journey: Journey, visit: Visit): Submission {
  const before = journey.visits.slice(0, visit.number - 1).filter((each) => !isLosingApproach(journey, each));
  const author = before.findLast(({ kind }) => isAuthor(kind));
  const account = author ? reportsOf(author) : [];
  const reviews = before
    .filter(({ kind, number }) => isReview(kind) && number > (author?.number ?? 0))
    .flatMap((review) => reportsOf(review).map((report) => ({ step: review.step, report })));
  const rejections = before.flatMap(({ number, last }) =>
    last?.type === "rejected" ? { visit: number, why: last.why } : [],
  );
  return {
    plan: author && roleOf(author.kind) === "plan" ? (account.at(-1)?.state ?? "") : null,
    account,
    reviews: [...new Map(reviews.map((review) => [review.step, review])).values()],
    rejection: rejections.at(-1) ?? null,
  };
}
