/** One supervised ACP agent, spoken to through the official SDK. */
import * as acp from "@agentclientprotocol/sdk/unstable";
import { Countdown } from "../../system/process/countdown.ts";
import { type LaunchOptions, launch, type ProcessExit } from "../../system/process/supervise.ts";
import { type AcpUpdate, parseMessage, type ToolCall, toolCallSchema, updateIn } from "./updates.ts";

export interface AcpListener {
  onUpdate(update: AcpUpdate): void;
  /** Whether the agent may make this call. */
  permits(call: ToolCall): boolean;
}

export interface AcpConnection {
  agent: acp.ClientContext;
  /** What it answered to `initialize`. */
  about: acp.InitializeResponse;
}

/** An error that the agent answered with. */
export interface AcpRefusal {
  code: number;
  message: string;
}

export interface AcpOutcome<Result> {
  /** Neither is set when the agent ended, or was stopped, before `talk` had finished. */
  result?: Result;
  refusal?: AcpRefusal;
  exit: ProcessExit;
  /** Its last line that was not in the protocol. */
  strayLine: string | undefined;
}

/** An agent exits when its input closes, after saving its session. One that does not is stopped. */
const EXIT_GRACE_MS = 3000;
/** A program that is silent for this long is waiting for something else, such as a login. */
const HANDSHAKE_SECONDS = 60;

/** Caps the queued requests, so that an agent that sends them without waiting for answers cannot fill memory. */
const MAX_UNANSWERED = 1000;

/** Starts the agent, runs `talk` on the connection, and makes sure that its processes have ended. */
export async function withAcpAgent<Result>(
  options: LaunchOptions,
  listener: AcpListener,
  talk: (link: AcpConnection) => Promise<Result>,
): Promise<AcpOutcome<Result>> {
  const incoming = new TransformStream<acp.AnyMessage, acp.AnyMessage>();
  const toSdk = incoming.writable.getWriter();
  // The SDK stops reading once `talk` has finished, so later writes to it are rejected.
  const ignore = (): void => {};
  let strayLine: string | undefined;
  const running = launch({
    ...options,
    keepInputOpen: true,
    // Notifications bypass the SDK, which would print an error for each kind that it does not know.
    onLine(line) {
      const message = parseMessage(line);
      const update = message && updateIn(message);
      if (!message) strayLine = line.trim() || strayLine;
      else if (update) listener.onUpdate(update);
      else if ("id" in message && (toSdk.desiredSize ?? 0) > -MAX_UNANSWERED)
        toSdk.write(message as acp.AnyMessage).catch(ignore);
    },
  });
  void running.exit.then(() => toSdk.close()).catch(ignore);
  const writable = new WritableStream<acp.AnyMessage>({
    write: (message) => running.write(`${JSON.stringify(message)}\n`),
  });

  try {
    const outcome = await acp
      .client({ name: "lineage" })
      .onRequest("session/request_permission", ({ params }) => answerPermissionRequest(params, listener))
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
    const exitTimer = setTimeout(() => void running.stop(), EXIT_GRACE_MS);
    const exit = await running.exit;
    clearTimeout(exitTimer);
    return { ...outcome, exit, strayLine };
  } finally {
    await running.stop();
  }
}

/** Undefined for a closed connection, whose cause the exit tells. */
export function refusalIn(error: unknown): AcpRefusal | undefined {
  if (!(error instanceof acp.RequestError)) {
    // The SDK does not validate answers, so a malformed one surfaces as an ordinary exception.
    const closed = error instanceof Error && /connection closed/i.test(error.message);
    return closed ? undefined : { code: 0, message: `Its answer could not be used (${String(error)})` };
  }
  const data = error.data === undefined ? "" : ` ${JSON.stringify(error.data)}`;
  return { code: error.code, message: error.message + data };
}

/** Never "always": the agent would keep that for later sessions, whose step may allow less. */
function answerPermissionRequest(
  request: acp.RequestPermissionRequest,
  listener: AcpListener,
): acp.RequestPermissionResponse {
  const wanted = listener.permits(toolCallSchema.parse(request.toolCall)) ? "allow_once" : "reject_once";
  const option = request.options.find(({ kind }) => kind === wanted);
  return { outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" } };
}
