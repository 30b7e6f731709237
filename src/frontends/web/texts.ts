/** Reads one page of a prompt, output or a diff. A query selects a visit in the journal, never a path. */
import { readFileSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { loadReadableOutput } from "../../agents/readable.ts";
import { outputFile, remoteOutputHint } from "../../runner/context.ts";
import { isWithin } from "../../system/paths.ts";
import { maskText, printable } from "../../system/secrets/mask.ts";
import { type Bytes, readDiff } from "./diffs.ts";
import type { RecordsSnapshot } from "./records-reader.ts";
import type { ApiQuery, TextPage } from "./views/api.ts";
import { outlineOf } from "./views/diff-rows.ts";
import { landedCommitOf, statusNamed } from "./views/task.ts";

const GONE: TextPage = {
  text: "",
  page: 1,
  pages: 1,
  note: "`lineage clean` removes old prompts and output.",
};

/** Undefined when the journal has no such visit. */
export async function readTextPage(
  snapshot: RecordsSnapshot,
  query: ApiQuery<"text">,
): Promise<TextPage | undefined> {
  const { repository } = snapshot.checkout;
  const { part, page, turn = 1 } = query;
  const status = statusNamed(snapshot, query.task);
  const journey = snapshot.journeys.find(({ id, task }) => id === query.journey && task.id === query.task);
  const visit = journey?.visits[(query.visit ?? 0) - 1];
  const since = journey?.visits[(query.since ?? 0) - 1];
  if (!status || (query.visit !== undefined && !visit) || (query.since !== undefined && !since))
    return undefined;

  if (part === "diff") {
    const subject = journey && visit ? { journey, visit, since } : { journey: status.journey };
    const landed = landedCommitOf(status, subject.journey);
    return readDiff(snapshot.checkout, { ...subject, landed }, (patch) => diffPageOf(patch, page));
  }
  if (!journey || !visit) return undefined;
  const { records } = repository;
  const kind = part === "prompt" ? "prompt.md" : "log";
  const path = outputFile(records, journey, visit.number, part === "commands" ? part : turn, kind);
  // An agent can write to git's folder, so a symbolic link there must not be followed out of the output folder.
  const isFile = statSync(path, { throwIfNoEntry: false })?.isFile();
  if (!isFile || !isWithin(join(records, "output"), realpathSync(path)))
    return {
      ...GONE,
      note: part === "commands" ? null : (remoteOutputHint(journey, visit, turn, kind) ?? GONE.note),
    };
  const bytes = part === "prompt" ? readFileSync(path) : await readOutput(path);
  return { ...pageOf(bytes, page), note: null };
}

export const PAGE_BYTES = 48_000;

/**
 * The byte offset at which a page ends: at the next newline if there is one within a page, and never inside a
 * character.
 */
function endOfPage(bytes: Bytes, page: number): number {
  const offset = page * PAGE_BYTES;
  if (offset <= 0 || offset >= bytes.length) return offset <= 0 ? 0 : bytes.length;
  // The last byte stays for the last page, which is then never empty.
  const newline = bytes.subarray(offset, Math.min(offset + PAGE_BYTES - 4, bytes.length - 1)).indexOf(10);
  if (newline >= 0) return offset + newline + 1;
  const behind = bytes.subarray(offset - 3, offset + 1);
  return offset - 3 + behind.findLastIndex((byte, index) => index === 0 || (byte & 0xc0) !== 0x80);
}

function rawPageOf(bytes: Bytes, page: number): string {
  return bytes.subarray(endOfPage(bytes, page - 1), endOfPage(bytes, page)).toString();
}

/**
 * One masked page of a long text. A number past the end gives the last page. Only the page and its two
 * neighbours are scanned, since a secret may span two pages.
 */
export function pageOf(bytes: Bytes, wanted: number): Omit<TextPage, "note"> {
  const pages = Math.max(1, Math.ceil(bytes.length / PAGE_BYTES));
  const page = Math.min(wanted, pages);
  const textOf = (number: number): string => rawPageOf(bytes, number);
  const [before, own, after] = [textOf(page - 1), textOf(page), textOf(page + 1)];
  return { text: maskText(before + own + after, before.length, before.length + own.length), page, pages };
}

export function diffPageOf(patch: Bytes, wanted: number): Omit<TextPage, "note"> {
  const shown = pageOf(patch, wanted);
  return { ...shown, outline: outlineOf(shown, (page) => rawPageOf(patch, page)) };
}

export const BATCH_BYTES = 500_000;

/**
 * The converted batches of the output file that was read last. A file only grows, so the next request converts
 * only what follows them.
 */
let lastOutput = { path: "", upTo: 0, batches: [] as Buffer[] };

/**
 * An output file as readable text. It is converted before it is paged, since one line of an agent's stream can
 * be many pages long and come to a few words.
 */
export async function readOutput(path: string): Promise<Buffer> {
  const readableOutput = await loadReadableOutput();
  const readable = (batch: Buffer): Buffer => Buffer.from(printable(readableOutput(batch.toString())));
  const raw = readFileSync(path);
  if (lastOutput.path !== path || lastOutput.upTo > raw.length) lastOutput = { path, upTo: 0, batches: [] };
  const nextEnd = (): number => raw.indexOf("\n", lastOutput.upTo + BATCH_BYTES) + 1;
  for (let end = nextEnd(); end > 0; end = nextEnd()) {
    lastOutput.batches.push(readable(raw.subarray(lastOutput.upTo, end)));
    lastOutput.upTo = end;
  }
  return Buffer.concat([...lastOutput.batches, readable(raw.subarray(lastOutput.upTo))]);
}
