/** Writes a commit's subject in a repository's convention. */
import { isTestFile } from "../gate/tests.ts";
import { oneLine } from "../text.ts";
import { type Convention, parseSubject, TICKET } from "./convention.ts";

export interface SubjectSource {
  title: string;
  /** The task's id, which may be a ticket's key. */
  id?: string;
  /** The subject that the builder gave, once it is harmless. */
  offered?: string;
  files?: readonly string[];
}

const TYPE_BY_FILES: [type: string, has: (path: string) => boolean][] = [
  ["docs", (path) => /\.(?:mdx?|rst|adoc)$|^docs?\//.test(path)],
  ["test", isTestFile],
  ["ci", (path) => /^\.(?:github\/workflows\/|circleci\/|gitlab-ci\.yml$)/.test(path)],
];
const TYPE_BY_WORDS: [type: string, pattern: RegExp][] = [
  ["fix", /^(?:fix|bug|repair|correct|prevent|avoid|resolve)(?:e?s|ed)?\b/i],
  ["refactor", /^(?:refactor|rename|extract|simplify|restructure|split|move|clean)\b/i],
  ["perf", /^(?:speed up|optimi[sz]e)\b/i],
  ["chore", /^(?:bump|upgrade)\b/i],
  ["feat", /^(?:add|implement|create|support|introduce|allow)\b/i],
  ["fix", /\b(?:bug|crash(?:es)?|broken|regression)\b/i],
];
const OWN_TYPE = /^(?:fix|bug|feat|feature|refactor|docs): +/i;
/** What a repository with areas or tags may call a type. */
const OTHER_NAMES: Readonly<Record<string, readonly string[]>> = {
  feat: ["feature"],
  fix: ["bugfix", "bug"],
  docs: ["doc"],
  test: ["tests"],
  chore: ["misc", "meta", "minor"],
  refactor: ["cleanup", "minor"],
};
/** Folders whose names say nothing of an area. */
const CONTAINERS = ["src", "lib", "source", "pkg", "packages", "apps", "crates"];

/**
 * The title if it follows the convention, or else the builder's subject if that does, or else the title put
 * into it. Where there is no convention, only a title that is too long gives way.
 */
export function subjectIn(convention: Convention, source: SubjectSource): string {
  const title = oneLine(source.title);
  const offered = oneLine(source.offered ?? "");
  const fitting = [title, offered && withKnownParts(convention, offered, source)]
    .filter((subject) => subject && follows(convention, subject))
    .map((subject) => inCase(convention, subject))
    .find((subject) => subject.length <= convention.width);
  const adapted = follows(convention, title)
    ? inCase(convention, title)
    : prefixed(convention, title, source);
  return fitting ?? shortened(adapted, convention.width);
}

/** The subject of a commit that changes no code, such as "Park: Add a filter". */
export function choreSubjectIn(convention: Convention, text: string): string {
  return shortened(prefixed(convention, oneLine(text), { title: text }, "chore"), convention.width);
}

function follows({ style }: Convention, subject: string): boolean {
  const own = parseSubject(subject).style;
  return style === null || style === "plain" || own === style || (style === "area" && own === "conventional");
}

/**
 * The builder's subject without what it may not decide: a breaking change, or a scope, tag or ticket of its
 * own invention. Empty if nothing is left of it.
 */
function withKnownParts(convention: Convention, offered: string, source: SubjectSource): string {
  const { style, prefix, label, scope, text } = parseSubject(offered);
  if (!/^[\p{L}`]/u.test(text) || /^(?:Merge |Revert "|\w+! )/.test(text)) return "";
  if (style !== convention.style && !(style === "conventional" && convention.style === "area"))
    return prefixed(convention, text, source, style === "conventional" ? label : undefined);
  if (style === "conventional")
    return `${label}${convention.scopes.includes(scope) ? `(${scope})` : ""}: ${text}`;
  const isInvented = style === "ticket" || (style === "tag" && !convention.labels.includes(label));
  return isInvented ? prefixed(convention, text, source) : prefix.replace("!", "") + text;
}

/** There is no prefix where none can be told from the task. */
function prefixed(
  convention: Convention,
  given: string,
  source: SubjectSource,
  type = typeOf(given, source.files ?? []),
): string {
  const { style, labels, scopes, ticketForm } = convention;
  const { id = "", title, files = [] } = source;
  const text = textInCase(convention, given.replace(style === "conventional" ? OWN_TYPE : /^/, ""));
  const forType = labels.find((label) => [type, ...(OTHER_NAMES[type] ?? [])].includes(label.toLowerCase()));
  switch (style) {
    case "conventional": {
      const scope = placeAmong(scopes, files);
      return `${type}${scope && scope !== type ? `(${scope})` : ""}: ${text}`;
    }
    case "area": {
      const area = placeAmong(labels, files) ?? forType ?? placesOf(files)[0];
      return area ? `${area}: ${text}` : text;
    }
    case "tag": {
      const tag = placeAmong(labels, files) ?? forType;
      return tag ? `[${tag}] ${text}` : text;
    }
    case "ticket": {
      // A title may have "UTF-8".
      const isKnown = (each: string): boolean =>
        labels.some((label) => label.startsWith(each.replace(/\d+$/, "")));
      const key = TICKET.exec(id)?.[0] ?? title.match(new RegExp(TICKET, "g"))?.find(isKnown);
      return key && !text.includes(key) ? ticketForm.replace("%", key) + text : text;
    }
    default:
      return text;
  }
}

function typeOf(text: string, files: readonly string[]): string {
  const byFiles = TYPE_BY_FILES.find(([, has]) => files.length > 0 && files.every(has));
  return (byFiles ?? TYPE_BY_WORDS.find(([, pattern]) => pattern.test(text)))?.[0] ?? "feat";
}

/** The names of the places that hold all the changed code, the narrowest folder first, and then a lone file's. */
function placesOf(files: readonly string[]): string[] {
  const code = files.filter((path) => !TYPE_BY_FILES.some(([, has]) => has(path)));
  const [first = [], ...others] = (code.length > 0 ? code : files).map((path) =>
    path
      .replace(/(?<=[^/])\.\w+$/, "")
      .split("/")
      .filter((name) => !CONTAINERS.includes(name)),
  );
  const shared = first.filter((_, depth) =>
    others.every((path) => path.slice(0, depth + 1).join("/") === first.slice(0, depth + 1).join("/")),
  );
  const folders = shared.slice(0, first.length - 1);
  const paths = folders.map((_, depth) => folders.slice(0, depth + 1).join("/")).toReversed();
  // A file's name is its author's text, and must not say more than a name does.
  return [...paths, ...shared.toReversed()].filter((name) => /^[\w./-]{1,30}$/.test(name));
}

function placeAmong(known: readonly string[], files: readonly string[]): string | undefined {
  return placesOf(files).find((place) => known.includes(place));
}

function inCase(convention: Convention, subject: string): string {
  const { prefix, text } = parseSubject(subject);
  return prefix + textInCase(convention, text);
}

/** A name such as `useState` or "API" keeps its case. commitlint's usual rules accept that only in backticks. */
function textInCase({ style, letter, linted }: Convention, text: string): string {
  if (style === null) return text;
  return text.replace(/(?<=[^.])\.$/, "").replace(/^\S+/, (word) => {
    if (letter === "capital") return word.replace(/^\p{Ll}(?=\p{Ll}*:?$)/u, (first) => first.toUpperCase());
    if (letter !== "lower" || !/^\p{Lu}/u.test(word)) return word;
    if (/^\p{Lu}[\p{Ll}'-]*[:,]?$/u.test(word)) return word.toLowerCase();
    return linted && style === "conventional" ? `\`${word}\`` : word;
  });
}

/** Cuts at the end of a sentence or a clause if there is one late enough, and otherwise of a word. */
function shortened(subject: string, width: number): string {
  if (subject.length <= width) return subject;
  const clause = /^(.{25,}?)\. |^(.{25,})(?:[,;] | \(| [-–—] )/.exec(subject.slice(0, width + 1));
  const start = clause?.[1] ?? clause?.[2];
  // A comma inside code or brackets ends no clause.
  if (start && !/[`(]/.test(start.replace(/`[^`]*`|\([^()]*\)/g, ""))) return start;
  return oneLine(subject, width).replace(/(?<=.{25}) \S*…$/, "…");
}

const MAX_TEMPLATE_SUBJECT = 80;

/** `task.subject` in a template: the title as commitlint's usual rules want it after "feat: ". */
export function subjectOf(title: string): string {
  return oneLine(title, MAX_TEMPLATE_SUBJECT)
    .replace(/^\S+/, (word) => word.toLowerCase())
    .replace(/\.+$/, "");
}

/** Turns `feat:` or `fix:` into `chore:`, so release tools skip a commit that only adds to the work log. */
export function asChore(message: string): string {
  return message.replace(/^(?:feat|fix)(\([^)]*\))?!?:/, "chore$1:");
}
