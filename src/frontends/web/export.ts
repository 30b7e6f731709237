/** The page with every answer inside it: one read-only file that needs no server. */

import { maskedNames } from "../../system/secrets/known.ts";
import { mask } from "../../system/secrets/mask.ts";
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
import { withoutTitles } from "./views/audit.ts";
import { textsOf } from "./views/task.ts";

/** Of a longer text, an export holds this many pages from the start, and as many from the end. */
const END_PAGES = 3;

/** Without `output`, it leaves out what agents and commands printed. `masked` names the variables whose values it hides. */
export async function buildExport(
  records: RecordsSnapshot,
  { output }: { output: boolean },
): Promise<{ html: string; masked: string[] }> {
  const snapshot = { ...records, audit: records.audit.then(withoutTitles) };
  const entries = mask((await snapshot.readLog()).entries);
  const archive: ExportArchive = {
    at: new Date().toISOString(),
    masked: maskedNames(),
    answers: {},
    entries,
  };
  const include = async <Name extends ResourceName>(
    name: Name,
    query: ApiQuery<Name>,
  ): Promise<ApiAnswer<Name> | undefined> => {
    const found = await answerRequest(snapshot, name, query);
    archive.answers[addressOf(name, query)] = found;
    return found;
  };

  const { statuses, journeys } = snapshot;
  await include("overview", {});
  for (const id of new Set([...statuses, ...journeys].map(({ task }) => task.id))) {
    const task = await include("task", { id });
    const texts = task ? textsOf(task) : [];
    for (const text of texts.filter(({ part }) => output || (part !== "output" && part !== "commands"))) {
      const pages = (await include("text", { ...text, page: 1 }))?.pages ?? 1;
      for (let page = 2; page <= pages; page++)
        if (page <= END_PAGES || page > pages - END_PAGES) await include("text", { ...text, page });
    }
  }
  await include("log", { page: 1 });
  await include("audit", {});
  await include("experiments", {});
  return { html: buildDocument(archive).html, masked: archive.masked };
}
