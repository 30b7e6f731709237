/** Parses an entry's file. Anyone can commit to the work log, so everything in it is validated. */
import { z } from "zod";
import { type TooNew, tooNew } from "../formats.ts";
import { reportSchema } from "../report-schema.ts";
import { NO_USAGE } from "../usage.ts";
import type { LoggedEntry } from "./entry.ts";
import { DATA_END, DATA_START, dataDigest, lineDigests } from "./entry-text.ts";

const text = z.string();

const checkSchema = z.object({
  command: text,
  commit: text,
  result: z.enum(["passed", "flaky", "failed", "timed-out", "none"]),
  exitCode: z.number().nullable(),
  at: text,
  seconds: z.number(),
  knownFailures: z.number().optional(),
});

const proofSchema = z.object({
  verdict: z.enum(["proved", "unproved", "not-needed", "unknown"]),
  failed_before: z.array(text),
  broken: z.array(text),
  missing: z.array(text),
  counts: z.object({
    failed_before: z.number(),
    broken: z.number(),
    missing: z.number(),
    still_pass: z.number(),
  }),
  weak: z.boolean(),
  by_name: z.boolean(),
  cause: text.nullable(),
  findings: z.array(
    z.object({
      kind: z.enum(["no-test", "broken", "missing", "unknown"]),
      file: text.optional(),
      text,
      decision: text.optional(),
    }),
  ),
  base: text,
  commit: text,
});

const entrySchema = z.object({
  at: z.iso.datetime(),
  kind: z.enum(["landed", "parked", "handoff", "amendment", "evidence"]),
  task: z
    .object({
      id: text,
      title: text,
      backlog: z.object({ id: text, name: text, sample: text }).optional(),
      alias: text.optional(),
    })
    .nullable(),
  journey: text.nullable(),
  branch: text.nullable(),
  base: text.optional(),
  // It is given to git.
  commit: text
    .regex(/^[0-9a-f]{40,64}$/)
    .optional()
    .catch(undefined),
  thread: text.optional().catch(undefined),
  session: text.optional().catch(undefined),
  writtenOn: text.optional().catch(undefined),
  pickedUp: text.optional().catch(undefined),
  reportsSeen: z.number().optional().catch(undefined),
  uncommitted: z.number().optional().catch(undefined),
  report: reportSchema,
  checks: z.array(checkSchema),
  // A later release may add a verdict. The entry's keeps must hold even so.
  proof: proofSchema.optional().catch(undefined),
  claims: z
    .array(z.object({ fact: text, check: checkSchema.extend({ output: text }) }))
    .optional()
    .catch(undefined),
  answers: z
    .array(z.object({ text, question: text.optional() }))
    .optional()
    .catch(undefined),
  refused: z.array(text).optional().catch(undefined),
  files: z.array(text),
  blobs: z.record(text, text),
  excuses: z.array(z.object({ file: text, change: text, why: text })),
  takenOut: z.array(z.object({ file: text, text })),
  remarks: z.array(text),
  visits: z.array(z.object({ step: text, memory: text.nullable(), outcome: text })),
  usage: z
    .object({
      input: z.number(),
      cache_write: z.number(),
      cache_read: z.number(),
      output: z.number(),
      usd: z.number().nullable(),
    })
    .catch(NO_USAGE),
  /** Three characters of digest for each line of the Markdown, as `lineDigests` gives them. */
  seal: text,
});

const versioned = z.object({ version: z.number() });

export interface EntryDamage {
  path: string;
  /** The copy of the log's branch that has the file, if the base does not. */
  branch?: string;
  line: number;
  cause: string;
  /** Set when an entry is left out, and with it any keep that it holds. A stray file, such as a README, is none. */
  unreadable?: true;
}

/** Whether the file is named as an entry is. */
export function isEntryPath(path: string): boolean {
  return /(?:^|\/)\d{8}-\d{9}-[^/]*$/.test(path);
}

export interface ParsedEntry {
  entry?: LoggedEntry;
  damage?: EntryDamage;
  /** Set when a newer Lineage wrote the entry. Work must then stop, since the entry may hold a keep. */
  refusal?: TooNew;
}

/**
 * An entry that was edited by hand is returned together with `damage`. One whose data is unreadable gives
 * `damage` alone.
 */
export function parseEntry(path: string, content: string): ParsedEntry {
  const lines = content.trimEnd().split(/\r\n?|\n/);
  const isData = (line: string): boolean => line.trimStart().startsWith(DATA_START);
  const index = lines.findLastIndex(isData);
  const broken = (cause: string): { damage: EntryDamage } => ({
    damage: {
      path,
      line: index < 0 ? lines.length : index + 1,
      cause: `${cause}, so it is left out`,
      ...((index >= 0 || isEntryPath(path)) && { unreadable: true }),
    },
  });
  const data = lines[index]?.trim();
  if (data === undefined) return broken(`it has no "${DATA_START.trim()}" line`);
  if (content.includes("<<<<<<< ") && lines.some((line) => isData(line) && line.trim() !== data))
    return broken("a merge has left two versions of its data");

  let value: unknown;
  try {
    value = JSON.parse(data.slice(DATA_START.length, -DATA_END.length));
  } catch {
    return broken("its data is not valid JSON");
  }
  const refusal = tooNew("entry", versioned.safeParse(value).data?.version);
  if (refusal) return { refusal };
  const parsed = entrySchema.safeParse(value);
  if (!parsed.success) return broken(`its data is damaged at "${parsed.error.issues[0]?.path.join(".")}"`);

  const { seal, ...fields } = parsed.data;
  const entry = { ...fields, path };
  const { digest: storedDigest, ...written } = value as Record<string, unknown>;
  if (storedDigest !== dataDigest(written)) {
    const cause =
      "its data was edited by hand, and may not be what was written. Restore it from git's history";
    return { entry, damage: { path, line: index + 1, cause } };
  }
  const digests = lineDigests(lines.with(index, "").join("\n"));
  const edited = digests.find(({ digest }, at) => digest !== seal.slice(3 * at, 3 * at + 3));
  if (!edited && digests.length * 3 === seal.length) return { entry };
  const cause = "it was edited by hand, and is read as it was first written. Add a new entry to correct one";
  return { entry, damage: { path, line: edited?.line ?? index + 1, cause } };
}
