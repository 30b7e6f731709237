/** Answers the page's API requests. Everything that is served or exported passes through here, and is masked. */
import { z } from "zod";
import { listExperiments } from "../../experiment/store.ts";
import { compareWithLog } from "../../handoff/pickup.ts";
import { mask } from "../../system/secrets/mask.ts";
import type { RecordsSnapshot } from "./records-reader.ts";
import { readTextPage } from "./texts.ts";
import type { ApiAnswer, ApiQuery, ResourceName } from "./views/api.ts";
import { entriesPageOf, logViewOf } from "./views/log.ts";
import { overviewViewOf } from "./views/overview.ts";
import { statusNamed, taskViewOf } from "./views/task.ts";

const positiveInteger = z.coerce.number().int().positive();

interface Resource<Name extends ResourceName> {
  query: z.ZodType<ApiQuery<Name>>;
  find(
    snapshot: RecordsSnapshot,
    query: ApiQuery<Name>,
  ): Promise<ApiAnswer<Name> | undefined> | ApiAnswer<Name> | undefined;
}

const RESOURCES: { [Name in ResourceName]: Resource<Name> } = {
  overview: { query: z.object({}), find: overviewViewOf },
  task: {
    query: z.object({ id: z.string() }),
    find(snapshot, { id }) {
      const status = statusNamed(snapshot, id);
      return status && taskViewOf(snapshot, status);
    },
  },
  text: {
    query: z.object({
      task: z.string(),
      part: z.enum(["prompt", "output", "commands", "diff"]),
      journey: z.string().optional(),
      visit: positiveInteger.optional(),
      turn: positiveInteger.optional(),
      since: positiveInteger.optional(),
      page: positiveInteger,
    }),
    find: readTextPage,
  },
  log: {
    query: z.object({ page: positiveInteger }),
    async find(snapshot, { page }) {
      const log = await snapshot.readLog();
      return logViewOf(log, await compareWithLog(snapshot.checkout, log.entries), snapshot, page);
    },
  },
  entries: {
    query: z.object({
      page: positiveInteger.optional(),
      search: z.string().optional(),
      only: z.literal("unfinished").optional(),
      entry: z.string().optional(),
    }),
    find: async ({ readLog }, query) => entriesPageOf((await readLog()).entries, query),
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
export async function answerRequest<Name extends ResourceName>(
  snapshot: RecordsSnapshot,
  name: Name,
  query: unknown,
): Promise<ApiAnswer<Name> | undefined> {
  const resource: Resource<Name> = RESOURCES[name];
  const parsed = resource.query.safeParse(query);
  return parsed.success ? mask(await resource.find(snapshot, parsed.data)) : undefined;
}
