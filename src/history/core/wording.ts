/** A past task's text: what was asked for, without anything that shows the fix or leads to it. */
import { listed, oneLine, paragraphs } from "../../core/text.ts";
import { addedLines, type Change } from "./change.ts";
import type { NeededNames } from "./names.ts";
import type { PastTask } from "./past-task.ts";

export interface Source {
  origin: PastTask["origin"];
  title: string;
  body: string;
}

const NO_TITLE = "Make the change that the hidden tests ask for";
const MIN_WORDS = 15;
const MAX_BODY_LENGTH = 8000;
const MAX_NAMES = 30;
/** A shorter line, such as `return result;`, gives nothing away. */
const MIN_QUOTED_LENGTH = 16;

const CLOSING = String.raw`\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)`;
/** "#12", "acme/shop#12", GitLab's "!12", "GH-12", "issue 12", and the scope in "fix(12):". */
const NUMBER = String.raw`(?:(?:(?<![\w./-])[\w./-]+)?(?<!&)#\d+|(?<![^\s(])!\d+|\bgh-\d+|\b(?:issue|PR|pull request) #?\d+|(?<=^(?:\* )?\w+\()\d+(?=\):))\b`;
const LINK = String.raw`<?\bhttps?://[^\s)>]+>?`;
/** A commit's id has a digit and a letter, which keeps words and plain numbers. */
const COMMIT_ID = String.raw`\b(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,64}\b`;
const LEAD_IN = String.raw`(?:(?:${CLOSING}|\b(?:see(?: also)?|refs?|re|in|from|of|for|per|commit|issue|address(?:es)?))[: ]+)?`;
const REFERENCE = new RegExp(`${LEAD_IN}(?:${LINK}|${NUMBER}|${COMMIT_ID})`, "gi");
/** An address in an example, which leads nowhere. */
const EXAMPLE_LINK = /:\/\/(localhost|127\.0\.0\.1|([\w.-]+\.)?(example(\.\w+)?|test|invalid))\b/;
const TRAILER =
  /^\s*([A-Za-z]+(-[A-Za-z]+)*-(by|to|on|id|url)|Lineage-\w+|Cc|git-svn-id|Differential Revision): .*$|^\s*\(cherry picked from .*$|^-{5,}$/gim;
/** A patch runs from its header to the first line that cannot be part of one. */
const PATCH =
  /^[ \t]*(?:diff --git |--- \S.*\n[ \t]*\+\+\+ |@@ -\d).*(?:\n(?:[-+ \t@\\].*|(?:diff|index|new file|deleted file) .*|(?=\n[-+ ])))*/gm;
const FENCED_PATCH = /^[ \t]*(```|~~~) ?(?:diff|patch|suggestion)\b[\s\S]*?(?:^[ \t]*\1|(?![\s\S]))/gm;

/** The issues of this repository that a message closes. */
export function closedIssuesIn(message: string): string[] {
  return [...new Set(message.match(new RegExp(String.raw`(?<=${CLOSING}:? (?:issue )?#)\d+\b`, "gi")))];
}

const squeezed = (text: string): string => text.replace(/\s+/g, "").replace(/;$/, "");

/** Returns a test of whether a text holds a line that the commit adds to the code. A declaration is only a name. */
export function quotesFixOf({ code }: Change): (text: string) => boolean {
  const lines = addedLines(code)
    .filter(
      (line) =>
        /[=(){}[\]]/.test(line) &&
        !/^(export |async |pub )*(def|function|class|fn|func) [^{]*[{:]$/.test(line),
    )
    .map(squeezed)
    .filter((line) => line.length >= MIN_QUOTED_LENGTH);
  return (text) => {
    const plain = squeezed(text);
    return lines.some((line) => plain.includes(line));
  };
}

function withoutLeads(text: string): string {
  const lines = text
    .replace(/!?\[([^\]\n]*)\]\(https?:[^)\s]*\)/g, "$1")
    .split("\n")
    .flatMap((line) => {
      const rest = line.replace(REFERENCE, (found) => (EXAMPLE_LINK.test(found) ? found : "\0"));
      if (rest === line) return line;
      const tidy = rest.replace(/ *[([][\0, ]+[)\]]|^[\0:, -]+|[ ,-]*\0/g, "").trimEnd();
      // One word is only what introduced the reference.
      return /\p{L}.*\s.*\p{L}|\p{Script=Han}/u.test(tidy) ? tidy : [];
    });
  return lines.join("\n");
}

/** A text that was written after the fix, or beside it, loses whatever may show it. */
export function cleanSource({ origin, title, body }: Source, change: Change): Source {
  const quotesFix = quotesFixOf(change);
  const prose = body
    .slice(0, 4 * MAX_BODY_LENGTH)
    .replace(FENCED_PATCH, "")
    .replace(PATCH, "")
    .replace(TRAILER, "");
  const heading = withoutLeads(oneLine(title, 1000));
  const lines = withoutLeads(prose)
    .split("\n")
    .filter((line) => line.replace(/^\* /, "").trim() !== heading || line === "");
  const [first = "", ...rest] = [heading, ...lines]
    .filter((line) => !quotesFix(line))
    .join("\n")
    .replace(/^```\w*\n```$/gm, "")
    .replace(/\n\s*\n/g, "\n\n")
    .trim()
    .split("\n");
  return {
    origin,
    title: oneLine(first, 200) || NO_TITLE,
    body: rest.join("\n").trim().slice(0, MAX_BODY_LENGTH),
  };
}

/** A host's squash lists a branch's commits. Those after the first are a diary of the method, and ask for nothing. */
function withoutDiary(message: string): string {
  const [, second] = /^.*\(#\d+\)\r?\n/.test(message) ? message.matchAll(/\n\r?\n\* /g) : [];
  return message.slice(0, second?.index);
}

/** A merge's own subject names a branch. What it brought is in its body, and in its commits' messages. */
export function sourceOfMessage(message: string, merged: readonly string[] = []): Source {
  const own = merged.length > 0 ? message.replace(/^Merge .*/, "") : withoutDiary(message);
  const [title = "", ...rest] = paragraphs(own.trim(), ...merged)
    .replaceAll("\r", "")
    .trim()
    .split("\n");
  return { origin: "message", title, body: rest.join("\n") };
}

export function wordTask(
  { origin, title, body }: Source,
  { defined, members, files, packages, messages }: NeededNames,
): Pick<PastTask, "title" | "text" | "origin" | "thin"> {
  const list = (lead: string, names: readonly string[]): string | false =>
    names.length > 0 &&
    `${lead}: ${listed(
      names.map((name) => `\`${name}\``),
      MAX_NAMES,
    )}.`;
  const asked = paragraphs(title, body);
  const needs = [
    list("The tests use these new names", [...defined, ...members]),
    list("They import these new files", files),
    list("They need these packages, which the project does not have yet", packages),
  ].filter((line) => line !== false);
  const isShort = (asked.match(/[\p{Script=Han}]|[\p{L}\d]{2,}/gu) ?? []).length < MIN_WORDS;
  return {
    title,
    text: paragraphs(body, needs.join("\n").replace(/^They/, "The tests")),
    origin,
    thin: origin !== "task" && (isShort || messages.some((message) => !asked.includes(message))),
  };
}

/** The order in which an experiment takes tasks. It keeps the given order within each kind. */
export function bestFirst(tasks: readonly PastTask[]): PastTask[] {
  const rank = ({ origin, thin }: PastTask): number => (thin ? 2 : Number(origin !== "task"));
  return tasks.toSorted((a, b) => rank(a) - rank(b));
}
