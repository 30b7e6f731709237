/**
 * Finds the Spec Kit tasks that write a test before its code, and the task that makes each pass. Too late a choice
 * costs nothing and too early a one fails the gate, so in doubt it is the last of the code that follows.
 */
import type { BacklogItem } from "../format.ts";
import type { BoxList } from "./dialect.ts";
import { type OutlineSection, withParents } from "./outline.ts";

const TAGS = /^(?:(?:\[[^\]]{1,20}\]|\*\*|(?:TDD|RED|GREEN)\b\W{0,3})\s*){0,6}/;
const WRITES_TEST =
  /^(?:(?:write|create|add|implement) (?:(?!with |and |for |to |in )\S+ ){0,4}?|(?:(?:failing|contract|integration|unit|e2e|end-to-end|component|acceptance|api|performance|regression|security|accessibility|property|snapshot|widget|ui|smoke|backend|frontend) ){0,3})tests?\b(?![-/]| (?:fixture|helper|util|data|infra|setup|config|director|project|harness|framework|runner|environment|script|plan|procedure))/i;
const SEES_FAILURE = /^(?:run|verify|confirm|ensure)\b.{0,80}\btests?\b.{0,80}\bfail/i;
const NOT_CODE =
  /^(?:run|verify|validate that|confirm|ensure|manual|document|review|commit|refactor|update (?:\S{0,40})(?:docs?|readme|documentation)\b|(?:create|write|add) .{0,40}\bdocumentation\b)/i;
const OWN_FIRST =
  /failing (?:\w+ ){0,2}tests?|(?:must|expected to) fail\b(?! (?:with|when|if|on|for)\b)|should fail (?:first|initially|before|until)|\(red\)|\[red\]|^(?:\[\w+\] ){0,3}\W{0,2}red\b|\btests? first/i;
const SECTION_FIRST =
  /\btests?[ -]first|\bTDD\b|\b(?:must|they|should) fail|\bfailing tests|\bred phase|\bwrit\w+ (?:\w+ ){0,2}first|before (?:any )?implementation/i;
const BUILDS = /implement|\bcore\b|integration/i;
const CLOSES = /polish|cross-cutting|clean-?up|documentation|validation/i;
/** It needs all the code of its story. */
const WHOLE = /\b(?:integration|e2e|end-to-end|acceptance|performance)\b/i;
const COMMON = new Set(
  "test contract unit failing write create add implement implementation for the and with that src spec api verify functionality".split(
    " ",
  ),
);
/** How many tasks a test's words are compared with. */
const MAX_COMPARED = 60;

interface Entry {
  item: BacklogItem;
  kind: "test" | "code" | "other";
  /** The title, without its tags. */
  text: string;
  story: string | undefined;
  section: OutlineSection;
  phase: OutlineSection;
}

/** Each such test, in the file's order, with its task. */
export function hostsOfTests({ chosen, items }: BoxList): Map<BacklogItem, BacklogItem> {
  const entries = chosen.flatMap(({ box: { section } }, index) => {
    const item = items[index];
    return item && !item.onHold ? [entryOf(item, section)] : [];
  });
  const hosts = new Map<BacklogItem, BacklogItem>();
  const withCode = new Set<OutlineSection | string | undefined>();
  let tests: Entry[] = [];
  let code: Entry[] = [];
  const settle = (): void => {
    for (const [test, host] of paired(tests, code)) hosts.set(test.item, host.item);
    [tests, code] = [[], []];
  };
  for (const entry of entries) {
    const last = code.at(-1) ?? tests.at(-1);
    const [first] = tests;
    if (first && last && entry.phase !== last.phase && !carriesOn(entry, first, code)) settle();
    if (entry.kind === "test" && comesFirst(entry, withCode)) {
      if (code.length > 0) settle();
      tests.push(entry);
    } else if (entry.kind === "code") {
      if (tests.length > 0) code.push(entry);
      withCode.add(entry.section).add(entry.phase).add(entry.story);
    }
  }
  settle();
  return hosts;
}

function entryOf(item: BacklogItem, section: OutlineSection): Entry {
  const text = item.title.replace(TAGS, "");
  const isTest = WRITES_TEST.test(text) || SEES_FAILURE.test(text);
  const above = withParents(section);
  return {
    item,
    kind: isTest ? "test" : NOT_CODE.test(text) ? "other" : "code",
    text,
    story: /\[(US\d+)\]/.exec(item.title)?.[1],
    section,
    phase:
      above.find(({ title }) => /^\W{0,4}phase\b/i.test(title)) ??
      above.findLast(({ level }) => level > 1) ??
      section,
  };
}

/** `withCode` has each section, phase and story in which code has been seen. */
function comesFirst({ item, text, story, section, phase }: Entry, withCode: ReadonlySet<unknown>): boolean {
  if (OWN_FIRST.test(item.title)) return true;
  const isOfTests = /\btests?\b/i.test(section.title);
  if (isOfTests && saysFirst(section))
    return !withCode.has(phase) || section === phase || !withCode.has(section);
  if (withCode.has(phase) || CLOSES.test(phase.title) || (story && withCode.has(story))) return false;
  return (
    story !== undefined || saysFirst(phase) || /\bcontract\b/i.test(text) || (isOfTests && section !== phase)
  );
}

function saysFirst({ title, lines, end }: OutlineSection): boolean {
  return (
    SECTION_FIRST.test(title) ||
    lines.slice(0, 5).some(({ offset, text }) => offset < end && SECTION_FIRST.test(text))
  );
}

/** Whether a new phase still has code for these tests. It does when they had a phase to themselves. */
function carriesOn({ phase }: Entry, test: Entry, code: readonly Entry[]): boolean {
  if (code[0]?.phase === test.phase || CLOSES.test(phase.title)) return false;
  const isSaid = OWN_FIRST.test(test.item.title) || saysFirst(test.section) || saysFirst(test.phase);
  return (isSaid && code.length === 0) || BUILDS.test(phase.title);
}

function paired(tests: readonly Entry[], code: readonly Entry[]): [Entry, Entry][] {
  const last = code.at(-1);
  if (!last) return [];
  const lastOfStory = new Map(code.map((each) => [each.story, each]));
  const compared =
    code.length > 1 ? code.slice(-MAX_COMPARED).map((entry) => ({ entry, words: wordsOf(entry.text) })) : [];
  return tests.map((test) => {
    let host = lastOfStory.get(test.story) ?? last;
    const wanted =
      WHOLE.test(test.text) || compared.length === 0
        ? []
        : [...wordsOf(test.text.replace(/ in \S+[./]\S.*/, ""))];
    let best = Math.max(1, wanted.length / 2);
    for (const { entry, words } of compared) {
      const shared = wanted.filter((word) => words.has(word)).length;
      if (shared >= best && (entry.story === test.story || !lastOfStory.has(test.story)))
        [host, best] = [entry, shared];
    }
    return [test, host];
  });
}

/** "UserService" and "user_services" have the same words. */
function wordsOf(text: string): Set<string> {
  const words =
    text
      .slice(0, 400)
      .replace(/(?<=[a-z])(?=[A-Z])/g, " ")
      .toLowerCase()
      .match(/[\p{L}\d]{3,}|\d+|\bid\b/gu) ?? [];
  return new Set(words.map((word) => word.replace(/s$/, "")).filter((word) => !COMMON.has(word)));
}
