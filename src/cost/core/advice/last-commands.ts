/** The commands that a brief quotes. */
import { count, headedList, oneLine } from "../../../core/text.ts";
import { type CommandRun, eventsOfKind } from "../../../core/transcript/story.ts";
import type { Conversation } from "./account.ts";
import { LABELS } from "./earlier-brief.ts";
import { leftOut, type Section } from "./section.ts";

const COMMANDS = 3;
const FAILURES = 2;

/** What a command runs, after any `cd` and variables, when it only looks at things. */
const ONLY_LOOKS =
  /^(cd \S+ ?(&&|;|\n) ?)?(ls|cat|head|tail|sed -n|nl|grep|rg|find|wc|pwd|which|echo|sleep|lineage (pickup|search)|git( -C \S+)? (status|log|diff|show|branch|grep|blame|rev-parse|ls-\w+)|gh (api|\w+ (view|list|diff)))\b(?! ?(>|<<))/;
const CHECKS = /(?<![\w./])(?:py|vi|es|type)?(test|jest|lint|build|check|tsc|vet|clippy|make)s?(?![\w./-])/g;

/** The last commands that did something, and the checks that were red when it last ran them. */
export function commandsSection({ story, earlier }: Conversation, local: (text: string) => string): Section {
  const all = eventsOfKind(story, "command");
  // Of a command that was run again, only the last result still counts.
  const latest = new Map(all.map((run) => [run.command, run]));
  const matters = (run: CommandRun): boolean =>
    !ONLY_LOOKS.test(run.command) || (run === all.at(-1) && run.ok === false);
  const acting = all.filter((run) => latest.get(run.command) === run && matters(run));
  if (acting.length === 0 && earlier)
    return {
      lines: headedList(`${LABELS.commands}, of the session before it`, earlier.commands),
      leftOut: leftOut(all.length, "command"),
    };

  // A green lint says nothing of red tests, so each kind of check has its own last result.
  const finished = acting.filter((run) => run.ok !== null);
  const lastOfKind = new Map(finished.flatMap((run) => kindsOfCheck(run).map((kind) => [kind, run])));
  const lastCheck = finished.findLast((run) => kindsOfCheck(run).length > 0);
  const red = finished.filter((run) => isRed(run) && [...lastOfKind.values()].includes(run)).slice(-FAILURES);
  const shown = acting.filter(
    (run, index) => index >= acting.length - COMMANDS || run === lastCheck || red.includes(run),
  );
  const lineOf = (run: CommandRun): string => {
    const isPlainPass = resultOf(run) === "passed" && kindsOfCheck(run).length > 0;
    const quote = isPlainPass ? "" : oneLine(local(run.output), isRed(run) ? 260 : 110);
    const edits = eventsOfKind(story, "file").filter(({ use, at }) => use !== "read" && at > run.endedAt);
    const since = run === lastCheck || red.includes(run) ? new Set(edits.map(({ path }) => path)).size : 0;
    const stale = since > 0 ? `. ${count(since, "file")} edited since` : "";
    return `${oneLine(local(run.command), 120)} (${resultOf(run)}${quote && `: ${quote}`})${stale}`;
  };
  return {
    lines: headedList(LABELS.commands, shown.map(lineOf)),
    leftOut: leftOut(all.length - shown.length, "command"),
  };
}

/** "test", "lint" and so on. Quoted words and a here-document are data. */
function kindsOfCheck({ command }: CommandRun): string[] {
  const words = command.split("\n", 1)[0]?.replace(/"[^"]*("|$)|'[^']*'/g, "") ?? "";
  return [...words.matchAll(CHECKS)].map(([, kind = ""]) => kind);
}

/** A pipe hides a command's exit code, so its output counts too. */
function isRed({ ok, command, output }: CommandRun): boolean {
  return (
    ok === false ||
    (command.includes("|") &&
      /\bFAIL(ED)?\b|\b[1-9]\d* (failed|failing|errors?)\b|^\S+:\d+:\d+: /m.test(output))
  );
}

function resultOf(run: CommandRun): string {
  if (isRed(run)) return "failed";
  if (run.ok === null) return "result unknown";
  return /[^|]\|[^|]|\|\| true/.test(run.command) ? "exit code hidden" : "passed";
}
