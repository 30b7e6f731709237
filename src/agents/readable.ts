import { AGENT_TYPES, definitionOf } from "./registry.ts";

/**
 * Returns a function that rewrites a turn's raw output, from any agent, as text for a person.
 * A line in no agent's format is left as it is.
 */
export async function loadReadableOutput(): Promise<(output: string) => string> {
  const loaded = await Promise.all(
    AGENT_TYPES.flatMap((type) => definitionOf(type).loadOutputFormat?.() ?? []),
  );
  // Agents may share a format. Claude Code's is tried last, since it claims any JSON line with a session's id.
  const formats = [...new Set(loaded)].toReversed();
  const readableLine = (line: string): string[] =>
    formats.reduce<string[] | undefined>(
      (shown, format) => shown ?? format.readableLine?.(line),
      undefined,
    ) ?? [line];
  return (output) =>
    formats
      .reduce((lines, format) => format.readableLines?.(lines) ?? lines, output.split("\n"))
      .flatMap(readableLine)
      .join("\n");
}
