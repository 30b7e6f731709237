/** A page of a prompt, of output or of a diff. A query only picks among the journal's own visits. */
import { readFileSync, realpathSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import { outputElsewhere, outputFile } from "../../runner/context.ts";
import { diffOf } from "./diffs.ts";
import { outputIn } from "./output.ts";
import { pageOf } from "./paging.ts";
import type { Reading } from "./reading.ts";
import type { Query, TextPage } from "./views/api.ts";
import { statusNamed } from "./views/task.ts";

const GONE: TextPage = {
  text: "",
  page: 1,
  pages: 1,
  note: "`lineage clean` removes old prompts and output.",
};

/** Undefined when the journal has no such visit. */
export async function textPageOf(reading: Reading, query: Query<"text">): Promise<TextPage | undefined> {
  const { repository, secrets } = reading.checkout;
  const { part, page, turn = 1 } = query;
  const status = statusNamed(reading, query.task);
  const journey = reading.journeys.find(({ id, task }) => id === query.journey && task.id === query.task);
  const visit = journey?.visits[(query.visit ?? 0) - 1];
  if (!status || (query.visit !== undefined && !visit)) return undefined;

  if (part === "diff") {
    const subject = journey && visit ? { journey, visit } : { journey: status.journey };
    const { patch, note } = await diffOf(reading.checkout, { ...subject, landed: status.commit });
    return { ...(await pageOf(patch, page, secrets)), note };
  }
  if (!journey || !visit) return undefined;
  const { records } = repository;
  const kind = part === "prompt" ? "prompt.md" : "log";
  const path = outputFile(records, journey, visit.number, part === "commands" ? part : turn, kind);
  // An agent can write to git's folder, and a link that it left there must lead nowhere.
  const isFile = statSync(path, { throwIfNoEntry: false })?.isFile();
  if (!isFile || !realpathSync(path).startsWith(join(records, "output") + sep))
    return {
      ...GONE,
      note: part === "commands" ? null : (outputElsewhere(journey, visit, turn, kind) ?? GONE.note),
    };
  const bytes = part === "prompt" ? readFileSync(path) : await outputIn(path);
  return { ...(await pageOf(bytes, page, secrets)), note: null };
}
