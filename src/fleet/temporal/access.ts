/** The settings with which a Temporal server is reached, and what to say when they do not work. */
import { setTimeout as sleep } from "node:timers/promises";
import { Connection } from "@temporalio/client";
import { loadClientConnectConfig } from "@temporalio/envconfig";
import { oneLine } from "../../core/text.ts";
import { InputError, messageOf } from "../../system/input-error.ts";

type Options = ReturnType<typeof loadClientConnectConfig>["connectionOptions"];

export type ServerSettings = Pick<Options, "tls" | "metadata"> & { address: string; apiKey?: string };

/** How long to wait for a server that was started a moment ago. */
const STARTING_MS = 4000;
const ANSWER_MS = 15_000;

/** The fix for each message from gRPC or the TLS library. The first match is taken. */
const ADVICE: [said: RegExp, fix: string][] = [
  [
    /UNAUTHENTICATED|PERMISSION_DENIED/,
    "Check TEMPORAL_API_KEY, and that it is good for TEMPORAL_NAMESPACE.",
  ],
  [/NOT_FOUND/, "Set TEMPORAL_NAMESPACE to a namespace that the server has."],
  [
    /altnames|NotValidForName/i,
    "Use the host that its certificate names, or set TEMPORAL_TLS_SERVER_NAME to that.",
  ],
  [
    /certificate required|bad certificate|unknown ca/i,
    "It asks for a certificate of yours: set TEMPORAL_TLS_CLIENT_CERT_PATH and TEMPORAL_TLS_CLIENT_KEY_PATH.",
  ],
  [/certificate/i, "Set TEMPORAL_TLS_SERVER_CA_CERT_PATH to the authority that signed its certificate."],
  [
    /ECONNREFUSED|ENOTFOUND|Name resolution|DEADLINE/i,
    "Check that it is up, and that the address is HOST:PORT.",
  ],
];

/** Takes all but the address from Temporal's variables and its temporal.toml. Throws an InputError. */
export function loadServerSettings(address: string): { settings: ServerSettings; namespace: string } {
  try {
    const { connectionOptions, namespace = "default" } = loadClientConnectConfig();
    const { tls, apiKey, metadata } = connectionOptions;
    return { settings: { address, tls, apiKey, metadata }, namespace };
  } catch (error) {
    throw new InputError({
      cause: `Temporal's settings cannot be read: ${causeOf(error)}.`,
      fix: "Check the TEMPORAL_* variables, and temporal.toml.",
    });
  }
}

/**
 * Checks that the server answers, and returns the namespace's id, which is unique across servers. Throws an
 * InputError. It asks without the SDK's retries, which would turn every cause into a timeout.
 */
export async function requireServer(settings: ServerSettings, namespace: string): Promise<string> {
  for (const until = Date.now() + STARTING_MS; ; await sleep(250)) {
    let connection: Connection | undefined;
    try {
      connection = Connection.lazy({ ...settings, interceptors: [] });
      const service = connection.workflowService;
      const found = await connection.withDeadline(Date.now() + ANSWER_MS, () =>
        service.describeNamespace({ namespace }),
      );
      return found.namespaceInfo?.id ?? namespace;
    } catch (error) {
      if (!messageOf(error).includes("ECONNREFUSED") || Date.now() > until)
        throw unusableServerError(settings, error);
    } finally {
      await connection?.close();
    }
  }
}

export function unusableServerError({ address, tls }: ServerSettings, error: unknown): InputError {
  const cause = causeOf(error);
  // When only one side uses TLS, the server just hangs up, with no message to match.
  const otherwise = tls
    ? "Check the address. If the server has no TLS, set TEMPORAL_TLS=false: an API key turns it on."
    : "Check that the address is HOST:PORT. If the server has TLS, set TEMPORAL_TLS=true.";
  return new InputError({
    cause: `The Temporal server at ${address} cannot be used: ${cause}.`,
    fix: ADVICE.find(([message]) => message.test(cause))?.[1] ?? otherwise,
  });
}

/** The SDK wraps gRPC's error, which is the one that says what is wrong. */
export function causeOf(error: unknown): string {
  const deepest = error instanceof Error && error.cause instanceof Error ? error.cause : error;
  const message = messageOf(deepest).replace(
    /No connection established\. Last error: (Error: )?|\s*Resolution note:.*/gs,
    "",
  );
  return oneLine(message, 300).replace(/\.$/, "");
}
