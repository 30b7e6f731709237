/** A page of a prompt, of output or of a diff. A query only picks among the journal's own visits. */
import { closeSync, existsSync, fstatSync, openSync, readSync, realpathSync } from "node:fs";
import { join, sep } from "node:path";
import { readableOutput } from "../agents/readable.ts";
import { printable } from "../process/output.ts";
import { outputFile } from "../runner/context.ts";
import { diffOf } from "./diffs.ts";
import { type Bytes, bytesOf, pageOf } from "./paging.ts";
import type { Reading } from "./reading.ts";
import type { Query, TextPage } from "./views/api.ts";

const GONE: TextPage = {
  text: "",
  page: 1,
  pages: 1,
  note: "`lineage clean` removes old prompts and output.",
};

/** Undefined when the journal has no such visit. */
export async function textOf(reading: Reading, query: Query<"text">): Promise<TextPage | undefined> {
  const { repository, secrets } = reading.desk;
  const { part, page, turn = 1 } = query;
  const status = reading.statuses.find(({ task }) => task.id === query.task);
  const journey = reading.journeys.find(({ id, task }) => id === query.journey && task.id === query.task);
  const visit = journey?.visits[(query.visit ?? 0) - 1];
  if (!status || (query.visit !== undefined && !visit)) return undefined;

  if (part === "diff") {
    const subject = journey && visit ? { journey, visit } : { journey: status.journey };
    const { patch, note } = await diffOf(reading.desk, { ...subject, landed: status.commit });
    return { ...(await pageOf(bytesOf(patch), page, secrets)), note };
  }
  if (!journey || !visit) return undefined;
  const { records } = repository;
  const kind = part === "prompt" ? "prompt.md" : "log";
  const path = outputFile(records, journey, visit.number, part === "commands" ? part : turn, kind);
  // An agent can write to git's folder, and a link that it left there must lead nowhere.
  if (!existsSync(path) || !realpathSync(path).startsWith(join(records, "output") + sep))
    return part === "commands" ? { ...GONE, note: null } : GONE;

  const readable = part === "prompt" ? undefined : (text: string): string => printable(readableOutput(text));
  const descriptor = openSync(path, "r");
  try {
    return { ...(await pageOf(bytesIn(descriptor), page, secrets, readable)), note: null };
  } finally {
    closeSync(descriptor);
  }
}

function bytesIn(descriptor: number): Bytes {
  return {
    size: fstatSync(descriptor).size,
    read(from, to) {
      const buffer = Buffer.alloc(to - from);
      return buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, from));
    },
  };
}
