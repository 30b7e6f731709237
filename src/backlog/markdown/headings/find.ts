/**
 * Finds which headings of a file could be its tasks, and judges whether they are, or only group a checklist. In doubt
 * the boxes are the tasks.
 */
import type { BoxList } from "../dialect.ts";
import { type Checkbox, type Outline, type OutlineSection, withParents } from "../outline.ts";
import { specKit } from "../spec-kit.ts";
import { type Heading, headingOf, isAboutPlan, type LabelKind } from "./heading.ts";
import { innermost, outermost, type Plan, type PlanTask, tasksUnder } from "./plan.ts";
import { findRoadmap } from "./roadmap.ts";

/** Headings of one kind. */
interface Series {
  headings: Heading[];
  /**
   * - `work`: they say that they are tasks, so boxes under them are steps.
   * - `either`: with boxes under them, they may be tasks or groups.
   * - `groups`: with boxes under them, they are groups.
   * - `plain`: nothing marks them out.
   */
  claim: "work" | "either" | "groups" | "plain";
  tasksAre: string;
}

/** What boxes are listed under when they say how to tell that work is done. */
const CRITERIA =
  /\b(?:acceptance|(?:success|exit|completion) criteria|definition of done|done when|verification steps)\b/i;
/** What they are listed under when they are about a whole plan. */
const CLOSING =
  /criteria|checklist|definition of done|verif|validat|\btest|review|post-|before |prerequisite|pre-?flight|questions|quality|metrics|sign-?off|handoff|requirements|goals/i;

/** The line that names a task's files. */
const FILES = /^\*{0,2}Files?\*{0,2}:/;
const WORK =
  /task|to-?do|step|plan\b|roadmap|backlog|implement|phase|stage|sprint|milestone|issues|fixes|bugs|changes|work\b|priority|features|improvements|next|open|done|completed/i;
const TOPIC =
  /\b(?:summary|overview|introduction|goals?|principles|scope|architecture|strategy|understanding|analysis|background|context|current state|problem|purpose|risks|requirements|rationale|motivation|findings)\b/i;
const ORDER =
  /^(?:add|build|create|define|document|extract|fix|implement|improve|make|move|refactor|remove|rename|replace|set|split|update|write)\b/i;

/** Undefined only for a file with no heading. */
export function findPlan(text: string, outline: Outline, list: BoxList): Plan | undefined {
  const all = outline.sections.map((section) => headingOf(text, section));
  const roadmap = findRoadmap(all, outline);
  if (roadmap) return roadmap;
  let best: Plan | undefined;
  for (const series of seriesIn(all)) {
    if (series.headings.length === 0) continue;
    const tasks = tasksUnder(series.headings, all, outline);
    const fit = fitOf(series, tasks, outline, list);
    const isOrdered = tasks.every(({ label }) => label && label.kind !== "ticket");
    const plan = { format: "Plan of headings", tasksAre: series.tasksAre, tasks, fit, isOrdered };
    if (fit === "sure") return plan;
    if (!best || (fit === "maybe" && best.fit === "forced")) best = plan;
  }
  return best;
}

/** The likeliest first. */
function* seriesIn(all: readonly Heading[]): Generator<Series> {
  const hasTitle =
    all[0]?.section.level === 1 && all.filter(({ section }) => section.level === 1).length === 1;
  const headings = all.slice(hasTitle ? 1 : 0);
  const ofKind = (kind: LabelKind): Heading[] => headings.filter((each) => kindOf(each) === kind);
  const several = (some: Heading[]): Heading[] => (some.length > 1 ? some : []);
  const named = (some: Heading[], claim: Series["claim"]): Series => {
    const label = some[0]?.label;
    const tasksAre = label?.word ? `each ${label.word} heading` : `each heading numbered like ${label?.id}`;
    return { headings: withPeers(some, headings), claim, tasksAre };
  };
  const candidates = headings.filter((each) => !isAboutPlan(each));

  yield named(outermost(ofKind("task")), "work");
  yield named(outermost(ofKind("story")), "work");
  yield named(several(innermost(ofKind("ticket"))), "work");

  const boxed = innermost(
    headings.filter(({ marks }) => marks.some(({ written }) => written.startsWith("["))),
  );
  yield {
    headings: withPeers(boxed, headings),
    claim: boxed.some(isGroup) ? "either" : "work",
    tasksAre: "each heading with a box",
  };

  const stated = innermost(
    candidates.filter(({ statusLines }) => statusLines.some(({ meaning }) => meaning)),
  );
  const hasFlags = stated.some(({ statusLines }) => statusLines.some(({ isFlag }) => isFlag));
  const withStatus = withPeers(stated, headings);
  const isWork = hasFlags || withStatus.every((each) => each.label && !isGroup(each));
  // A phase's status does not make it the task, where it has numbered headings of its own.
  const isOuter =
    stated.every(isGroup) &&
    headings.some(
      ({ label, section }) => label?.kind === "feature" && section.level > (stated[0]?.section.level ?? 0),
    );
  if (!isOuter)
    yield {
      headings: hasFlags ? withStatus : several(withStatus),
      claim: isWork ? "work" : "either",
      tasksAre: "each heading with a status line",
    };

  yield named(several(outermost(ofKind("feature"))), "either");
  const numbered = innermost(ofKind("number")).filter((each) => !isChapter(each));
  const isLaidOut =
    numbered.filter(({ section }) => section.lines.some(({ text }) => FILES.test(text))).length * 2 >
    numbered.length;
  const isListed = numbered.every(({ section }) =>
    /^(?:implementation )?(?:tasks|steps)$/i.test(section.parent?.title ?? ""),
  );
  const ofNumbers = named(several(numbered), isLaidOut ? "work" : isListed ? "either" : "groups");
  yield isDocument(outermost(ofKind("number"))) ? { ...ofNumbers, claim: "plain" } : ofNumbers;

  yield named(several(outermost(ofKind("step"))), "either");
  yield named(several(innermost(ofKind("group"))), "groups");

  const marked = innermost(candidates.filter(({ marks }) => marks.length > 0));
  const places = new Set(marked.map(({ section }) => section.parent));
  const beside = innermost(candidates.filter(({ section }) => places.has(section.parent)));
  if (marked.length * 4 >= beside.length)
    yield { headings: several(beside), claim: "groups", tasksAre: "each heading, done if it is marked so" };

  const top = outermost(candidates);
  const below = top.length === 1 ? outermost(candidates.slice(1)) : [];
  const any = [below.length > 1 ? below : top, outermost(headings), [...all]].find(
    ({ length }) => length > 0,
  );
  yield { headings: any ?? [], claim: "plain", tasksAre: "each heading" };
}

/** To ralphex, "### Iteration 1:" is a task. To others it is a sprint. */
function kindOf({ label, section }: Heading): LabelKind | undefined {
  return section.level === 3 && /^iteration \S+:/i.test(label?.lead ?? "") ? "task" : label?.kind;
}

function isGroup({ label }: Heading): boolean {
  return label?.kind === "group";
}

/** Whether these are a document's chapters, or the points that it makes under one, and not things to do. */
function isDocument(numbered: readonly Heading[]): boolean {
  const isTopic = (each: Heading): boolean =>
    isChapter(each) || (TOPIC.test(each.title) && !ORDER.test(each.title));
  const isPoint = ({ section: { parent }, title, marks }: Heading): boolean =>
    (parent?.level ?? 0) > 1 && !WORK.test(parent?.title ?? "") && !ORDER.test(title) && marks.length === 0;
  const topics = numbered.filter(isTopic);
  return (
    (topics.length > 0 && topics[0] === numbered[0]) ||
    topics.length * 3 > numbered.length ||
    numbered.every(isPoint)
  );
}

/** "Testing" and "Review" are words of status, but as numbered headings they are work. */
function isChapter(heading: Heading): boolean {
  return isAboutPlan(heading) && !/^(?:testing|review|release)/i.test(heading.title);
}

/** Adds the headings beside them that are tasks by the same token: a like label, or a status that is laid out alike. */
function withPeers(chosen: readonly Heading[], all: readonly Heading[]): Heading[] {
  if (chosen.length === 0) return [];
  const own = new Set(chosen);
  const parents = new Set(chosen.map(({ section }) => section.parent));
  const levels = new Set(chosen.map(({ section }) => section.level));
  const kinds = new Set(chosen.map(({ label }) => label?.kind));
  const leads = new Set(chosen.flatMap(({ statusLines }) => statusLines.map(({ lead }) => lead)));
  const isPeer = ({ section, label, statusLines }: Heading): boolean =>
    levels.has(section.level) &&
    ((label !== undefined && kinds.has(label.kind)) ||
      (parents.has(section.parent) &&
        (label?.kind === "ticket" || statusLines.some(({ lead }) => leads.has(lead)))));
  const joins = (each: Heading): boolean =>
    each.label?.kind === "peer" && kinds.has("task")
      ? levels.has(each.section.level)
      : isPeer(each) && !isChapter(each);
  const holders = new Set([...parents].flatMap(withParents));
  return outermost(all.filter((each) => own.has(each) || (joins(each) && !holders.has(each.section))));
}

function fitOf({ claim }: Series, tasks: readonly PlanTask[], outline: Outline, list: BoxList): Plan["fit"] {
  if (outline.boxes.length === 0) return claim === "plain" ? "forced" : "sure";
  const steps = tasks.flatMap((task) => task.steps).filter(({ parent }) => !parent);
  const own = new Set([...steps, ...tasks.map(({ listing }) => listing)]);
  const others = outline.boxes.filter((box) => !box.parent && !own.has(box));
  const criteria = boxesLabelled(CRITERIA, outline);
  const doubt = claim === "work" || claim === "either" ? "maybe" : "forced";

  if (haveOwnIds(steps.length > 0 ? steps : others, list))
    return claim === "work" && list.dialect !== specKit ? "maybe" : "forced";
  // A list of the tasks, with a section for each, reads well box by box.
  if (steps.length + others.length === 0 && tasks.every(({ listing }) => listing)) return "forced";
  const isAside = (box: Checkbox): boolean =>
    criteria.has(box) || titlesAbove(box.section).some((title) => CLOSING.test(title));
  const strays = others.filter((box) => !isAside(box));
  if (strays.length > steps.length + (claim === "work" ? tasks.length - 1 : 0))
    return claim === "work" && tasks.length > 1 ? "maybe" : "forced";
  if (claim === "work") return "sure";
  if (steps.length === 0)
    return claim === "plain" ? "forced" : others.every((box) => criteria.has(box)) ? "sure" : "maybe";

  const areSteps = steps.every((box) => criteria.has(box) || /^\W{0,2}Step \d/.test(box.text));
  return areSteps && strays.length === 0 && tasks.filter((task) => task.steps.length > 0).length > 1
    ? "sure"
    : doubt;
}

/** Boxes with ids of their own are tasks. Numbers that start again under each heading, and "AC-1", are not such ids. */
function haveOwnIds(boxes: readonly Checkbox[], { chosen }: BoxList): boolean {
  const offsets = new Set(boxes.map(({ offset }) => offset));
  const ids = chosen.flatMap(({ box, id }) =>
    id && offsets.has(box.offset) && !/^(?:AC|SC)\b/.test(id) ? [id] : [],
  );
  return ids.length * 2 > boxes.length && new Set(ids).size * 5 > ids.length * 4;
}

/** The file's own title says nothing of any one list in it. */
function titlesAbove(section: OutlineSection): string[] {
  return withParents(section).flatMap(({ level, title }) => (level > 1 ? [title] : []));
}

/** The boxes that are under such a heading, or whose list follows such a line. */
function boxesLabelled(label: RegExp, { sections }: Outline): Set<Checkbox> {
  const found = new Set<Checkbox>();
  for (const section of sections) {
    if (section.boxes.length === 0) continue;
    const isTitled = titlesAbove(section).some((title) => label.test(title));
    const lines = section.lines.filter(({ indent }) => indent === 0);
    let next = 0;
    for (const box of section.boxes) {
      while ((lines[next]?.offset ?? Infinity) < box.offset) next++;
      if (isTitled || label.test(lines[next - 1]?.text.slice(0, 60) ?? "")) found.add(box);
    }
  }
  return found;
}
