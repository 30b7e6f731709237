// A scripted OpenAI server on loopback: the Responses API for Codex, and Chat Completions for OpenCode.
import { createServer, type ServerResponse } from "node:http";
import { text as readAll } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** One answer of the model, in terms that fit any agent. */
export interface Move {
  say?: string;
  write?: [path: string, content: string];
  shell?: string;
  call?: { name: string; namespace?: string; input: object };
  /** Fields to add to a `done` report. */
  report?: object;
  refuse?: { status: number; error?: object; headers?: Record<string, string> };
  /** An error inside the stream, for the Responses API. */
  fail?: object;
  hang?: boolean;
  headers?: Record<string, string>;
  /** Runs when the request arrives, before it is answered. */
  before?: () => unknown;
}

/** Called with each new prompt. Gives the answers for that turn, in order. */
export type Script = (turn: { prompt: string; session: string }) => Move[];

export interface Counts {
  input: number;
  cache_write: number;
  cache_read: number;
  output: number;
}

export interface Seen {
  session: string;
  prompt: string;
  /** All that the model was sent, as JSON. */
  body: string;
  model: string;
  usage: Counts;
}

const NOTHING: Counts = { input: 0, cache_write: 0, cache_read: 0, output: 0 };
const REASONING_TOKENS = 7;

export const reportOf = (fields: object) => ({ outcome: "done", state: "Did it.", ...fields });

export function billed(requests: { usage: Counts }[]): Counts {
  const sum = { ...NOTHING };
  for (const { usage } of requests) for (const key of Object.keys(sum)) sum[key] += usage[key];
  return sum;
}

export class OpenAiModel {
  requests: Seen[] = [];
  #script: Script;
  #turns = new Map<string, { prompt: string; moves: Move[] }>();

  constructor(script: Script) {
    this.#script = script;
  }

  /** Returns the API's base address. The server closes when the test ends. */
  async listen(): Promise<string> {
    const server = createServer(async (request, response) => {
      const body = await readAll(request);
      if (request.method !== "POST" || !["/v1/responses", "/v1/chat/completions"].includes(request.url))
        return response.writeHead(404).end("{}");
      const session = request.headers["thread-id"] ?? request.headers["x-session-id"];
      await this.#answer(String(session), body, response);
    });
    await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
    onTestFinished(() => {
      server.closeAllConnections();
      server.close();
    });
    return `http://127.0.0.1:${server.address().port}/v1`;
  }

  async #answer(session: string, body: string, response: ServerResponse) {
    const { model, input, messages } = JSON.parse(body);
    const last = (input ?? messages).at(-1);
    if (last.role === "user") {
      const prompt = [last.content]
        .flat()
        .map((part) => part.text ?? part)
        .join("");
      this.#turns.set(session, { prompt, moves: this.#script({ prompt, session }) });
    }
    const { prompt, moves } = this.#turns.get(session);
    const move = moves.shift() ?? { say: "I have nothing more to say." };
    // No two requests cost the same, so one that is counted twice or not at all shows in any total.
    const n = this.requests.length + 1;
    const usage =
      move.refuse || move.fail || move.hang
        ? NOTHING
        : { input: 1000 + n, cache_write: input ? 100 + n : 0, cache_read: 4000 + n, output: 50 + n };
    this.requests.push({ session, prompt, body, model, usage });
    await move.before?.();
    if (move.hang) return;
    if (move.refuse) {
      const { status, headers, error } = move.refuse;
      response.writeHead(status, { "content-type": "application/json", ...headers });
      return response.end(JSON.stringify({ error: { message: "Refused by the script", ...error } }));
    }
    const text = move.report ? JSON.stringify(reportOf(move.report)) : move.say;
    response.writeHead(200, { "content-type": "text/event-stream", ...move.headers });
    response.end((input ? responsesEvents : chatEvents)({ ...move, say: text }, usage, n).join(""));
  }
}

const wholeInput = (usage: Counts) => usage.input + usage.cache_write + usage.cache_read;

function responsesEvents({ say, write, shell, call, fail }: Move, usage: Counts, n: number): string[] {
  const event = (type: string, fields: object) =>
    `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;
  if (fail) return [event("response.failed", { response: { id: `resp_${n}`, error: fail } })];
  const called = shell ? { name: "exec_command", input: { cmd: shell, login: false } } : call;
  const items = [
    say && { type: "message", role: "assistant", content: [{ type: "output_text", text: say }] },
    called && {
      type: "function_call",
      call_id: `call_${n}`,
      name: called.name,
      namespace: called.namespace,
      arguments: JSON.stringify(called.input),
    },
    write && {
      type: "custom_tool_call",
      call_id: `call_${n}`,
      name: "apply_patch",
      input: `*** Begin Patch\n*** Add File: ${write[0]}\n${write[1].trimEnd().replace(/^/gm, "+")}\n*** End Patch`,
    },
  ].filter(Boolean);
  const counts = {
    input_tokens: wholeInput(usage),
    input_tokens_details: { cached_tokens: usage.cache_read, cache_write_tokens: usage.cache_write },
    output_tokens: usage.output,
    output_tokens_details: { reasoning_tokens: REASONING_TOKENS },
    total_tokens: wholeInput(usage) + usage.output,
  };
  return [
    event("response.created", { response: { id: `resp_${n}` } }),
    ...items.map((item, output_index) => event("response.output_item.done", { output_index, item })),
    event("response.completed", { response: { id: `resp_${n}`, status: "completed", usage: counts } }),
  ];
}

function chatEvents({ say, write, shell, call }: Move, usage: Counts, n: number): string[] {
  const chunk = (choice: object, fields: object = {}) =>
    `data: ${JSON.stringify({ id: `chat_${n}`, choices: [{ index: 0, ...choice }], ...fields })}\n\n`;
  const called =
    call ??
    (shell && { name: "bash", input: { command: shell, description: "A command" } }) ??
    (write && { name: "write", input: { filePath: write[0], content: write[1] } });
  const tool_calls = called && [
    {
      index: 0,
      id: `call_${n}`,
      type: "function",
      function: { name: called.name, arguments: JSON.stringify(called.input) },
    },
  ];
  const counts = {
    prompt_tokens: wholeInput(usage),
    prompt_tokens_details: { cached_tokens: usage.cache_read },
    completion_tokens: usage.output,
    completion_tokens_details: { reasoning_tokens: REASONING_TOKENS },
    total_tokens: wholeInput(usage) + usage.output,
  };
  return [
    chunk({ delta: { role: "assistant", content: say, tool_calls } }),
    chunk({ delta: {}, finish_reason: called ? "tool_calls" : "stop" }, { usage: counts }),
    "data: [DONE]\n\n",
  ];
}
