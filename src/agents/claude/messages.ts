/** The parts of Claude Code's `stream-json` output that Lineage reads. Everything else is skipped. */
import { z } from "zod";
import { parseJson } from "../../system/parse-json.ts";
import { MAX_TOKENS } from "../transcripts/fields.ts";

const tokens = z.number().nonnegative().lt(MAX_TOKENS).catch(0);
const text = z.string().optional().catch(undefined);

const block = z.object({
  type: z.string(),
  text,
  id: text,
  name: text,
  input: z.record(z.string(), z.unknown()).catch({}),
  tool_use_id: text,
  is_error: z.boolean().catch(false),
  content: z.unknown().optional(),
});

const modelUsage = z.record(
  z.string(),
  z.object({
    inputTokens: tokens,
    outputTokens: tokens,
    cacheReadInputTokens: tokens,
    cacheCreationInputTokens: tokens,
    cacheCreationEphemeral1hInputTokens: tokens,
    costUSD: tokens,
    costBasis: text,
    contextWindow: z.number().optional().catch(undefined),
  }),
);

const assistant = z.object({
  type: z.literal("assistant"),
  /** Set in a sub-agent's messages. */
  parent_tool_use_id: text,
  error: text,
  message: z.object({
    id: z.string(),
    model: text,
    content: z.array(block).catch([]),
    usage: z.looseObject({
      input_tokens: tokens,
      output_tokens: tokens,
      cache_read_input_tokens: tokens,
      cache_creation_input_tokens: tokens,
    }),
  }),
});

const result = z.object({
  type: z.literal("result"),
  subtype: text,
  is_error: z.boolean().catch(true),
  terminal_reason: text,
  startup_failure_reason: text,
  api_error_status: z.number().optional().catch(undefined),
  result: text,
  errors: z.array(z.string()).catch([]),
  structured_output: z.unknown().optional(),
  permission_denials: z.array(z.object({ tool_name: z.string(), tool_input: block.shape.input })).catch([]),
  modelUsage: modelUsage.catch({}),
  model_usage_since_last_result: modelUsage.optional().catch(undefined),
});

const message = z.discriminatedUnion("type", [
  assistant,
  result,
  z.object({ type: z.literal("user"), message: z.object({ content: z.array(block).catch([]) }) }),
  z.object({
    type: z.literal("system"),
    subtype: text,
    status: text,
    summary: text,
    tool_use_id: text,
    error: text,
    error_status: z.number().optional().catch(undefined),
    usage_limit: z.object({ resets_at: z.number() }).optional().catch(undefined),
  }),
  z.object({
    type: z.literal("rate_limit_event"),
    rate_limit_info: z.object({
      status: text,
      resetsAt: z.number().optional().catch(undefined),
      isUsingOverage: z.boolean().catch(false),
    }),
  }),
]);

export type ClaudeMessage = z.output<typeof message>;
export type AssistantMessage = z.output<typeof assistant>;
export type ResultMessage = z.output<typeof result>;
export type ContentBlock = z.output<typeof block>;
export type ModelUsage = z.output<typeof modelUsage>;

export function parseMessage(line: string): ClaudeMessage | undefined {
  return parseJson(message, line);
}

/** A saved record has the same shape as the message that was printed. */
export function messageIn(record: unknown): ClaudeMessage | undefined {
  return message.safeParse(record).data;
}

/** The text of a tool's result, which is a string or a list of blocks. */
export function resultText({ content }: ContentBlock): string {
  if (typeof content === "string") return content;
  return z
    .array(block)
    .catch([])
    .parse(content)
    .map((part) => part.text ?? "")
    .join("\n");
}

/** What a tool call acts on: its command, file or pattern. */
export function toolSubject({ input }: Pick<ContentBlock, "input">): string {
  const subject =
    input.command ??
    input.file_path ??
    input.notebook_path ??
    input.pattern ??
    input.description ??
    input.url;
  return typeof subject === "string" ? subject : "";
}
