/** Turns journal events into the live view's lines of progress. Most events give none. */
import { describeCheck, isGreen } from "../../../core/check.ts";
import type { Event } from "../../../core/events.ts";
import { whyJudgedAgain } from "../../../core/journey/changes.ts";
import { scoreOf } from "../../../core/journey/race.ts";
import { findingsOf, type Journey, usageOf, type Visit, visitNumbered } from "../../../core/journey/state.ts";
import { describeMemory } from "../../../core/memory/memory.ts";
import { withoutRemedy } from "../../../core/proof/findings.ts";
import { isSettled } from "../../../core/proof/of-task.ts";
import { proofLine } from "../../../core/proof/proof.ts";
import { lands, waitsForPerson } from "../../../core/steps/kinds.ts";
import { count, listed, oneLine } from "../../../core/text.ts";
import { visitLabelOf } from "../../../core/tree-chart.ts";
import { checkoutWarning } from "../../../core/turn.ts";
import { sumUsage, usageText } from "../../../core/usage.ts";

export interface ProgressLine {
  /** The step that it happened at. None for the task as a whole. */
  step?: string;
  text: string;
  tone: "plain" | "good" | "bad" | "warning";
}

export function progressLinesOf(event: Event, journey: Journey): ProgressLine[] {
  switch (event.type) {
    case "parked":
      return [{ text: "parked", tone: "bad" }];
    case "answered":
      return [{ text: `your answer: ${oneLine(event.text, 200)}`, tone: "plain" }];
    case "reworded":
      return [{ text: "its text was edited in the backlog", tone: "warning" }];
    case "taken":
      return [{ text: "taken over", tone: "warning" }];
    case "stranded":
      return [{ text: `going on without ${oneLine(event.machine, 100)}`, tone: "warning" }];
    case "offered":
      return [{ text: oneLine(event.reason, 300), tone: "good" }];
    case "merged":
      return [{ text: `merged as it was, as ${event.commit.slice(0, 7)}`, tone: "good" }];
    case "held":
    case "paused":
      return [{ text: `waiting: ${oneLine(event.reason, 300)}`, tone: "warning" }];
    case "adopted": {
      const winner = visitNumbered(journey, journey.winners.at(-1) ?? 0);
      return [{ step: winner.step, text: `"${winner.approach}" wins`, tone: "good" }];
    }
    case "action-due": {
      const { action } = event;
      if (!("visit" in action)) return [];
      const step = visitLabelOf(visitNumbered(journey, action.visit));
      if (action.kind === "sleep")
        return [
          {
            step,
            text: `waiting until ${new Date(action.until).toLocaleString()}: ${action.why}`,
            tone: "warning",
          },
        ];
      if (action.kind !== "turn" || action.purpose === "work") return [];
      const session = action.start.how === "new" ? "a new session" : "the same session";
      const text = {
        repair: `repair, in ${session}`,
        "wrap-up": "out of budget: asking for its report",
        continue: `carrying on, in ${session}`,
      };
      return [{ step, text: text[action.purpose], tone: "plain" }];
    }
    default: {
      if (!("visit" in event) || event.visit === undefined) return [];
      const visit = visitNumbered(journey, event.visit);
      return visitLinesOf(event, journey, visit).map(([tone, text]) => ({
        step: visitLabelOf(visit),
        text,
        tone,
      }));
    }
  }
}

function visitLinesOf(event: Event, journey: Journey, visit: Visit): [ProgressLine["tone"], string][] {
  const when = (
    condition: boolean,
    tone: ProgressLine["tone"],
    text: string,
  ): [ProgressLine["tone"], string][] => (condition ? [[tone, text]] : []);
  switch (event.type) {
    case "visit-started": {
      const why = whyJudgedAgain(journey, visit) ?? "";
      return [
        ...when(why !== "", "plain", `asked again. ${why}`),
        ...when(waitsForPerson(event.kind), "warning", "waiting for a person's approval"),
      ];
    }
    case "handed-over":
      return [["warning", `${event.assignee.agent} takes over: ${oneLine(event.why, 200)}`]];
    case "memory-chosen": {
      const { memory } = event;
      const obvious =
        memory.reasons.every(({ code }) => code === "configured" || code === "no-source") &&
        memory.used !== "brief";
      return [["plain", obvious ? `${memory.used} session` : describeMemory(memory)]];
    }
    case "turn-ended": {
      const { trace, end, touched = [], blocked = "", inCheckout = [] } = event.turn;
      return [
        ...when(
          trace.denied.length > 0,
          "warning",
          `denied: ${listed(trace.denied.map((rule) => oneLine(rule, 60)))}`,
        ),
        ...when(
          touched.length > 0,
          "warning",
          `it is read-only, so its changes to ${listed(touched)} were undone`,
        ),
        ...when(blocked !== "", "warning", blocked),
        ...when(inCheckout.length > 0, "warning", checkoutWarning(inCheckout)),
        ...(end.kind === "no-report" ? when(true, "bad", oneLine(end.problem, 200)) : []),
      ];
    }
    case "gated": {
      const { problems, checks, takenOut, ignored, proof, claims = [] } = event.gate;
      const tests = checks.at(-1);
      return [
        ...when(
          takenOut.length > 0,
          "warning",
          `took out its edits to ${listed(takenOut.map(({ file }) => file))}`,
        ),
        ...when(
          ignored.length > 0,
          "warning",
          `ignored by git, so set aside and not landed: ${listed(ignored)}`,
        ),
        ...problems
          .slice(0, 3)
          .map(({ text }): [ProgressLine["tone"], string] => [
            "bad",
            `gate: ${oneLine(withoutRemedy(text), 200)}`,
          ]),
        ...(problems.length === 0 && tests
          ? when(true, tests.result === "passed" ? "good" : "warning", `gate: clean, ${describeCheck(tests)}`)
          : []),
        ...(proof ? when(true, isSettled(proof) ? "good" : "warning", oneLine(proofLine(proof), 400)) : []),
        // A claim that failed is one of the problems.
        ...claims.flatMap(({ fact, check }) =>
          when(isGreen(check), "good", `claim holds: ${oneLine(fact, 160)}`),
        ),
      ];
    }
    case "saved":
      return when(
        event.setAside.length > 0,
        "warning",
        `kept out of git, in the git folder: ${listed(event.setAside)}`,
      );
    case "landing-tried": {
      const { landing } = event;
      if (landing.kind === "conflict")
        return [["warning", `the base has moved, and conflicts in ${listed(landing.conflicts)}`]];
      if (landing.kind === "red") return [["bad", `on the newest base, ${landing.cause}`]];
      if (landing.kind === "overtaken") return [["plain", "the base moved again"]];
      if (landing.kind === "called-off") return [["plain", "not landed: you have changed the task"]];
      const cost = usageText(sumUsage(journey.visits.map(usageOf)));
      const flaky = landing.check?.result === "flaky" ? describeCheck(landing.check) : "";
      return [
        ...when(flaky !== "", "warning", flaky),
        ["good", `${landing.kind} as ${landing.commit.slice(0, 7)}${cost && ` (${cost})`}`],
      ];
    }
    case "visit-ended": {
      const { verdict } = event;
      if (verdict.kind !== "passed") return [["bad", oneLine(verdict.reason, 240)]];
      const [score, minor] = [scoreOf(visit), findingsOf(visit)];
      if (score !== null) return [["good", `scored ${score}`]];
      const first = `${count(minor.length, "minor finding")}${minor.length > 1 ? ", such as" : ""}: ${oneLine(minor[0]?.text ?? "", 200)}`;
      return when(
        visit.gates.length === 0 && !lands(visit.kind),
        "good",
        minor.length > 0 ? `passed, with ${first}` : "passed",
      );
    }
    default:
      return [];
  }
}
