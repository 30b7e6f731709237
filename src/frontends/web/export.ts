/** The page with every answer inside it: one read-only file that needs no server. */
import { answer } from "./answers.ts";
import { documentOf } from "./document.ts";
import type { Reading } from "./reading.ts";
import { type Answer, type Archive, addressOf, type Query, type ResourceName } from "./views/api.ts";
import { textsOf } from "./views/task.ts";

/** Of a longer text, an export holds this many pages from the start, and as many from the end. */
const END_PAGES = 3;

export async function exportOf(reading: Reading): Promise<string> {
  const archive: Archive = { at: new Date().toISOString(), answers: {} };
  const keep = async <Name extends ResourceName>(
    name: Name,
    query: Query<Name>,
  ): Promise<Answer<Name> | undefined> => {
    const found = await answer(reading, name, query);
    archive.answers[addressOf(name, query)] = found;
    return found;
  };

  const { statuses, journeys, checkout } = reading;
  await keep("overview", {});
  // Ids are masked as the answers are, so that no address holds what an answer hides.
  for (const id of new Set(
    await checkout.secrets.mask([...statuses, ...journeys].map(({ task }) => task.id)),
  )) {
    const task = await keep("task", { id });
    for (const text of task ? textsOf(task) : []) {
      const pages = (await keep("text", { ...text, page: 1 }))?.pages ?? 1;
      for (let page = 2; page <= pages; page++)
        if (page <= END_PAGES || page > pages - END_PAGES) await keep("text", { ...text, page });
    }
  }
  const pages = (await keep("log", { page: 1 }))?.pages ?? 1;
  for (let page = 2; page <= pages; page++) await keep("log", { page });
  await keep("audit", {});
  await keep("experiments", {});
  return documentOf(archive).html;
}
