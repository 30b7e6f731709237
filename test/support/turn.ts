// One turn of an adapter, in this process, against a stand-in program that prints what a test gives it.
import { randomUUID } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createAgent } from "../../src/agents/create.ts";
import { pricesWith } from "../../src/agents/prices.ts";
import { ProcessRegistry } from "../../src/system/process/registry.ts";
import { scratchFolder } from "./project.ts";

/** A shell line that prints these as JSON lines. */
export const prints = (...events: object[]) =>
  `cat <<'END'\n${events.map((event) => JSON.stringify(event)).join("\n")}\nEND\n`;

export function requestIn(folder: string, fields = {}) {
  const [directory, scratch] = [join(folder, "work"), join(folder, "scratch")];
  for (const each of [directory, scratch]) mkdirSync(each, { recursive: true });
  return {
    task: "one",
    step: "build",
    kind: "build",
    prompt: "Do it",
    start: { how: "new" },
    session: randomUUID(),
    budget: { seconds: 60, idleSeconds: 60 },
    directory,
    scratch,
    access: "edit",
    allow: [],
    hidden: [],
    mcp: {},
    env: {},
    log: join(folder, "log"),
    processes: new ProcessRegistry(join(folder, "processes")),
    signal: new AbortController().signal,
    prices: pricesWith({}),
    onActivity() {},
    onResponse() {},
    ...fields,
  };
}

/** `script` is the whole program, for /bin/sh. */
export async function turnOf(type: string, script: string, fields = {}) {
  const folder = scratchFolder();
  writeFileSync(join(folder, "program"), script);
  const env = { HOME: folder, CLAUDE_CONFIG_DIR: folder, CODEX_HOME: folder };
  const settings = {
    type,
    command: ["/bin/sh", join(folder, "program")],
    env,
    reports: true,
    network: false,
  };
  return (await createAgent(settings, folder)).turn(requestIn(folder, fields));
}

export const claudeAnswer = (usage = {}, model = "claude-opus-4-5") => ({
  type: "assistant",
  message: { id: randomUUID(), model, content: [], usage: { input_tokens: 100, ...usage } },
});

export const claudeResult = (fields = {}) => ({
  type: "result",
  subtype: "success",
  is_error: false,
  structured_output: { outcome: "done", state: "Did it." },
  ...fields,
});

/** An ACP agent that gives each request, in order, its answer. It may print updates before the last. */
export function acpScript(last: object, updates: object[] = [], opening = { sessionId: "s" }) {
  const answer = (fields) =>
    `read -r line; id=\${line#*\\"id\\":}; printf '{"id":%s,%s\\n' "\${id%%[,\\}]*}" '${JSON.stringify({ jsonrpc: "2.0", ...fields }).slice(1)}'\n`;
  const told = updates.map((update) => ({ jsonrpc: "2.0", method: "session/update", params: { update } }));
  const [hear, say] = answer(last).split(/(?=printf)/);
  return [
    answer({ result: { protocolVersion: 1, agentCapabilities: { loadSession: true } } }),
    answer({ result: opening }),
    hear,
    prints(...told),
    say,
  ].join("");
}
