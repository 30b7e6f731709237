/** A claim's command within one line of prose, in a form that reads back exactly. */
import { oneLine } from "../text.ts";
import { CODE_SPAN, code } from "./markdown.ts";

const LABELLED = new RegExp(
  String.raw`[.,;]?\s+(?:the author's )?command(?<json>, as JSON)?:\s+(?<span>${CODE_SPAN})`,
  "is",
);

/** A command that one line would change, such as a script, is written as a JSON string. */
export function commandText(command: string): string {
  if (command === oneLine(command)) return `The author's command: ${code(command)}`;
  const json = JSON.stringify(command).replace(
    /(?<= ) |[^\S ]/g,
    (space) => `\\u${space.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  return `The author's command, as JSON: ${code(json)}`;
}

/** Takes the command out of a claim. It reads `commandText`, and a plain "Command:" before a code span. */
export function splitCommand(text: string): { rest: string; command?: string } {
  const { json, span, ticks = "" } = LABELLED.exec(text)?.groups ?? {};
  if (span === undefined) return { rest: text };
  const written = span.slice(ticks.length, -ticks.length).replaceAll("\n", " ").trim();
  const command = json ? stringIn(written) : written;
  return command ? { rest: text.replace(LABELLED, ""), command } : { rest: text };
}

function stringIn(json: string): string | undefined {
  try {
    const value: unknown = JSON.parse(json);
    return typeof value === "string" ? value : undefined;
  } catch {
    return undefined;
  }
}
