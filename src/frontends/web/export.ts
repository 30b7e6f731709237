/** The page with every answer inside it: one read-only file that needs no server. */
import { answerRequest } from "./answers.ts";
import { buildDocument } from "./document.ts";
import type { RecordsSnapshot } from "./records-reader.ts";
import {
  type ApiAnswer,
  type ApiQuery,
  addressOf,
  type ExportArchive,
  type ResourceName,
} from "./views/api.ts";
import { textsOf } from "./views/task.ts";

/** Of a longer text, an export holds this many pages from the start, and as many from the end. */
const END_PAGES = 3;

export async function buildExport(snapshot: RecordsSnapshot): Promise<string> {
  const archive: ExportArchive = { at: new Date().toISOString(), answers: {} };
  const include = async <Name extends ResourceName>(
    name: Name,
    query: ApiQuery<Name>,
  ): Promise<ApiAnswer<Name> | undefined> => {
    const found = await answerRequest(snapshot, name, query);
    archive.answers[addressOf(name, query)] = found;
    return found;
  };

  const { statuses, journeys, checkout } = snapshot;
  await include("overview", {});
  // An address holds a task id, so ids are masked too. Otherwise an address could show a secret that its answer
  // hides.
  for (const id of new Set(
    await checkout.secrets.mask([...statuses, ...journeys].map(({ task }) => task.id)),
  )) {
    const task = await include("task", { id });
    for (const text of task ? textsOf(task) : []) {
      const pages = (await include("text", { ...text, page: 1 }))?.pages ?? 1;
      for (let page = 2; page <= pages; page++)
        if (page <= END_PAGES || page > pages - END_PAGES) await include("text", { ...text, page });
    }
  }
  const pages = (await include("log", { page: 1 }))?.pages ?? 1;
  for (let page = 2; page <= pages; page++) await include("log", { page });
  await include("audit", {});
  await include("experiments", {});
  return buildDocument(archive).html;
}
