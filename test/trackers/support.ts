// What the tests of a backlog's command share: a source around a shell line, and a server on loopback.
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { createCommandSource } from "../../src/backlog/command.ts";
import { PACKAGE, scratchFolder } from "../support/project.ts";

export function sourceOf(line, { directory = scratchFolder(), timeoutSeconds = 60 } = {}) {
  const registry = join(directory, "processes");
  return createCommandSource({ line, directory, timeoutSeconds, registry, isTrusted: () => true });
}

/** An example with these variables and no others, so that it finds no real tracker or login. */
export function exampleSource(name, env, flags) {
  const variables = Object.entries(env).map((pair) => `'${pair.join("=")}'`);
  const script = join(PACKAGE, "examples/trackers", name);
  return sourceOf(`env -i ${variables.join(" ")} '${process.execPath}' '${script}' ${flags}`);
}

export const ticket = (id) => ({ id, title: "A title", description: "", source: "backlog" });

/** `answer` returns `{ status, headers, body }`, or null to hang up as if the response were lost. */
export async function listen(answer) {
  const server = createServer(async (request, response) => {
    const sent = await text(request);
    const given = answer(request, sent ? JSON.parse(sent) : undefined);
    if (given === null) return response.destroy();
    response.writeHead(given.status ?? 200, { "content-type": "application/json", ...given.headers });
    response.end(JSON.stringify(given.body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}
