/** Closing a keep or a wait that names a check takes that check's passing, not an agent's word. */
import { type Check, describeCheck, isGreen } from "../../core/check.ts";
import type { Problem } from "../../core/gate/result.ts";
import type { Standing } from "../../core/log/standing.ts";
import type { Report } from "../../core/report.ts";

export interface Closing {
  closed: Report["resolves"];
  checks: Check[];
  problems: Problem[];
}

/** The command that the configuration gives a check's name. A note can supply the name, never the command. */
export function commandOf(
  checks: Readonly<Record<string, string>>,
  name: string | undefined,
): string | undefined {
  return name !== undefined && Object.hasOwn(checks, name) ? checks[name] : undefined;
}

export async function closeItems(
  open: Pick<Standing, "keeps" | "waits">,
  resolves: Report["resolves"],
  checks: Readonly<Record<string, string>>,
  run: (command: string) => Promise<Check>,
): Promise<Closing> {
  const closing: Closing = { closed: [], checks: [], problems: [] };
  for (const resolve of resolves) {
    const item = [...open.keeps, ...open.waits].find(({ id }) => id === resolve.id);
    const command = commandOf(checks, item?.check);
    let check = closing.checks.find((each) => each.command === command);
    if (command !== undefined && !check) {
      check = await run(command);
      closing.checks.push(check);
    }
    if (item?.check && command === undefined) {
      const text = `${item.id} (${item.what}) cannot be closed: its check "${item.check}" is not under \`checks\` in lineage.yaml. A person must add it there.`;
      closing.problems.push({ rule: "note", text });
    } else if (item && check && !isGreen(check)) {
      const text = `${item.id} (${item.what}) cannot be closed: its check "${item.check}" does not pass. ${describeCheck(check)}. Leave it open.`;
      closing.problems.push({ rule: "note", text, output: check.output });
    } else {
      closing.closed.push(resolve);
    }
  }
  return closing;
}
