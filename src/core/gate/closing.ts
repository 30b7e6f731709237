/** Decides which keeps and waits a report may close. One that names a check closes only if it passes. */
import { type Check, describeCheck, isGreen } from "../check.ts";
import type { Standing } from "../log/standing.ts";
import type { Report } from "../report.ts";
import type { GateProblem } from "./result.ts";

export interface ClosingResult {
  closed: Report["resolves"];
  checks: Check[];
  problems: GateProblem[];
}

type Commands = Readonly<Record<string, string>>;

/** The command that lineage.yaml gives a named check. A report can name a check, but not supply a command. */
export function checkCommandOf(commands: Commands, name: string | undefined): string | undefined {
  return name !== undefined && Object.hasOwn(commands, name) ? commands[name] : undefined;
}

type Open = Pick<Standing, "keeps" | "waits">;

/** The commands whose results `judgeClosing` needs, each once. */
export function commandsToClose(open: Open, resolves: Report["resolves"], commands: Commands): string[] {
  return [...new Set(resolves.flatMap(({ id }) => checkCommandOf(commands, itemIn(open, id)?.check) ?? []))];
}

export function judgeClosing(
  open: Open,
  resolves: Report["resolves"],
  commands: Commands,
  checks: Check[],
): ClosingResult {
  const problemWith = (id: string): GateProblem | undefined => {
    const item = itemIn(open, id);
    if (!item?.check) return undefined;
    const cannot = `${id} (${item.what}) cannot be closed: its check "${item.check}"`;
    const check = checks.find(({ command }) => command === checkCommandOf(commands, item.check));
    if (!check)
      return {
        rule: "note",
        text: `${cannot} is not under \`checks\` in lineage.yaml. A person must add it there.`,
      };
    if (isGreen(check)) return undefined;
    return {
      rule: "note",
      text: `${cannot} does not pass. ${describeCheck(check)}. Leave it open.`,
      output: check.output,
    };
  };
  return {
    closed: resolves.filter(({ id }) => !problemWith(id)),
    checks,
    problems: resolves.flatMap(({ id }) => problemWith(id) ?? []),
  };
}

function itemIn({ keeps, waits }: Open, id: string): Open["waits"][number] | undefined {
  return [...keeps, ...waits].find((item) => item.id === id);
}
