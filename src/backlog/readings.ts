/** Tells the user which way a backlog was read in, and how to choose another. */
import { oneLine } from "../core/text.ts";
import type { Reading } from "./format.ts";

const MAX_WAYS = 10;

const settingFor = ({ name }: Reading): string => `\`read_as: ${oneLine(name, 80)}\``;

function describeWays(readings: readonly Reading[]): string {
  const ways = readings.map((each) => `${settingFor(each)} for ${oneLine(each.tasks, 120)}`);
  return [...ways.slice(0, MAX_WAYS), ...(ways.length > MAX_WAYS ? ["another of its tags"] : [])].join(
    ", or ",
  );
}

/** Undefined if there is only one way. */
export function describeReadings(file: string, [taken, ...others]: readonly Reading[]): string | undefined {
  if (!taken || others.length === 0) return undefined;
  return `In ${file}, ${oneLine(taken.tasks, 120)} is read as a task (${settingFor(taken)}). To read it another way, set in lineage.yaml ${describeWays(others)}.`;
}

/** Undefined if the backlog was read as the user asked. */
export function describeRefusedChoice(
  file: string,
  asked: string,
  readings: readonly Reading[] = [],
): { cause: string; fix: string } | undefined {
  if (readings[0]?.name === asked) return undefined;
  return {
    cause: `${file} cannot be read as "${oneLine(asked, 60)}".`,
    fix:
      readings.length > 1
        ? `Set ${describeWays(readings)}.`
        : "It has only one reading, so leave `read_as` out.",
  };
}
