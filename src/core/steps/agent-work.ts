/** The decisions that kinds of step share: what follows an agent's report, and what follows the gate. */
import type { Ruling } from "../events.ts";
import { findingOf, type GateResult } from "../gate/result.ts";
import { shortHash } from "../hash.ts";
import { describeLimit, spentLimit } from "../journey/budget.ts";
import { actionDue, endBlocked, endVisit } from "../journey/rulings.ts";
import type { Visit } from "../journey/state.ts";
import type { AgentKind } from "../line.ts";
import type { Report } from "../report.ts";
import { listed, oneLine, sentence } from "../text.ts";
import type { AtStep, Next } from "./definition.ts";

/** Ends the visit on the agent's own word. Undefined when the report says "done". */
export function endUnlessDone({ step, visit }: AtStep<AgentKind>, report: Report): Ruling[] | undefined {
  const why = oneLine(report.why_stopped ?? "", 400);
  const code = "reported";
  switch (report.outcome) {
    case "done":
      return undefined;
    case "blocked":
      return endVisit(visit, { kind: "blocked", code, reason: `The agent is blocked: ${why}` });
    case "partial": {
      const limit = spentLimit(step.budget, visit);
      if (!limit && report.waiting_on.length > 0) {
        const awaited = oneLine(listed(report.waiting_on.map(({ what }) => what)), 400);
        const reason = `It waits on: ${sentence(awaited)} The agent did what it could: ${why}`;
        return endVisit(visit, { kind: "blocked", code: "waits", reason });
      }
      const reason = `${limit ? `${describeLimit(limit, step.budget)}. ` : ""}The agent stopped part-way: ${why}`;
      return endVisit(visit, { kind: "unfinished", code: limit ? "budget" : code, reason });
    }
    case "failed":
      return endVisit(visit, {
        kind: report.failure?.retryable ? "unfinished" : "failed",
        code,
        reason: `The agent failed: ${why}`,
        signature: shortHash(report.failure?.cause ?? why),
      });
  }
}

/** An agent that edits is not taken at its word: "done" leads to the gate. */
export function gateIfDone(at: AtStep<AgentKind>, report: Report): Ruling[] {
  return endUnlessDone(at, report) ?? actionDue({ kind: "gate", visit: at.visit.number });
}

/** What follows a gate that did not pass some work. Undefined when it did. */
export function afterRefusedGate(visit: Visit, { problems, work }: GateResult): Next | undefined {
  if (problems.length > 0) {
    const reason = `The gate failed: ${problems.map(({ text }) => text).join(" ")}`;
    return { turn: "repair", cause: { code: "gate", reason }, findings: problems.map(findingOf) };
  }
  if (work?.files.length !== 0) return undefined;
  const reason = 'The agent reported "done" but changed nothing';
  return couldRunNothing(visit)
    ? endBlocked(visit, { code: "commands-failed", reason: `${reason}, and none of its commands worked` })
    : endBlocked(visit, { code: "unchanged", reason });
}

/** Whether the agent tried to run commands, and each failed or was refused. It then knows little of the work's state. */
export function couldRunNothing({ turns }: Visit): boolean {
  const commands = turns.flatMap(({ trace }) => trace.commands);
  return commands.some(({ ok }) => ok === false) && !commands.some(({ ok }) => ok);
}
