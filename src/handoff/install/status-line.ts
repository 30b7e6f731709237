/** Lineage's status line, in Claude Code's settings. */
import { z } from "zod";
import { ifInstalled, installedCommand, type Program } from "./invocation.ts";
import { parseSettings, withMember, withoutValue } from "./json-edit.ts";
import type { Part } from "./part.ts";

const settingsSchema = z.object({ statusLine: z.unknown().optional() });

/** A user's own line may call ours, so the guard that only the installer writes is part of the test. */
const ours = z.object({
  command: z.string().includes(" || exit 0; exec ").regex(installedCommand("statusline")),
});

export function statusLinePart(file: string, program: Program): Part {
  const command = ifInstalled(program, "statusline");
  const read = (text: string): unknown => parseSettings(file, text, settingsSchema).statusLine;
  const remove = (text: string): string =>
    ours.safeParse(read(text)).success ? withoutValue(text, ["statusLine"]) : text;
  return {
    name: "the status line",
    file,
    add(text) {
      if (ours.safeParse(read(text)).data?.command === command) return text;
      const rest = remove(text);
      if (read(rest) === undefined) return withMember(rest, [], "statusLine", { type: "command", command });
      return {
        inTheWay: `${file} has a status line of your own, which was kept. To show Lineage's in it, pipe its input to \`lineage statusline\`. To replace it, delete \`statusLine\` and run this again.`,
      };
    },
    remove,
  };
}
