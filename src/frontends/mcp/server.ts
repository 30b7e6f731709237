/**
 * The work log as MCP tools. An agent makes these calls, not the user, so the configuration's commands run
 * only if the user has trusted it.
 */
import { randomUUID } from "node:crypto";
import { type CallToolResult, McpServer, type ServerContext } from "@modelcontextprotocol/server";
import { z } from "zod";
import { findCallingSession } from "../../agents/session-id.ts";
import { runCommand } from "../../core/human-decision.ts";
import { EVERY_TASK, readyTasks } from "../../core/schedule/schedule.ts";
import { taskText } from "../../core/task.ts";
import { paragraphs } from "../../core/text.ts";
import { type Checkout, openCheckout, requireConfig } from "../../handoff/checkout.ts";
import { draftSchema } from "../../handoff/core/draft.ts";
import { searchText } from "../../handoff/core/search-hits.ts";
import { exitText, runExitCheck } from "../../handoff/exit.ts";
import { type McpCaller, takeMcpCall } from "../../handoff/hooks/mcp-calls.ts";
import { pickUp } from "../../handoff/pickup.ts";
import { pickupText } from "../../handoff/pickup-text.ts";
import { handoffText, recordHandoff } from "../../handoff/record.ts";
import { searchLog } from "../../handoff/search.ts";
import { readHistory } from "../../project/journal/journal.ts";
import { listBacklog, readTaskStatuses } from "../../project/workspace.ts";
import { newAnswer } from "../../runner/decisions.ts";
import { mask } from "../../system/secrets/mask.ts";
import { submitDecision } from "../library/decisions.ts";
import { readStatus } from "../library/status.ts";

const task = z.string().optional().describe("A task's id");

export function createServer(directory: string, version: string, stopping: AbortSignal): McpServer {
  const server = new McpServer(
    { name: "lineage", version },
    {
      instructions:
        "Lineage's work log. Call pickup to carry on earlier work, search to learn what was tried before, and handoff when you are asked to hand off.",
    },
  );

  const connection = findCallingSession() ?? randomUUID();

  /** A client that says nothing of its session has one for each connection. */
  const findCaller = ({ threadId, "claudecode/toolUseId": toolUse }: Record<string, unknown>): McpCaller => {
    // With no word from a hook, the session that started this server may be over, so the call is taken for a stranger's.
    if (typeof toolUse === "string")
      return takeMcpCall(directory, toolUse) ?? { directory, session: randomUUID() };
    return { directory, session: typeof threadId === "string" ? threadId : connection };
  };

  /**
   * Runs one tool call. It opens the checkout anew, since the configuration may have changed. The SDK reports
   * a thrown error.
   */
  const answer = async (
    request: ServerContext["mcpReq"],
    work: (checkout: Checkout) => Promise<{ text: string; isError?: boolean }>,
  ): Promise<CallToolResult> => {
    const notices: string[] = [];
    const signal = AbortSignal.any([stopping, request.signal]);
    const { directory: folder, session } = findCaller(request._meta ?? {});
    const { text, isError } = await work(
      await openCheckout(folder, { typed: false, signal, session, notice: (each) => notices.push(each) }),
    );
    return { content: [{ type: "text", text: mask([text, ...notices].join("\n\n")) }], isError };
  };

  server.registerTool(
    "pickup",
    {
      description:
        "Where the work stands and why it stopped, what must stay in place, what has changed since, and the present result of each named check.",
      inputSchema: z.strictObject({
        task: z.string().optional().describe("A task's id, or words of a goal"),
      }),
    },
    (input, { mcpReq }) =>
      answer(mcpReq, async (checkout) => ({ text: pickupText(await pickUp(checkout, input.task)) })),
  );
  server.registerTool(
    "search",
    {
      description:
        "Find what earlier sessions tried, refuted, decided or kept, however long ago. Ask before you try an approach.",
      inputSchema: z.strictObject({
        text: z
          .string()
          .default("")
          .describe("Words that an entry must all have, a file's name, or an item's id"),
        unfinished: z
          .boolean()
          .optional()
          .describe("Only the newest entry of each piece of work that is not done"),
        limit: z.int().positive().optional(),
      }),
      annotations: { readOnlyHint: true },
    },
    (input, { mcpReq }) =>
      answer(mcpReq, async (checkout) => ({ text: searchText(await searchLog(checkout, input), input) })),
  );
  server.registerTool(
    "next_task",
    {
      description: "The backlog's next open task. Work on that one alone.",
      inputSchema: z.object({}),
      annotations: { readOnlyHint: true },
    },
    (_, { mcpReq }) => answer(mcpReq, async (checkout) => ({ text: await describeNextTask(checkout) })),
  );
  server.registerTool(
    "handoff",
    {
      description:
        "Record a report in the work log, for a session that has seen nothing of this one. Lineage runs the tests itself. The result says whether you must commit the entry.",
      inputSchema: draftSchema.omit({ findings: true }).extend({
        task,
        commit: z.boolean().optional().describe("Commit the entry and the summary, and nothing else"),
      }),
    },
    ({ task: name, commit, ...draft }, { mcpReq }) =>
      answer(mcpReq, async (checkout) => {
        const handoff = await recordHandoff(checkout, { draft, task: name, commit });
        return { text: handoffText(handoff), isError: handoff.entry === null };
      }),
  );
  server.registerTool(
    "check_exit",
    {
      description:
        "Whether it is safe to stop: tests green, work committed, nothing half-done, handoff written.",
      inputSchema: z.object({}),
    },
    (_, { mcpReq }) => answer(mcpReq, async (checkout) => ({ text: exitText(await runExitCheck(checkout)) })),
  );
  server.registerTool(
    "needs_you",
    {
      description: "What Lineage's runs need from the user: questions, approvals and things to check.",
      inputSchema: z.object({}),
      annotations: { readOnlyHint: true },
    },
    (_, { mcpReq }) =>
      answer(mcpReq, async (checkout) => {
        requireConfig(checkout);
        const { needs } = await readStatus({ directory, notice: checkout.notice });
        return { text: JSON.stringify({ needs_you: needs }) };
      }),
  );
  server.registerTool(
    "answer",
    {
      description:
        "Pass on the user's answer to a parked task, which opens it again, or to a running one. It binds every later session of the task, so send only what the user said.",
      inputSchema: z.strictObject({ task: z.string().describe("A task's id"), text: z.string() }),
    },
    (input, { mcpReq }) =>
      answer(mcpReq, async ({ notice }) => {
        const { json, recipient } = await submitDecision(
          { directory, notice },
          input.task,
          newAnswer(input.text),
        );
        const next =
          recipient.who === "nobody" ? ` It goes on at the next \`${runCommand(recipient.temporal)}\`.` : "";
        return { text: `Task ${json.task} has the answer.${next}` };
      }),
  );
  return server;
}

async function describeNextTask(checkout: Checkout): Promise<string> {
  requireConfig(checkout);
  const { backlog } = checkout;
  if (backlog === null) return "The project has no backlog. Ask the user for the task.";
  const statuses = await readTaskStatuses(checkout, readHistory(checkout), await listBacklog(checkout), {
    commits: false,
  });
  const next = readyTasks(statuses, EVERY_TASK, new Set()).find(({ state }) => state === "open");
  if (!next) return `No task in ${backlog.name} is open.`;
  const begun = next.branch && `A run began it, on the branch ${next.branch}.`;
  const mark = backlog.doneBy === "tick" ? "tick" : "close";
  return paragraphs(taskText(next.task), begun, `When it is done, ${mark} it in ${backlog.name}.`);
}
