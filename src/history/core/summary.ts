/** What `history` found, worded for a terminal. */
import { count, formatUsd, oneLine, paragraphs } from "../../core/text.ts";
import { type Usage, usageText } from "../../core/usage.ts";
import type { PastTask } from "./past-task.ts";
import { mayBeMachine, SKIP_REASONS, type SkippedCommit } from "./skip.ts";

export interface Found {
  tasks: readonly PastTask[];
  skipped: readonly SkippedCommit[];
}

export interface SummaryOptions {
  /** How many commits were asked for. */
  commits: number;
  listsSkipped: boolean;
  showsTexts: boolean;
  offersDescribe: boolean;
  /** Whether the tests ran as lineage.yaml says, which is how an experiment runs them. */
  isAsConfigured: boolean;
}

export interface DescriptionCost {
  tasks: number;
  usd: number;
  /** The model's price is not known, so a usual one stands in. */
  assumed: boolean;
}

/** What came of `--describe`. The fields are named as `--json` gives them. */
export interface Description {
  estimate: DescriptionCost;
  /** The commits that got a text. */
  written: string[];
  refused: { commit: string; cause: string }[];
  /** Why some tasks were not begun. */
  stopped: string | null;
  usage: Usage;
}

const ORIGINS = {
  task: "landed by Lineage",
  issue: "from its issue",
  agent: "text by an agent",
  message: "",
};
const indented = (text: string, by: number): string => text.replace(/^(?=.)/gm, " ".repeat(by));

export function summaryText(found: Found, options: SummaryOptions): string {
  const { tasks, skipped } = found;
  const looked = count(tasks.length + skipped.length, "commit");
  return paragraphs(
    tasks.length === 0
      ? `No task in the last ${looked}.`
      : `${count(tasks.length, "task")} in the last ${looked}:`,
    tasks.map((task) => taskText(task, options.showsTexts)).join(options.showsTexts ? "\n\n" : "\n"),
    skipped.length > 0 && `Skipped ${count(skipped.length, "commit")}:`,
    skippedText(skipped, options.listsSkipped),
    adviceOn(found, options).join("\n"),
  );
}

function taskText({ commit, title, text, origin, thin, failedBefore }: PastTask, isWhole: boolean): string {
  const tests = failedBefore.length > 0 ? count(failedBefore.length, "test") : "by exit code";
  const notes = [tests, ORIGINS[origin], thin && "thin text"].filter(Boolean).join(", ");
  const line = `  ${commit.slice(0, 10)}  ${isWhole ? title : oneLine(title, 60)} (${notes})`;
  return isWhole && text ? `${line}\n${indented(text, 14)}` : line;
}

function skippedText(skipped: readonly SkippedCommit[], isListed: boolean): string {
  const groups = Object.entries(SKIP_REASONS)
    .map(([reason, text]) => ({ text, commits: skipped.filter((each) => each.reason === reason) }))
    .filter(({ commits }) => commits.length > 0)
    .toSorted((a, b) => b.commits.length - a.commits.length);
  const rowsOf = ({ commit, title, detail }: SkippedCommit): string[] => [
    indented(`${commit.slice(0, 10)}  ${oneLine(title, 60)}`, 8),
    ...(detail ? [indented(detail, 20)] : []),
  ];
  // One example is often all that it takes to see that the command or the machine is at fault.
  const exampleOf = ([first]: SkippedCommit[]): string[] =>
    first?.detail && mayBeMachine(first)
      ? [indented(`as in ${first.commit.slice(0, 10)}: ${first.detail}`, 8)]
      : [];
  return groups
    .flatMap(({ text, commits }) => [
      `${String(commits.length).padStart(6)}  ${text}`,
      ...(isListed ? commits.flatMap(rowsOf) : exampleOf(commits)),
    ])
    .join("\n");
}

function adviceOn(
  { tasks, skipped }: Found,
  { commits, listsSkipped, offersDescribe, isAsConfigured }: SummaryOptions,
): string[] {
  const has = (reason: SkippedCommit["reason"]): boolean => skipped.some((each) => each.reason === reason);
  const doubtful = skipped.filter(mayBeMachine).length;
  const thin = tasks.filter((task) => task.thin).length;
  const hasOlder = tasks.length + skipped.length === commits && !has("root") && !has("shallow");
  const experiment = `lineage experiment --history ${commits} --ask resume --dry-run`;
  return [
    skipped.length > 0 && !listsSkipped && "Add --skipped to list those commits.",
    has("shallow") &&
      `This clone is shallow. Fetch more with \`git fetch --deepen ${commits}\`, or all with \`git fetch --unshallow\`.`,
    has("not-fetched") &&
      "A partial clone fetches old files from its remote. Run this again when that can be reached.",
    doubtful > 0 &&
      `For ${count(doubtful, "commit")}, the machine or the commands may be at fault. Add --retry to test again.`,
    thin > 0 &&
      offersDescribe &&
      `${count(thin, "text is", "texts are")} thin. Read them with --texts, or see what better ones would cost with --describe --dry-run.`,
    tasks.length === 0 &&
      "A task is a commit that changes code and tests, with a test that fails before it and passes after.",
    tasks.length === 0 && hasOlder && `Look further back with --commits ${commits * 3}.`,
    tasks.length > 0 &&
      (isAsConfigured
        ? `Next: ${experiment}`
        : `Next: put these commands in lineage.yaml (\`lineage init\` writes one), and run \`${experiment}\`.`),
  ].filter((line) => line !== false);
}

export function costText({ tasks, usd, assumed }: DescriptionCost): string {
  const basis = assumed ? ", at a usual price since the model's is not known" : "";
  return `Describing ${count(tasks, "thin task")} takes ${count(tasks, "session")}, and will likely cost about ${formatUsd(usd)}${basis}.`;
}

export function descriptionText(
  { estimate, written, refused, stopped, usage }: Description,
  isDryRun: boolean,
): string {
  if (estimate.tasks === 0) return "No task is left for an agent to describe.";
  if (isDryRun) return `${costText(estimate)} Nothing was spent.`;
  return [
    `An agent described ${written.length} of ${count(estimate.tasks, "thin task")}. Spent: ${usageText(usage) || "not reported"}.`,
    ...refused.map(({ commit, cause }) => `  ${commit.slice(0, 10)}  not kept: ${cause}`),
    ...(stopped ? [`It stopped because ${stopped}.`] : []),
    ...(written.length < estimate.tasks ? ["The same command asks only for the rest."] : []),
  ].join("\n");
}
