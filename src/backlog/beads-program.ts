/**
 * Closes and reopens tasks with Beads' `bd` command. Where `bd` manages an issues.jsonl, the file is only an export
 * of its database.
 */
import { basename, dirname, join } from "node:path";
import { z } from "zod";
import type { Task } from "../core/task.ts";
import { oneLine } from "../core/text.ts";
import { InputError } from "../system/input-error.ts";
import { parseJson } from "../system/parse-json.ts";
import { listFolder } from "../system/paths.ts";
import { findProgram } from "../system/process/environment.ts";
import { capture, describeExit, succeeded } from "../system/process/supervise.ts";
import { readText } from "../system/text-file.ts";

const TIMEOUT_SECONDS = 120;
/** The names that its database has had, newest first. Git ignores them, so a fresh clone has none. */
const STORE = /^(embeddeddolt|proxieddb|dolt|dolt-server\.port|redirect|.*\.db)$/;

const beadList = z.array(z.object({ id: z.string(), status: z.string() }));
/** With BD_JSON_ENVELOPE set, the list comes wrapped. */
const showOutput = beadList.or(z.object({ data: beadList }).transform(({ data }) => data));

/** With no database, or no `bd` to reach it with, the file is a backlog like any other. */
export function isManagedByBeads(file: string): boolean {
  const folder = dirname(file);
  if (basename(folder) !== ".beads" || !file.endsWith(".jsonl")) return false;
  return hasStore(folder) && findProgram("bd", dirname(folder)) !== undefined;
}

export function closeBead(file: string, task: Task): Promise<void> {
  return changeBead(file, task, "close", "Landed by Lineage");
}

export function reopenBead(file: string, task: Task): Promise<void> {
  return changeBead(file, task, "reopen", "Reverted by Lineage");
}

async function changeBead(
  file: string,
  { id }: Task,
  verb: "close" | "reopen",
  reason: string,
): Promise<void> {
  const folder = dirname(file);
  const directory = dirname(folder);
  const failure = (cause: string): InputError =>
    new InputError({ cause, fix: `Fix that, or ${verb} it yourself: bd ${verb} ${id}` });

  const bd = async (...args: string[]): Promise<{ stdout: string; output: string }> => {
    const command = ["bd", ...args, "--", id];
    const exit = await capture({ command, directory, env: { BEADS_DIR: folder }, seconds: TIMEOUT_SECONDS });
    if (succeeded(exit)) return { stdout: exit.lines.join("\n"), output: exit.output };
    throw failure(`bd ${args[0]} ${describeExit(exit)}: ${oneLine(exit.output, 300)}`);
  };
  /** Undefined for an answer in a shape that is not known here. The exit code of the change then decides. */
  const isChanged = async (): Promise<boolean | undefined> => {
    const answer = (await bd("show", "--json")).stdout;
    const beads = parseJson(showOutput, answer);
    if (!beads) return undefined;
    // Given an id that it lacks, bd shows a longer id that contains it.
    const bead = beads.find((each) => each.id === id);
    if (!bead) throw failure(`bd does not show ${id}: ${oneLine(answer, 200)}`);
    return (bead.status === "closed") === (verb === "close");
  };

  // Closing twice would overwrite the first time and reason.
  if (await isChanged()) return;
  const { output } = await bd(verb, "--reason", reason);
  // Older versions exit with 0 when they refuse.
  if ((await isChanged()) === false)
    throw failure(`bd left ${id} ${verb === "close" ? "open" : "closed"}. ${oneLine(output, 300)}`);
}

function hasStore(folder: string): boolean {
  if (listFolder(folder).some((name) => STORE.test(name))) return true;
  const metadata = readText(join(folder, "metadata.json"), ".beads/metadata.json") ?? "";
  return parseJson(z.object({ dolt_mode: z.literal("server") }), metadata) !== undefined;
}
