/** A task's sessions as a tree, in text. */
import { describeMemory } from "../../../core/memory/memory.ts";
import { count, formatShare, oneLine } from "../../../core/text.ts";
import { type TreeNode, type TreeVisit, treeNodesOf } from "../../../core/tree.ts";
import { resultOf, type TaskTree, visitLabelOf } from "../../../core/tree-chart.ts";
import { sumUsage, usageText } from "../../../core/usage.ts";
import { beside, fitted, paint } from "../terminal.ts";

const SEALS = {
  tools: "its prompt and its tools kept it from other sessions' reasoning",
  prompt: "only its prompt kept it from other sessions' reasoning",
};

function costOf({ usage, turns, cache }: TreeVisit): string {
  return [
    turns > 1 && count(turns, "turn"),
    usageText(usage),
    usage.output > 0 &&
      usage.cache_read > 0 &&
      `cache-read:output ${Math.round(usage.cache_read / usage.output)}:1`,
    cache &&
      `cache hit: predicted ${formatShare(cache.predicted)}, observed ${cache.observed === null ? "unknown" : formatShare(cache.observed)}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

function branchLines({ visit, children }: TreeNode, indent: string, last: boolean): string[] {
  const { memory, session, agent, sealed, reason } = visit;
  const inner = `${indent}${last ? "   " : "│  "}`;
  const who = session ? `  ${paint("dim", `${agent} ${session.slice(0, 8)}`)}` : "";
  const setting = memory && memory.asked !== memory.used ? ` (the step has \`memory: ${memory.asked}\`)` : "";
  const margin = `${inner}${children.length > 0 ? "│" : " "}  `;
  const result = paint(
    visit.outcome === "done" ? "green" : visit.outcome === null ? "yellow" : "red",
    resultOf(visit),
  );
  const details = [
    memory && `${paint("cyan", describeMemory(memory))}${setting}`,
    sealed && SEALS[sealed],
    reason && oneLine(reason, 160),
    paint("dim", costOf(visit)),
  ];
  return [
    `${indent}${last ? "└─" : "├─"} ${visit.visit}. ${paint("bold", visitLabelOf(visit))}  ${result}${who}`,
    ...details.flatMap((text) => (text ? [beside(margin, text, process.stdout, margin)] : [])),
    ...children.flatMap((child, index) => branchLines(child, inner, index === children.length - 1)),
  ];
}

export function treeText({ task, visits }: TaskTree, shortId: (id: string) => string): string {
  const total = usageText(sumUsage(visits.map(({ usage }) => usage)));
  const roots = treeNodesOf(visits);
  return [
    fitted(
      `${paint("bold", oneLine(task.title, 100))} ${paint("dim", `[${shortId(task.id)}]${total && ` (${total})`}`)}`,
    ),
    ...roots.flatMap((root, index) => branchLines(root, "", index === roots.length - 1)),
  ].join("\n");
}
