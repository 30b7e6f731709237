/** The parts of ACP's session updates that Lineage reads. Everything else is skipped. */
import { z } from "zod";
import { oneLine } from "../../core/text.ts";
import { parseJson } from "../../system/parse-json.ts";

const text = z.string().optional().catch(undefined);

/** An update holds only the fields that have changed. */
export const toolCallSchema = z.object({
  toolCallId: z.string(),
  kind: text,
  status: text,
  title: text,
  locations: z
    .array(z.object({ path: z.string() }))
    .optional()
    .catch(undefined),
  rawInput: z.record(z.string(), z.unknown()).optional().catch(undefined),
  /** OpenCode calls a command completed whatever its exit code. */
  rawOutput: z
    .object({ metadata: z.object({ exit: z.number() }) })
    .optional()
    .catch(undefined),
});

const update = z.discriminatedUnion("sessionUpdate", [
  toolCallSchema.extend({ sessionUpdate: z.enum(["tool_call", "tool_call_update"]) }),
  z.object({ sessionUpdate: z.literal("agent_message_chunk"), content: z.object({ text: z.string() }) }),
  z.object({
    sessionUpdate: z.literal("usage_update"),
    used: z.number(),
    size: z.number(),
    cost: z
      .object({ amount: z.number(), currency: z.literal("USD") })
      .optional()
      .catch(undefined),
  }),
]);

const message = z.looseObject({ jsonrpc: z.literal("2.0") });
const notification = z.object({ method: z.literal("session/update"), params: z.object({ update }) });

export type ToolCall = z.output<typeof toolCallSchema>;
export type AcpUpdate = z.output<typeof update>;
export type AcpMessage = z.output<typeof message>;

export function parseMessage(line: string): AcpMessage | undefined {
  return parseJson(message, line);
}

export function updateIn(received: AcpMessage): AcpUpdate | undefined {
  return notification.safeParse(received).data?.params.update;
}

/** The line that a call gives to a shell. Some agents give it only as the title. */
export function commandOf({ rawInput, title = "" }: ToolCall): string {
  return typeof rawInput?.command === "string" ? rawInput.command : title;
}

export function describeCall(call: ToolCall): string {
  const subject = call.kind === "execute" ? commandOf(call) : (call.locations?.[0]?.path ?? call.title);
  return oneLine(`${call.kind ?? "tool"} ${subject ?? ""}`, 300);
}
