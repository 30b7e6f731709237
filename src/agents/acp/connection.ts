/** One supervised ACP agent, spoken to through the official SDK. */
import * as acp from "@agentclientprotocol/sdk/unstable";
import { Countdown } from "../../system/process/countdown.ts";
import { type Exit, type Launch, launch } from "../../system/process/supervise.ts";
import { parseMessage, type ToolCall, toolCallSchema, type Update, updateIn } from "./updates.ts";

export interface Listener {
  onUpdate(update: Update): void;
  /** Whether the agent may make this call. */
  permits(call: ToolCall): boolean;
}

export interface Link {
  agent: acp.ClientContext;
  /** What it answered to `initialize`. */
  about: acp.InitializeResponse;
}

/** An error that the agent answered with. */
export interface Refusal {
  code: number;
  message: string;
}

export interface Conversation<Result> {
  /** Neither is set when the agent ended, or was stopped, before the talk was over. */
  result?: Result;
  refusal?: Refusal;
  exit: Exit;
  /** Its last line outside the protocol. */
  garbage: string | undefined;
}

/** An agent exits when its input closes, after saving its session. One that does not is stopped. */
const EXIT_GRACE_MS = 3000;
/** A program that is silent for this long is waiting for something else, such as a login. */
const HANDSHAKE_SECONDS = 60;

/** An agent that asks without end, and waits for no answer, must not fill memory. */
const MAX_UNANSWERED = 1000;

/** Starts the agent, runs `talk` with it, and leaves nothing of it behind. */
export async function converse<Result>(
  options: Launch,
  listener: Listener,
  talk: (link: Link) => Promise<Result>,
): Promise<Conversation<Result>> {
  const incoming = new TransformStream<acp.AnyMessage, acp.AnyMessage>();
  const toSdk = incoming.writable.getWriter();
  // The SDK stops reading when the talk is over, and what the agent says after that has no reader.
  const unread = (): void => {};
  let garbage: string | undefined;
  const running = launch({
    ...options,
    keepInputOpen: true,
    // Notifications bypass the SDK, which would print an error for each kind that it does not know.
    onLine(line) {
      const message = parseMessage(line);
      const update = message && updateIn(message);
      if (!message) garbage = line.trim() || garbage;
      else if (update) listener.onUpdate(update);
      else if ("id" in message && (toSdk.desiredSize ?? 0) > -MAX_UNANSWERED)
        toSdk.write(message as acp.AnyMessage).catch(unread);
    },
  });
  void running.exit.then(() => toSdk.close()).catch(unread);
  const writable = new WritableStream<acp.AnyMessage>({
    write: (message) => running.write(`${JSON.stringify(message)}\n`),
  });

  try {
    const outcome = await acp
      .client({ name: "lineage" })
      .onRequest("session/request_permission", ({ params }) => answer(params, listener))
      .connectWith({ readable: incoming.readable, writable }, async (agent) => {
        const deadline = new Countdown({ seconds: HANDSHAKE_SECONDS }, () => void running.stop());
        const about = await agent
          .request("initialize", { protocolVersion: 1, clientCapabilities: {} })
          .finally(() => deadline.stop());
        if (about.protocolVersion === 1) return { result: await talk({ agent, about }) };
        const message = `It speaks version ${about.protocolVersion} of ACP, and Lineage speaks version 1`;
        return { refusal: { code: 0, message } };
      })
      .catch((error: unknown) => ({ refusal: refusalIn(error) }));
    running.endInput();
    const lingering = setTimeout(() => void running.stop(), EXIT_GRACE_MS);
    const exit = await running.exit;
    clearTimeout(lingering);
    return { ...outcome, exit, garbage };
  } finally {
    await running.stop();
  }
}

/** Undefined for a closed connection, whose cause the exit tells. */
export function refusalIn(error: unknown): Refusal | undefined {
  if (!(error instanceof acp.RequestError)) {
    // The SDK checks no answer, so one of the wrong shape surfaces as whatever it broke.
    const closed = error instanceof Error && /connection closed/i.test(error.message);
    return closed ? undefined : { code: 0, message: `Its answer could not be used (${String(error)})` };
  }
  const data = error.data === undefined ? "" : ` ${JSON.stringify(error.data)}`;
  return { code: error.code, message: error.message + data };
}

/** Never "always": the agent would keep that for later sessions, whose step may allow less. */
function answer(request: acp.RequestPermissionRequest, listener: Listener): acp.RequestPermissionResponse {
  const wanted = listener.permits(toolCallSchema.parse(request.toolCall)) ? "allow_once" : "reject_once";
  const option = request.options.find(({ kind }) => kind === wanted);
  return { outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" } };
}
