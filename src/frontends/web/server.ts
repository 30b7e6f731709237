/** The local server behind `lineage ui`. It reads records, and passes on what a person asks for. */
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener, type HttpBindings } from "@hono/node-server";
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { errorCode, InputError, messageOf } from "../../system/input-error.ts";
import { mask } from "../../system/secrets/mask.ts";
import { answerRequest, isResource } from "./answers.ts";
import { buildDocument } from "./document.ts";
import { guard } from "./guard.ts";
import type { RecordsReader } from "./records-reader.ts";
import { carryOut, isRequest } from "./requests.ts";

const LOOPBACK = "127.0.0.1";
const NOT_FOUND = "This clone has no record of that. Sessions stay in the clone where they ran.";
const MAX_BODY_BYTES = 100_000;

export interface PageServer {
  /** The page's address, with its token. */
  url: string;
  close(): void;
}

function createApp(reader: RecordsReader, token: string): Hono<{ Bindings: HttpBindings }> {
  const { html, policy } = buildDocument();
  const tooLong = (): Response => new Response("The text is over 100 KB. Shorten it.", { status: 413 });
  return new Hono<{ Bindings: HttpBindings }>()
    .use(guard(token, policy))
    .get("/", (context) => context.html(html))
    .get("/api/pulse", async (context) => context.json(await reader.readState()))
    .get("/api/:name", async (context) => {
      const name = context.req.param("name");
      const found = isResource(name) && (await answerRequest(await reader.read(), name, context.req.query()));
      return found ? context.json(found) : context.text(NOT_FOUND, 404);
    })
    .post("/api/:name", bodyLimit({ maxSize: MAX_BODY_BYTES, onError: tooLong }), async (context) => {
      const name = context.req.param("name");
      if (!isRequest(name)) return context.notFound();
      const usage = await carryOut(reader, name, await context.req.json().catch(() => null));
      return usage ? context.text(usage, 400) : context.json(await reader.readState());
    })
    .onError(async (error, context) =>
      context.text(mask(messageOf(error)), error instanceof InputError ? 409 : 500),
    );
}

/** Port 0 takes a free one. Throws an InputError when the port cannot be had. */
export async function serve(reader: RecordsReader, port: number): Promise<PageServer> {
  const token = randomBytes(24).toString("hex");
  const listener = getRequestListener(createApp(reader, token).fetch);
  const server = createServer((request, response) => void listener(request, response));
  try {
    await once(server.listen(port, LOOPBACK), "listening");
  } catch (error) {
    const why = errorCode(error) === "EADDRINUSE" ? "it is in use" : messageOf(error);
    throw new InputError({
      cause: `Port ${port} cannot be used: ${why}.`,
      fix: "Name another, or leave --port out for a free one.",
    });
  }
  return {
    url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/?token=${token}`,
    close: () => server.close().closeAllConnections(),
  };
}
