/** A task's sessions as a Mermaid chart, for the terminal and for a pull request. */
import type { Task } from "./task.ts";
import { oneLine } from "./text.ts";
import { type TreeNode, type TreeVisit, treeNodesOf } from "./tree.ts";
import { usageText } from "./usage.ts";

export interface TaskTree {
  task: Task;
  visits: TreeVisit[];
}

export function visitLabelOf({ step, approach }: { step: string; approach?: string | null }): string {
  return approach ? `${step}/${approach}` : step;
}

export function resultOf({ outcome, race }: TreeVisit): string {
  return [outcome ?? "open", race && race.score !== null && `score ${race.score}`, race?.won && "won"]
    .filter(Boolean)
    .join(", ");
}

/** Anything that Mermaid or HTML could read as syntax becomes a character code. */
function label(...lines: string[]): string {
  const escaped = (line: string): string =>
    oneLine(line, 90).replace(/[^\p{L}\p{N} .,:/'?!…·+=-]/gu, (character) => `#${character.codePointAt(0)};`);
  return `"${lines.filter(Boolean).map(escaped).join("<br/>")}"`;
}

const ARROWS: Record<string, string> = { resume: "==>", fork: "-->", brief: "-.->" };

export function treeMermaid(trees: readonly TaskTree[]): string {
  const lines = trees.flatMap(({ task, visits }, index) => {
    const draw = (parent: string, { visit, children }: TreeNode): string[] => {
      const node = `t${index}v${visit.visit}`;
      const { memory } = visit;
      const why =
        memory?.reasons
          .map(({ code }) => code)
          .filter((code) => code !== "configured" && code !== "no-source") ?? [];
      const edge = memory ? `${ARROWS[memory.used] ?? "---"}|${label(memory.used, why.join(", "))}|` : "---";
      return [
        `  ${parent} ${edge} ${node}[${label(`${visit.visit}. ${visitLabelOf(visit)}: ${resultOf(visit)}`, usageText(visit.usage))}]`,
        ...children.flatMap((child) => draw(node, child)),
      ];
    };
    return [
      `  t${index}([${label(task.title)}])`,
      ...treeNodesOf(visits).flatMap((root) => draw(`t${index}`, root)),
    ];
  });
  return ["```mermaid", "flowchart TD", ...lines, "```"].join("\n");
}
