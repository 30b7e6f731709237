/** Lists, closes and reopens issues with Beads' `bd` command. */
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import type { Task } from "../core/task.ts";
import { oneLine } from "../core/text.ts";
import { InputError } from "../system/input-error.ts";
import { parseJson } from "../system/parse-json.ts";
import { describeExit, type ProcessExit, succeeded, supervise } from "../system/process/supervise.ts";
import { maskText } from "../system/secrets/mask.ts";
import { MAX_TEXT_BYTES } from "../system/text-file.ts";

const TIMEOUT_SECONDS = 120;
/** Otherwise bd may export, stage and back up after any command, even one that only reads. */
const WRITE_NOTHING = { BD_EXPORT_AUTO: "false", BD_BACKUP_ENABLED: "false" };
/** The embedded database serves one process at a time, and turns the others away. */
const BUSY = /holds the exclusive lock|database is locked/;
const BUSY_WAITS_MS = [250, 1000, 2000, 4000];
const NOT_THE_ASSIGNEE = /assignee is .*actor is /;

const bead = z.object({ id: z.string(), status: z.string(), assignee: z.string().optional() });
/** With BD_JSON_ENVELOPE set, the list comes wrapped. */
const showOutput = z.array(bead).or(z.object({ data: z.array(bead) }).transform(({ data }) => data));

type Answer = ProcessExit & { stdout: Buffer };

/** The issues in the format of an export, which is the one listing that has every field in every version. */
export async function exportBeads(file: string): Promise<Buffer> {
  const answer = await runBd(file, ["export", "--readonly"], WRITE_NOTHING);
  if (succeeded(answer)) return answer.stdout;
  const how =
    answer.stopped === "aborted" ? `printed more than ${MAX_TEXT_BYTES / 1e6} MB` : describeExit(answer);
  throw new InputError({
    cause: `The tasks are in Beads' database, and \`bd export\` ${how}: ${oneLine(maskText(answer.stderr), 300)}`,
    fix: "Have `bd export` work, with the help of `bd doctor`. The exported file is not read in its place, since it may be stale.",
  });
}

export function closeBead(file: string, task: Task): Promise<void> {
  return changeBead(file, task, "close", "Landed by Lineage");
}

export function reopenBead(file: string, task: Task): Promise<void> {
  return changeBead(file, task, "reopen", "Reverted by Lineage");
}

async function changeBead(
  file: string,
  { id, owners = [] }: Task,
  verb: "close" | "reopen",
  reason: string,
): Promise<void> {
  const failure = (cause: string, { output }: Answer): InputError =>
    new InputError({
      cause: `${cause}: ${oneLine(maskText(output), 300)}`,
      fix: `Fix that, or ${verb} it yourself: bd ${verb} ${id}`,
    });
  /** Undefined for an answer in a shape that is not known here. The exit code of the change then decides. */
  const show = async (): Promise<{ isChanged: boolean; assignee?: string } | undefined> => {
    const answer = await runBd(file, ["show", "--json", "--", id], WRITE_NOTHING);
    if (!succeeded(answer)) throw failure(`bd show ${describeExit(answer)}`, answer);
    const beads = parseJson(showOutput, answer.stdout.toString());
    if (!beads) return undefined;
    // Given an id that it lacks, bd shows a longer id that contains it.
    const found = beads.find((each) => each.id === id);
    if (!found) throw failure(`bd does not show ${id}`, answer);
    return { isChanged: (found.status === "closed") === (verb === "close"), assignee: found.assignee };
  };
  const change = (...flags: string[]): Promise<Answer> =>
    runBd(file, [verb, ...flags, "--reason", reason, "--", id]);

  const before = await show();
  // Closing twice would overwrite the first time and reason.
  if (before?.isChanged) return;
  let answer = await change();
  // The work was done for whoever had the task when it was taken. A later claim stands, and `--force` is never
  // used, since it would also close an issue that is blocked or gated.
  const assignee = owners.find((owner) => owner === before?.assignee);
  if (assignee && NOT_THE_ASSIGNEE.test(answer.stderr)) answer = await change(`--actor=${assignee}`);
  if (!succeeded(answer)) throw failure(`bd ${verb} ${describeExit(answer)}`, answer);
  // Older versions exit with 0 when they refuse.
  if ((await show())?.isChanged === false)
    throw failure(`bd left ${id} ${verb === "close" ? "open" : "closed"}`, answer);
}

async function runBd(file: string, args: readonly string[], env: NodeJS.ProcessEnv = {}): Promise<Answer> {
  for (const wait of BUSY_WAITS_MS) {
    const answer = await runOnce(dirname(file), args, env);
    if (succeeded(answer) || !BUSY.test(answer.stderr)) return answer;
    await sleep(wait);
  }
  return runOnce(dirname(file), args, env);
}

async function runOnce(folder: string, args: readonly string[], env: NodeJS.ProcessEnv): Promise<Answer> {
  const chunks: Buffer[] = [];
  const tooMuch = new AbortController();
  let bytes = 0;
  const exit = await supervise({
    command: ["bd", ...args],
    directory: dirname(folder),
    env: { ...env, BEADS_DIR: folder },
    seconds: TIMEOUT_SECONDS,
    signal: tooMuch.signal,
    onOutput(chunk) {
      bytes += chunk.length;
      if (bytes > MAX_TEXT_BYTES) tooMuch.abort();
      else chunks.push(Buffer.from(chunk));
    },
  });
  // It may have ended by itself before it could be stopped.
  return {
    ...exit,
    stopped: tooMuch.signal.aborted ? "aborted" : exit.stopped,
    stdout: Buffer.concat(chunks),
  };
}
