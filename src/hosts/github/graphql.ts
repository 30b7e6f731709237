/** Queries of GitHub's GraphQL API, which answers 200 to most of what it refuses. */
import { z } from "zod";
import { oneLine } from "../../core/text.ts";
import { InputError } from "../../system/input-error.ts";
import { parseJson } from "../../system/parse-json.ts";
import type { Client } from "./client.ts";

const fault = z.object({
  type: z.string().optional(),
  message: z.string(),
  path: z.array(z.union([z.string(), z.number()])).nullish(),
  extensions: z.object({ code: z.string().optional() }).optional(),
});
export type Fault = z.infer<typeof fault>;

const answer = z.object({ data: z.unknown().optional(), errors: z.array(fault).default([]) });

export interface Query<Value> {
  text: string;
  variables: Record<string, string | number | null>;
  schema: z.ZodType<Value>;
  /** Whether the rest of the answer is of use in spite of this error. */
  tolerates?: (fault: Fault) => boolean;
}

export async function sendQuery<Value>(client: Client, query: Query<Value>): Promise<Value> {
  const { server } = await client.findAddress();
  const body = { query: query.text, variables: query.variables };
  const lines: string[] = [];
  // gh fails on an answer that has errors, and prints it all the same. `Api` notes a rate limit among them.
  const failure = await client.api
    .read({ server, path: "graphql", method: "POST", body }, (line) => lines.push(line))
    .then(
      () => undefined,
      (error: unknown) => ({ error }),
    );
  const text = lines.join("\n");
  const { data, errors = [] } = parseJson(answer, text) ?? {};
  const fatal = errors.find((each) => !query.tolerates?.(each));
  if (failure && (fatal || errors.length === 0)) throw failure.error;
  const parsed = query.schema.safeParse(data);
  if (parsed.success && !fatal) return parsed.data;
  throw new InputError({
    cause: `GitHub did not answer a query: ${oneLine(fatal?.message ?? text, 200) || "its answer is empty"}`,
    fix: "See whether `gh repo view` works here.",
  });
}

/** GitHub gives a query ten seconds. */
const BATCH = 50;

export interface EachQuery<Value> {
  /** The query's name. */
  name: string;
  of: "issue" | "pullRequest";
  fields: (number: number) => string;
  schema: z.ZodType<Value>;
  tolerates?: (fault: Fault) => boolean;
}

/** Asks about many issues or pull requests in a few requests. One that is not there is null. */
export async function queryEach<Value>(
  client: Client,
  numbers: readonly number[],
  each: EachQuery<Value>,
): Promise<Map<number, Value | null>> {
  const found = new Map<number, Value | null>();
  for (let start = 0; start < numbers.length; start += BATCH) {
    const { owner, name } = await client.findAddress();
    const parts = numbers
      .slice(start, start + BATCH)
      .map((number) => `n${number}: ${each.of}(number: ${number}) { ${each.fields(number)} }`);
    const data = await sendQuery(client, {
      text: `query ${each.name}($owner: String!, $name: String!) {
        repository(owner: $owner, name: $name) { ${parts.join("\n")} }
      }`,
      variables: { owner, name },
      schema: z.object({ repository: z.record(z.string(), each.schema.nullable()) }).optional(),
      tolerates: (error) =>
        (error.type === "NOT_FOUND" && error.path?.length === 2) || !!each.tolerates?.(error),
    });
    for (const [alias, value] of Object.entries(data?.repository ?? {}))
      found.set(Number(alias.slice(1)), value);
  }
  return found;
}

/** The items of a connection. GitHub puts null in place of one that the login may not see. */
export function nodesOf<Item>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  return z
    .object({ nodes: z.array(item.nullable()) })
    .transform(({ nodes }) => nodes.filter((node) => node !== null));
}

export interface Page<Item> {
  items: Item[];
  /** The cursor of the next page, if there is one. */
  next: string | null;
}

const PAGE_INFO = "pageInfo { hasNextPage endCursor }";

export function pageOf<Item>(item: z.ZodType<Item>): z.ZodType<Page<Item>> {
  const pageInfo = z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() });
  return z.object({ nodes: z.array(item.nullable()), pageInfo }).transform((page) => ({
    items: page.nodes.filter((node) => node !== null),
    next: page.pageInfo.hasNextPage ? page.pageInfo.endCursor : null,
  }));
}

/** A connection of one object. `fields` are those of its items. */
export interface Connection<Item> {
  on: string;
  name: string;
  fields: string;
  item: z.ZodType<Item>;
}

export function firstPageOf({ name, fields }: Connection<unknown>): string {
  return `${name}(first: 100) { ${PAGE_INFO} nodes { ${fields} } }`;
}

/** The items of `first` and of every page after it. `id` is that of the object that has the connection. */
export async function readAllPages<Item>(
  client: Client,
  id: string,
  { on, name, fields, item }: Connection<Item>,
  first: Page<Item>,
): Promise<Item[]> {
  const items = [...first.items];
  for (let after = first.next; after !== null; ) {
    const { node } = await sendQuery(client, {
      text: `query NextPage($id: ID!, $after: String!) {
        node(id: $id) { ... on ${on} { page: ${name}(first: 100, after: $after) { ${PAGE_INFO} nodes { ${fields} } } } }
      }`,
      variables: { id, after },
      schema: z.object({ node: z.object({ page: pageOf(item) }) }),
    });
    items.push(...node.page.items);
    after = node.page.next;
  }
  return items;
}
