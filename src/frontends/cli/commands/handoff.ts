/** `lineage handoff`: takes a report from flags, a file, stdin or prompts, and adds it to the work log. */
import { existsSync, rmSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { stringify } from "yaml";
import { openItemsOf } from "../../../core/log/standing.ts";
import { quoted } from "../../../core/text.ts";
import { type Checkout, findKnownTask, requireConfig } from "../../../handoff/checkout.ts";
import { type Draft, isEmpty, mergeDrafts } from "../../../handoff/core/draft.ts";
import { importedDraft, type ParsedNote } from "../../../handoff/core/imported.ts";
import { listFrom, type ProseList } from "../../../handoff/core/items.ts";
import type { Lint } from "../../../handoff/core/lint.ts";
import { proposalsOf } from "../../../handoff/core/proposals.ts";
import { MAX_NOTE_BYTES, parseNote, readNote } from "../../../handoff/read.ts";
import { type HandoffRequest, handoffText, recordHandoff } from "../../../handoff/record.ts";
import { listCheckoutFiles } from "../../../repo/log/drift.ts";
import { InputError } from "../../../system/input-error.ts";
import { isWithin } from "../../../system/paths.ts";
import { mask } from "../../../system/secrets/mask.ts";
import { decode, replaceFile } from "../../../system/text-file.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { LIST_FLAGS } from "../handoff-flags.ts";
import { withCheckout } from "../interruptible.ts";
import { isInteractive, print, printJson, printStderr } from "../terminal.ts";

/** Added to a lint message, by its rule. The message names a report's field, but a person may be typing flags. */
const FLAG_HINTS: Record<string, string> = {
  "no-state": " The flag is --state.",
  "no-reason": " The flags are --why and --done.",
};

interface Flags {
  /** The values of `LIST_FLAGS`. */
  [listFlag: string]: unknown;
  task?: string;
  file?: string;
  goal?: string;
  state?: string;
  why?: string;
  done?: boolean;
  commit?: boolean;
  verify?: string | true;
  json?: boolean;
}

export async function handOff(flags: Flags): Promise<ExitCode> {
  const fromFlags = draftFromFlags(flags);
  const file = flags.file ?? (isEmpty(fromFlags) && !isInteractive() ? "-" : undefined);
  const piped = file === "-" ? await readPiped() : undefined;
  return withCheckout(async (checkout) => {
    if (piped !== undefined) {
      const { note, source } = parsePiped(checkout, piped, flags);
      const { draft, ...ofImport } = importedDraft(note, source, fromFlags);
      return withSavedDraft(checkout, draft, flags, () => record(checkout, draft, flags, ofImport));
    }
    requireConfig(checkout);
    if (file !== undefined) {
      const { draft, ...ofImport } = importedDraft(
        parseNote(file, readNote(file)),
        nameInLog(checkout, file),
        fromFlags,
      );
      return record(checkout, draft, flags, ofImport);
    }
    if (!isEmpty(fromFlags)) return record(checkout, fromFlags, flags);

    // Reject an unknown task before the person has typed any answer.
    if (flags.task !== undefined)
      await findKnownTask(checkout, await checkout.log.readCurrent(), flags.task, { orNew: true });
    const { askForHandoff } = await import("../handoff-prompts.ts");
    const { draft, cancelled } = await askForHandoff(checkout, { needsGoal: flags.task === undefined });
    return withSavedDraft(checkout, draft, flags, async () =>
      cancelled ? EXIT.interrupted : record(checkout, draft, flags),
    );
  });
}

function draftFromFlags(flags: Flags): Draft {
  const lists = Object.entries(LIST_FLAGS).map(([field, flag]) =>
    listFrom(field as ProseList, flags[flag.attributeName()] as string[] | undefined),
  );
  const [goal, state, why_stopped] = [flags.goal, flags.state, flags.why].map((text) => text?.trim());
  return lists.reduce(mergeDrafts, { goal, state, why_stopped, outcome: flags.done ? "done" : undefined });
}

async function readPiped(): Promise<string> {
  if (process.stdin.isTTY) printStderr("Reading the handoff from the keyboard. End it with Ctrl-D.");
  const bytes = await buffer(process.stdin);
  if (bytes.length > 0 && bytes.length <= MAX_NOTE_BYTES) return decode(bytes).text;
  throw new InputError({
    cause: bytes.length > 0 ? `The handoff is over ${MAX_NOTE_BYTES / 1000} kB.` : "No handoff was given.",
    fix: 'Give a short one on stdin, with --file, or with flags: lineage handoff --state "…" --why "…" --next "…"',
  });
}

/** A path outside the repository would mean nothing in another clone. */
function nameInLog({ repository: { root } }: Checkout, file: string): string {
  return isWithin(root, resolve(file)) ? relative(root, file) : basename(file);
}

/** The draft with each proposed keep or wait that the person accepts. Null if they cancel. */
async function askAboutProposals(checkout: Checkout, draft: Draft): Promise<Draft | null> {
  const proposals = proposalsOf(draft, {
    known: openItemsOf(await checkout.log.readCurrent()),
    checkNames: Object.keys(checkout.config.checks),
    files: await listCheckoutFiles(checkout.repository),
  });
  if (proposals.length === 0) return draft;
  const accepted = await (await import("../handoff-prompts.ts")).askWhichToAdd(proposals);
  return accepted && mergeDrafts(draft, accepted);
}

/** `ofImport` has the warnings and remarks about the note that the draft was read from. */
async function record(
  checkout: Checkout,
  given: Draft,
  { task, commit, verify, json }: Flags,
  ofImport: { lint: Lint[]; remarks?: string[] } = { lint: [] },
): Promise<ExitCode> {
  const draft = isInteractive() && !json ? await askAboutProposals(checkout, given) : given;
  if (!draft) return EXIT.interrupted;
  if (checkout.config.test !== null && process.stderr.isTTY)
    printStderr(`Checking the handoff, and running ${checkout.config.test}`);
  const prove: HandoffRequest["prove"] = verify
    ? async (decisions) =>
        (await (await import("./verify.ts")).verifyByFlag(checkout, verify, decisions)).proof
    : undefined;
  const recorded = await recordHandoff(checkout, { draft, task, commit, prove, remarks: ofImport.remarks });
  const result = { ...recorded, lint: [...recorded.lint, ...ofImport.lint] };
  const lint = result.lint.map((each) => ({ ...each, text: each.text + (FLAG_HINTS[each.rule] ?? "") }));
  if (json) printJson(result);
  else (result.entry === null ? printStderr : print)(handoffText({ ...result, lint }));
  if (result.entry === null) return EXIT.failed;
  rmSync(draftFile(checkout), { force: true });
  return commit && result.commit?.sha === null ? EXIT.failed : EXIT.ok;
}

function draftFile({ repository }: Checkout, ending = "yaml"): string {
  return join(repository.records, "drafts", `handoff-${process.pid}.${ending}`);
}

/**
 * Saves the draft to a file before `work` runs, since typed or piped text exists nowhere else. `record`
 * deletes the file. If it is still there afterwards, the user is told how to retry with it.
 */
async function withSavedDraft(
  checkout: Checkout,
  draft: Draft,
  flags: Flags,
  work: () => Promise<ExitCode>,
): Promise<ExitCode> {
  if (isEmpty(draft)) return work();
  const path = draftFile(checkout);
  const filled = Object.entries(draft).filter(([, value]) => !Array.isArray(value) || value.length > 0);
  replaceFile(path, stringify(mask(Object.fromEntries(filled))));
  try {
    return await work();
  } finally {
    if (existsSync(path)) printHowToRetry(path, flags);
  }
}

/** Text that does not parse, or of which a part is left out, is saved as it came. */
function parsePiped(checkout: Checkout, text: string, flags: Flags): { note: ParsedNote; source: string } {
  const path = draftFile(checkout, "txt");
  try {
    const note = parseNote("stdin", text);
    if (note.leftOut.length === 0) return { note, source: "the piped note" };
    replaceFile(path, mask(text));
    return { note, source: relative(checkout.repository.root, path) };
  } catch (error) {
    if (text.trim()) {
      replaceFile(path, mask(text));
      printHowToRetry(path, flags);
    }
    throw error;
  }
}

function printHowToRetry(path: string, { task }: Flags): void {
  const again = [
    "lineage handoff",
    ...(task ? ["--task", quoted(task)] : []),
    "--file",
    quoted(relative(".", path)),
  ];
  printStderr(`Your text is saved. Edit it, then run: ${again.join(" ")}`);
}
