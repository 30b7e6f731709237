/** Reads what the journal does not have yet: how far each turn has come, and what a killed run left going. */
import { z } from "zod";
import type { Journey, Visit } from "../../core/journey/state.ts";
import { NO_USAGE } from "../../core/usage.ts";
import { outputFile } from "../../runner/context.ts";
import { InputError } from "../../system/input-error.ts";
import { countAlive, processRegistryFolder } from "../../system/process/registry.ts";
import { parseStored } from "../../system/stored.ts";
import { readText } from "../../system/text-file.ts";
import type { TurnSoFar, TurnsUnderWay } from "./views/spend.ts";

const amount = z.number().nonnegative();
const UNKNOWN: TurnSoFar = { usage: NO_USAGE, seconds: 0, activity: null };
const turnSoFar = z
  .object({
    usage: z
      .object({
        input: amount,
        cache_write: amount,
        cache_read: amount,
        output: amount,
        usd: amount.nullable(),
      })
      .catch(NO_USAGE),
    seconds: amount.catch(0),
    activity: z.string().nullable().catch(null),
  })
  .catch(UNKNOWN);

/** The page can do without a record that it cannot read. */
function unlessUnreadable<Stored>(read: () => Stored): Stored | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** A turn whose run was killed is among them, until the next run records its end. */
export function readTurnsUnderWay(records: string, journeys: readonly Journey[]): TurnsUnderWay {
  const turns = new Map<Visit, TurnSoFar>();
  for (const journey of journeys) {
    for (const visit of journey.visits.filter(({ due, turnBegun }) => due?.kind === "turn" && turnBegun)) {
      const file = outputFile(records, journey, visit.number, visit.turns.length + 1, "spent.json");
      const stored = unlessUnreadable(() => parseStored("spending", file, readText(file, file) ?? ""));
      turns.set(visit, turnSoFar.parse(stored));
    }
  }
  return turns;
}

/** With no run going, these are what a killed one left. */
export function countLeftovers(records: string): number {
  return unlessUnreadable(() => countAlive(processRegistryFolder(records))) ?? 0;
}
