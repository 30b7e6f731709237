/** Tells a fleet's active tasks of edits to the backlog. Only the clone that follows the run has the user's copy. */
import { isWhole } from "../../core/journey/summary.ts";
import { taskText } from "../../core/task.ts";
import { readCurrentWording } from "../../project/current-wording.ts";
import { postToInbox } from "../../project/journal/inbox.ts";
import { readInboxEvents } from "../../project/journal/journal.ts";
import type { Run } from "../../runner/context.ts";
import { secretKindIn } from "../../system/secrets/mask.ts";

/** Posts each new wording to the inbox, from which it is forwarded like an answer. */
export async function postRewordings(run: Run, active: readonly string[]): Promise<void> {
  const { records } = run.repository;
  const history = run.journal.history.with(readInboxEvents(records));
  for (const id of active) {
    const journey = history.journeyOf(id);
    if (!isWhole(journey) || journey.phase !== "moving") continue;
    const definition = await readCurrentWording(run, history, journey.task);
    if (!definition) continue;
    const secret = secretKindIn("", taskText(definition));
    if (secret)
      run.notice(`The edit to task ${id} holds a secret (${secret}), so the fleet is not told of it.`);
    else
      postToInbox(records, {
        type: "reworded",
        task: id,
        at: new Date().toISOString(),
        journey: journey.id,
        definition,
      });
  }
}
