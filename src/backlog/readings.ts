/** Tells the user which way a backlog was read in, and how to choose another. */
import { listed, oneLine, quoted } from "../core/text.ts";
import type { Reading } from "./format.ts";

const describe = ({ name, tasks }: Reading): string => `\`read_as: ${oneLine(quoted(name), 80)}\` (${tasks})`;

/** Undefined if there is only one way. */
export function describeReadings(file: string, [taken, ...others]: readonly Reading[]): string | undefined {
  if (!taken || others.length === 0) return undefined;
  return `${file} can be read in more than one way, and is read as with ${describe(taken)}. In lineage.yaml you can instead set ${listed(others.map(describe), 10).replace(/\) and (?=`)/, ") or ")}.`;
}

/** Undefined if the backlog was read as the user asked. */
export function describeRefusedChoice(
  file: string,
  asked: string,
  readings: readonly Reading[] = [],
): { cause: string; fix: string } | undefined {
  if (readings[0]?.name === asked) return undefined;
  const ways = listed(readings.map(describe), 10);
  return {
    cause: `${file} cannot be read as "${oneLine(asked, 60)}".`,
    fix:
      readings.length > 1
        ? `It can be read with ${ways}.`
        : "It has only one reading, so leave `read_as` out.",
  };
}
