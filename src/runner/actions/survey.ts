/** Performs `survey`: gathers the facts that the choice of memory needs. */
import type { Survey } from "../../core/events.ts";
import { type Journey, sessionNamed, type Visit } from "../../core/journey/state.ts";
import { entriesByOthers } from "../../core/log/on-record.ts";
import { experienceOf } from "../../core/memory/experience.ts";
import { overturnedIn } from "../../core/memory/for-visit.ts";
import { loggedSince } from "../../core/memory/prompt-parts.ts";
import { branchIn, readBaseTip } from "../../repo/context.ts";
import { isWorkFile } from "../../repo/log/drift.ts";
import type { Run } from "../context.ts";

export async function takeSurvey(
  run: Run,
  journey: Journey,
  visit: Visit,
  source: string | null,
): Promise<Survey> {
  const { repository } = run;
  const session = sessionNamed(journey, source);
  const others = entriesByOthers(await run.log.readAll(await readBaseTip(run)), journey);
  // The branch itself, since a person may have committed to it while the task waited.
  const begun = visit.turns.length > 0 ? visit.approach : undefined;
  const head = (await repository.readTip(branchIn(run, journey.task, begun))) ?? visit.work?.commit;
  const seen = session?.commit && (await repository.resolveCommit(session.commit));
  return {
    changed:
      seen && head
        ? (await repository.git.listChanged(seen, head)).filter((path) => isWorkFile(run.config, path))
        : null,
    price: run.prices.of(
      visit.assignee?.model === session?.assignee.model ? session?.model : visit.assignee?.model,
    ),
    experience: experienceOf(
      run.past ?? run.journal.history.whole,
      visit.assignee?.agent ?? "",
      visit.step,
      journey.now,
    ),
    logged: others.length > 0,
    ...overturnedIn(loggedSince(others, session)),
  };
}
