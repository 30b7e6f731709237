/** Who has edited an issue since it was put in the backlog. */
import { z } from "zod";
import type { IssueFilter } from "../host.ts";
import type { Client } from "./client.ts";
import { nodesOf, queryEach } from "./graphql.ts";
import { ACCOUNT_FIELDS, type Account, account } from "./people.ts";

const FIELDS = `title body lastEditedAt editor { ${ACCOUNT_FIELDS} }
  userContentEdits(first: 100) { nodes { editedAt editor { ${ACCOUNT_FIELDS} } } }
  renames: timelineItems(last: 1, itemTypes: [RENAMED_TITLE_EVENT]) {
    nodes { ... on RenamedTitleEvent { createdAt actor { ${ACCOUNT_FIELDS} } } }
  }
  given: timelineItems(last: 100, itemTypes: [LABELED_EVENT, ASSIGNED_EVENT]) { nodes {
    ... on LabeledEvent { createdAt label { name } }
    ... on AssignedEvent { createdAt assignee { ... on Actor { login } } }
  } }`.replace(/\s+/g, " ");

const history = z.object({
  /** The text is read again with its history, so that an edit between two requests cannot pass for another. */
  title: z.string(),
  body: z.string(),
  lastEditedAt: z.string().nullable(),
  editor: account,
  userContentEdits: nodesOf(z.object({ editedAt: z.string(), editor: account })).nullable(),
  renames: nodesOf(z.object({ createdAt: z.string(), actor: account })),
  given: nodesOf(
    z.object({
      createdAt: z.string(),
      label: z.object({ name: z.string() }).optional(),
      assignee: z.object({ login: z.string().optional() }).nullish(),
    }),
  ),
});
export type History = z.infer<typeof history>;

/** Null for an issue that has been deleted or moved. */
export function readHistories(
  client: Client,
  numbers: readonly number[],
): Promise<Map<number, History | null>> {
  return queryEach(client, numbers, {
    name: "IssueEdits",
    of: "issue",
    fields: () => FIELDS,
    schema: history,
  });
}

/**
 * Every editor of the body and the last one of the title, unless the issue was given a label or the assignee of the filter
 * afterwards. A later edit vouches for nothing in the body, since ticking a box is one. An edit counts if it was in
 * the same second as the label, or if there is no record of the label.
 */
export function lateEditorsOf(
  { lastEditedAt, editor, userContentEdits, renames, given }: History,
  filter: IssueFilter,
): Account[] {
  // GitHub ignores the case of both, and takes a comma to part two labels.
  const labels = new Set(filter.labels.flatMap((each) => each.toLowerCase().split(/\s*,\s*/)));
  const login = filter.assignee?.toLowerCase();
  const vouching = given.filter(({ label, assignee }) =>
    label
      ? labels.has(label.name.toLowerCase())
      : login !== undefined && (login === "*" || login === assignee?.login?.toLowerCase()),
  );
  const vouchedAt = Math.max(0, ...vouching.map(({ createdAt }) => Date.parse(createdAt)));
  const edits = [
    ...(lastEditedAt === null ? [] : [{ editedAt: lastEditedAt, editor }]),
    ...(userContentEdits ?? []),
    ...renames.map(({ createdAt, actor }) => ({ editedAt: createdAt, editor: actor })),
  ];
  return edits.filter(({ editedAt }) => Date.parse(editedAt) >= vouchedAt).map((edit) => edit.editor);
}
