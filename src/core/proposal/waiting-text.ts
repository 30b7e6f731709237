/** What a person is told of a proposal that waits. */
import { listed, oneLine } from "../text.ts";
import type { SortedChecks } from "./feedback.ts";
import type { ProposalPlan, PullRequest } from "./proposal.ts";
import type { HostCheck } from "./review.ts";

export interface ProposalNames {
  branch: string;
  base: string;
  remote: string | undefined;
}

/** `left` is why the branch is left as it is, if it is. */
export function waitingText(
  { branch, base, remote }: ProposalNames,
  pull: PullRequest | undefined,
  left?: Extract<ProposalPlan, { kind: "leave" }>["why"],
): string {
  const waits = pull
    ? `It waits to be merged: ${pull.url}`
    : `It waits for ${branch} to be merged into ${base}.`;
  if (!left) return waits;
  return {
    merged: `Its pull request is merged, and ${base} has yet to get the work: ${pull?.url}`,
    foreign: `${remote}/${branch} has commits that this clone did not push, so it is left as it is. ${waits}`,
    taken: `You have ${branch} checked out, or have committed to it, so it is left as it is. ${waits}`,
  }[left];
}

/** Sentences on the checks and comments that do not go back to the builder. */
export function remarksOn({ excused, unfixed, isEarly }: SortedChecks, ignored: readonly string[]): string[] {
  const names = (checks: readonly HostCheck[]): string =>
    listed(checks.map(({ name }) => `"${oneLine(name, 60)}"`));
  return [
    excused.length > 0 && `Red on the base too, and so not sent back: ${names(excused)}.`,
    unfixed.length > 0 && `Still red, since the builder found nothing to change: ${names(unfixed)}.`,
    isEarly && "A check has failed, and goes back when the others have ended.",
    ignored.length > 0 && `Comments by ${listed(ignored)} were not passed on (feedback.trust).`,
  ].filter((text) => text !== false);
}
