/** `lineage completion` prints a shell's script, and `lineage complete` answers that script at each Tab. */
import type { Command } from "commander";
import { oneLine } from "../../../core/text.ts";
import { type Candidate, type Expected, expectedAfter } from "../completion/expected.ts";
import { FILES, SCRIPTS } from "../completion/scripts.ts";
import type { Shell } from "../completion/shells.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { print } from "../terminal.ts";

/** A shell puts a candidate on the command line, so only a word that no shell would interpret is offered. */
const PLAIN_WORD = /^[\p{L}\p{N}_./-]+$/u;
const FILE_VALUES = new Set(["file", "dir", "path"]);

export async function printCompletionScript(shell: Shell): Promise<ExitCode> {
  print(SCRIPTS[shell].trimEnd());
  return EXIT.ok;
}

/** Prints a candidate a line, with a tab before its description. The last of `words` is the one being typed. */
export async function complete(words: string[], _flags: object, command: Command): Promise<ExitCode> {
  const current = words.at(-1) ?? "";
  const expected = expectedAfter(command.parent ?? command, words.slice(0, -1), current);
  if ("valueName" in expected && FILE_VALUES.has(expected.valueName)) {
    print(FILES);
    return EXIT.ok;
  }
  // An error would land in the middle of the user's line. The command itself reports it, once it is run.
  const candidates = await listCandidates(expected).catch(() => []);
  const lines = candidates
    .filter(({ value }) => value.startsWith(current) && PLAIN_WORD.test(value))
    .map(({ value, about }) => (about ? `${value}\t${oneLine(about, 70)}` : value));
  if (lines.length > 0) print([...new Set(lines)].join("\n"));
  return EXIT.ok;
}

async function listCandidates(expected: Expected): Promise<Candidate[]> {
  if ("candidates" in expected) return expected.candidates;
  switch (expected.valueName) {
    case "task": {
      // In a partial clone, git would otherwise fetch an object that it lacks.
      process.env.GIT_NO_LAZY_FETCH = "1";
      const { listTasksFor } = await import("../completion/tasks.ts");
      return listTasksFor(expected.command, process.cwd());
    }
    case "agent": {
      const { PROFILES } = await import("../../../agents/registry.ts");
      return [...PROFILES.keys()].map((value) => ({ value }));
    }
    case "question": {
      const { listQuestions } = await import("../../../experiment/core/questions.ts");
      return listQuestions().map(({ name, question }) => ({ value: name, about: question }));
    }
    default:
      return [];
  }
}
