/** The words that backlogs use for a status and a priority, in any letter case and with any separator. */

export type StatusMeaning = "open" | "done" | "on-hold" | "deleted";

const STATUSES: Record<StatusMeaning, string> = {
  done: `true yes y 1 x ✓ ✔ ✅ done complete completed closed finished resolved fixed pass passes passed passing
    implemented verified tested shipped merged released deployed delivered success 完成 已完成`,
  open: `false no n 0 ❌ open todo pending new backlog ready planned planning queued next proposed approved specready
    specified notstarted unstarted notdone notimplemented unimplemented missing incomplete untested unverified
    drafted readyfordev contexted
    inprogress progress doing wip active started running working ongoing partial partiallydone reopened hooked
    fail fails failed failing error broken 待办 未完成 未开始 进行中`,
  "on-hold": `blocked deferred postponed paused hold onhold waiting later someday triage icebox draft pinned review inreview
    needsreview readyforreview pendingreview testing cancelled canceled skip skipped wontdo wontfix rejected
    dropped abandoned obsolete deprecated superseded duplicate archived removed outofscope`,
  deleted: "tombstone deleted",
};

const PRIORITIES = [
  "critical urgent highest blocker",
  "high major must musthave",
  "medium normal should shouldhave",
  "low minor could couldhave nicetohave",
  "lowest trivial backlog",
];

function indexWords<Value>(rows: [Value, string][]): Map<string, Value> {
  return new Map(rows.flatMap(([value, words]) => words.split(/\s+/).map((word) => [word, value] as const)));
}

const meanings = indexWords(Object.entries(STATUSES) as [StatusMeaning, string][]);
const ranks = indexWords([...PRIORITIES.entries()]);

/** The priority of a task that has none, in a file whose priorities are words. */
export const MEDIUM_PRIORITY = 2;

/** Makes "In Progress", "in_progress" and "inProgress" the same word. */
export function normalizeWord(word: string): string {
  return word.toLowerCase().replace(/[\s_'’-]|\ufe0f/g, "");
}

/** Undefined for a word that is not known. An emoji or a full stop beside the word is ignored, as in "✅ Done". */
export function statusMeaningOf(word: string): StatusMeaning | undefined {
  const plain = normalizeWord(word);
  return plain === ""
    ? "open"
    : (meanings.get(plain) ?? meanings.get(plain.normalize("NFKC").replace(/[\p{So}.!]/gu, "")));
}

/** Whether it is one of the usual words for a task that nobody has begun. */
export function isUnbegun(word: string): boolean {
  return /^(?:open|todo|pending|new|backlog|ready|planned|notstarted|待办|未开始)$/.test(normalizeWord(word));
}

/** A number as it is, "P1" as 1, and words from 0 for "critical" to 4 for "lowest". */
export function priorityOf(word: string): number | undefined {
  const number = /^p?(-?\d{1,15}(?:\.\d+)?)(?![\w.])/i.exec(word)?.[1];
  return number === undefined ? ranks.get(normalizeWord(word)) : Number(number);
}
