/** `review`: a session that has not seen the author's judges the work. */
import type { Ruling } from "../events.ts";
import { shortHash } from "../hash.ts";
import { endPassed, endVisit } from "../journey/rulings.ts";
import { describeFinding, isSerious, type Report } from "../report.ts";
import { count, oneLine } from "../text.ts";
import type { AtStep, KindDefinition } from "./definition.ts";

export const review: KindDefinition<"review"> = {
  workedBy: "agent",
  role: "judge",
  agenda: "review",
  // It needs no limit on visits, since it runs only after a build that passed.
  defaults: { memory: "cold", reads: ["task", "diff", "checks", "keeps", "findings"], maxVisits: null },
  begin: () => ({ turn: "work" }),
  afterReport,
  on: {},
};

/** Only a finished review with no serious finding passes. */
function afterReport({ visit }: AtStep<"review">, report: Report): Ruling[] {
  const serious = report.findings.filter(isSerious);
  const [first] = serious;
  if (first) {
    return endVisit(visit, {
      kind: "failed",
      code: "review",
      reason: `The review found ${count(serious.length, "serious problem")}: ${oneLine(describeFinding(first), 300)}`,
      signature: shortHash(serious.map(describeFinding).join()),
    });
  }
  if (report.outcome === "done") return endPassed(visit);
  const why = oneLine(report.why_stopped ?? "", 400);
  return report.outcome === "blocked"
    ? endVisit(visit, { kind: "blocked", code: "reported", reason: `The reviewer is blocked: ${why}` })
    : endVisit(visit, {
        kind: "unfinished",
        code: "reported",
        reason: `The review was not finished: ${why}`,
      });
}
