/** What the work log and the task's own reports bring to the judging of its work. */
import {
  asSeenBy,
  closedBy,
  isRival,
  type Journey,
  reportsOf,
  type Visit,
  visibleTo,
} from "../../core/journey/state.ts";
import { edits } from "../../core/line.ts";
import { openOf } from "../../core/log/standing.ts";
import type { GateRequest } from "../../repo/gate/gate.ts";
import { baseTip } from "../../repo/site.ts";
import type { Run } from "../context.ts";
import { entriesByOthers } from "./notes.ts";

export async function guardsOf(
  run: Run,
  journey: Journey,
  visit: Visit,
): Promise<Pick<GateRequest, "open" | "decisions" | "resolves">> {
  const entries = await run.log.all(await baseTip(run));
  const authors = visibleTo(journey, visit).filter(
    (each) => edits(each.kind) && !isRival(asSeenBy(journey, visit), each),
  );
  const parked = entriesByOthers(entries, journey).filter(({ kind }) => kind === "parked");
  return {
    // Its own proposal's keeps bind other tasks only.
    open: openOf(entries.filter((entry) => entry.kind !== "amendment" || entry.journey !== journey.id)),
    decisions: [...parked.map(({ report }) => report), ...authors.flatMap(reportsOf)].flatMap(
      ({ decisions }) => decisions,
    ),
    resolves: closedBy(authors),
  };
}
