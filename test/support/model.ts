// A scripted Messages API on loopback, for the real Claude Code program. It bills by cached prefix.
import { createHash, randomUUID } from "node:crypto";
import { createServer, type ServerResponse } from "node:http";
import { text as readAll } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";

/** One answer of the model. */
export interface Reply {
  text?: string;
  tool?: { name: string; input: object };
  /** An HTTP error instead of an answer. */
  error?: { status: number; type: string; message: string };
  headers?: Record<string, string>;
  /** The seconds over which the tool's input is streamed. */
  trickle?: number;
  /** Never answers. */
  hang?: boolean;
  /** Tokens to add to the context, as a large file would. */
  padding?: number;
  /** The tokens that it is billed as. */
  output?: number;
  /** Further calls that the server made within this one, as `usage.iterations` lists them. */
  nested?: object[];
  /** Runs when the request arrives, before it is answered. */
  before?: () => unknown;
}

export interface Turn {
  session: string;
  prompt: string;
  bySubagent: boolean;
  model: string;
}

export interface ModelRequest extends Turn {
  /** All that the model was sent, as JSON. */
  body: string;
  effort: string | undefined;
  tools: string[];
  /** What the model is told of its previous tool call. */
  toolResult: { text: string; isError: boolean } | undefined;
  usage: { input: number; cache_write: number; cache_read: number; output: number };
}

export const use = (name: string, input: object): Reply => ({ tool: { name, input } });
export const bash = (command: string) => use("Bash", { command });
export const writeFile = (file_path: string, content: string) => use("Write", { file_path, content });
export const report = (fields: object = {}) =>
  use("StructuredOutput", { outcome: "done", state: "Did it.", ...fields });

const OUTPUT_TOKENS = 50;

const blocksOf = (content) => (typeof content === "string" ? [{ type: "text", text: content }] : content);
const textOf = (content) =>
  blocksOf(content ?? "")
    .map((block) => block.text ?? "")
    .join("\n");

export class Model {
  requests: ModelRequest[] = [];
  /** False bills every request as a cache miss. */
  caches = true;
  #script: (turn: Turn) => Reply[];
  #turns = new Map<string, { prompt: string; replies: Reply[] }>();
  #padding = new Map<string, number>();
  #cached = new Set<string>();

  /** `script` is called with each new prompt, and gives the answers for that turn, in order. */
  constructor(script: (turn: Turn) => Reply[]) {
    this.#script = script;
  }

  /** Returns the server's address. It closes when the test ends. */
  async listen(): Promise<string> {
    const server = createServer(async (request, response) => {
      const body = await readAll(request);
      if (request.url.split("?")[0] !== "/v1/messages") return response.writeHead(404).end("{}");
      await this.#answer(JSON.parse(body), request.headers, response);
    });
    await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
    onTestFinished(() => {
      server.closeAllConnections();
      server.close();
    });
    return `http://127.0.0.1:${server.address().port}`;
  }

  /** The first request of each turn whose prompt has this text. */
  openings(text: string) {
    return this.requests.filter((request) => !request.toolResult && request.prompt.includes(text));
  }

  /** What was billed for these requests, in the shape of `usage`. */
  billed(requests = this.requests) {
    const sum = (key) => requests.reduce((total, { usage }) => total + usage[key], 0);
    return {
      input: sum("input"),
      cache_write: sum("cache_write"),
      cache_read: sum("cache_read"),
      output: sum("output"),
    };
  }

  async #answer(body, headers, response: ServerResponse) {
    const session = headers["x-claude-code-session-id"];
    const bySubagent = "x-claude-code-agent-id" in headers;
    const caller = `${session} ${headers["x-claude-code-agent-id"]}`;
    const since = body.messages.slice(body.messages.findLastIndex(({ role }) => role === "assistant") + 1);
    const blocks = since.filter(({ role }) => role === "user").flatMap(({ content }) => blocksOf(content));
    const said = blocks.findLast(
      ({ type, text }) => type === "text" && !text.startsWith("<system-reminder>"),
    );
    if (said)
      this.#turns.set(caller, {
        prompt: said.text,
        replies: this.#script({ session, prompt: said.text, bySubagent, model: body.model }),
      });

    const turn = this.#turns.get(caller);
    const reply = turn.replies.shift() ?? { text: "I have nothing more to say." };
    const result = said ? undefined : blocks.find(({ type }) => type === "tool_result");
    this.#padding.set(caller, (this.#padding.get(caller) ?? 0) + (reply.padding ?? 0));
    const unbilled = reply.error || reply.hang;
    const usage = unbilled
      ? { input: 0, cache_write: 0, cache_read: 0, output: 0 }
      : {
          ...this.#bill(body, this.#padding.get(caller), reply.padding ?? 0),
          output: reply.output ?? OUTPUT_TOKENS,
        };
    this.requests.push({
      session,
      bySubagent,
      prompt: turn.prompt,
      body: JSON.stringify(body),
      model: body.model,
      effort: body.output_config?.effort,
      tools: (body.tools ?? []).map(({ name }) => name),
      toolResult: result && { text: textOf(result.content), isError: result.is_error === true },
      usage,
    });
    await reply.before?.();
    if (reply.hang) return;
    if (!reply.error) return stream(response, body.model, reply, usage);
    const { status, ...error } = reply.error;
    response
      .writeHead(status, { "content-type": "application/json" })
      .end(JSON.stringify({ type: "error", error }));
  }

  /** The longest run of leading messages that was sent before, with the same model and tools, is read from the cache. */
  #bill(body, padding: number, added: number) {
    const plain = (value) =>
      JSON.stringify(value, (key, each) => (key === "cache_control" ? undefined : each));
    const parts = [
      plain([body.model, body.tools]),
      ...body.messages.map(({ content }) => plain(blocksOf(content))),
    ];
    const hash = createHash("sha256");
    let [tokens, read] = [0, 0];
    for (const part of parts) {
      const prefix = hash.update(part).copy().digest("hex");
      tokens += Math.ceil(part.length / 4);
      if (this.caches && this.#cached.has(prefix)) read = tokens + padding - added;
      this.#cached.add(prefix);
    }
    return { input: 3, cache_write: tokens + padding - read, cache_read: read };
  }
}

async function stream(
  response: ServerResponse,
  model: string,
  { text, tool, headers, nested, trickle = 0 }: Reply,
  usage: ModelRequest["usage"],
) {
  const send = (type: string, fields: object = {}) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  const counts = {
    input_tokens: usage.input,
    cache_creation_input_tokens: usage.cache_write,
    cache_read_input_tokens: usage.cache_read,
    cache_creation: { ephemeral_5m_input_tokens: usage.cache_write, ephemeral_1h_input_tokens: 0 },
    output_tokens: 1,
  };
  const blocks = [
    text && [
      { type: "text", text: "" },
      { type: "text_delta", text },
    ],
    tool && [
      { type: "tool_use", id: `toolu_${randomUUID().slice(0, 8)}`, name: tool.name, input: {} },
      { type: "input_json_delta", partial_json: JSON.stringify(tool.input) },
    ],
  ].filter(Boolean);
  response.writeHead(200, { "content-type": "text/event-stream", ...headers });
  send("message_start", {
    message: {
      id: `msg_${randomUUID()}`,
      type: "message",
      role: "assistant",
      model,
      content: [],
      usage: counts,
    },
  });
  for (const [index, [content_block, delta]] of blocks.entries()) {
    send("content_block_start", { index, content_block });
    for (let tenths = 0; tenths < trickle * 10; tenths++) {
      send("content_block_delta", { index, delta: { type: "input_json_delta", partial_json: " " } });
      await sleep(100);
    }
    send("content_block_delta", { index, delta });
    send("content_block_stop", { index });
  }
  send("message_delta", {
    delta: { stop_reason: tool ? "tool_use" : "end_turn" },
    usage: {
      output_tokens: usage.output,
      iterations: nested && [...nested, { ...counts, type: "message", output_tokens: usage.output }],
    },
  });
  send("message_stop");
  response.end();
}
