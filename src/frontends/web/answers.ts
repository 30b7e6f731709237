/** Answers the page's questions. All that is served or exported leaves through here, and is masked. */
import { z } from "zod";
import { listExperiments } from "../../experiment/store.ts";
import { pickUp } from "../../handoff/pickup.ts";
import type { Reading } from "./reading.ts";
import { textPageOf } from "./texts.ts";
import type { Answer, Query, ResourceName } from "./views/api.ts";
import { logViewOf } from "./views/log.ts";
import { overviewViewOf } from "./views/overview.ts";
import { statusNamed, taskViewOf } from "./views/task.ts";

const whole = z.coerce.number().int().positive();

interface Resource<Name extends ResourceName> {
  query: z.ZodType<Query<Name>>;
  find(reading: Reading, query: Query<Name>): Promise<Answer<Name> | undefined> | Answer<Name> | undefined;
}

const RESOURCES: { [Name in ResourceName]: Resource<Name> } = {
  overview: { query: z.object({}), find: overviewViewOf },
  task: {
    query: z.object({ id: z.string() }),
    find(reading, { id }) {
      const status = statusNamed(reading, id);
      return status && taskViewOf(reading, reading.checkout.config.line, status);
    },
  },
  text: {
    query: z.object({
      task: z.string(),
      part: z.enum(["prompt", "output", "commands", "diff"]),
      journey: z.string().optional(),
      visit: whole.optional(),
      turn: whole.optional(),
      page: whole,
    }),
    find: textPageOf,
  },
  log: {
    query: z.object({ page: whole }),
    find: async ({ checkout, entries }, { page }) => logViewOf(entries, await pickUp(checkout), page),
  },
  audit: { query: z.object({}), find: ({ audit }) => audit },
  experiments: {
    query: z.object({}),
    find({ checkout }) {
      const faults: string[] = [];
      const all = listExperiments(checkout.repository.records, ({ message }) => void faults.push(message));
      return {
        experiments: all.toReversed().map(({ id, startedAt, report }) => ({ id, startedAt, report })),
        faults,
      };
    },
  },
};

export function isResource(name: string): name is ResourceName {
  return Object.hasOwn(RESOURCES, name);
}

/** Undefined when the query is malformed, or names nothing in the records. */
export async function answer<Name extends ResourceName>(
  reading: Reading,
  name: Name,
  query: unknown,
): Promise<Answer<Name> | undefined> {
  const resource: Resource<Name> = RESOURCES[name];
  const parsed = resource.query.safeParse(query);
  return parsed.success
    ? reading.checkout.secrets.mask(await resource.find(reading, parsed.data))
    : undefined;
}
