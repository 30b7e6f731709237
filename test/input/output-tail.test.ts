import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadReadableOutput } from "../../src/agents/readable.ts";
import { OutputTail } from "../../src/frontends/cli/output-tail.ts";
import { scratchFolder } from "../support/scratch.ts";

const TOKEN = ["ghp", "Zx81Kq0PmN4vB7cR2tY6uW9aS3dF5gH1jL0e"].join("_");
const update = (fields) =>
  `${JSON.stringify({ jsonrpc: "2.0", method: "session/update", params: { sessionId: "s", update: fields } })}\n`;
const says = (text) => update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });

/** What is shown of a file that is read after every few bytes. */
async function follow(content) {
  const [path, bytes] = [join(scratchFolder(), "1.log"), Buffer.from(content)];
  const tail = new OutputTail(path, await loadReadableOutput());
  const shown = [];
  for (let at = 0; at < bytes.length; at += 7) {
    appendFileSync(path, bytes.subarray(at, at + 7));
    shown.push(tail.read({ growing: true }));
  }
  return [...shown, tail.read()].filter(Boolean);
}

test("a line is shown once it is whole, so no secret and no character is cut in two", async () => {
  expect(await follow(`Größe ✓✓✓\nwith ${TOKEN} set\nno line end`)).toEqual([
    "Größe ✓✓✓",
    "with [masked] set",
    "no line end",
  ]);
});

test("a streamed message is shown whole and masked, and a tool's end is told by its start", async () => {
  const call = { toolCallId: "1", title: "Read notes", kind: "other" };
  const shown = await follow(
    [
      update({ sessionUpdate: "tool_call", ...call }),
      "a warning\n",
      says(`It is ${TOKEN.slice(0, 20)}`),
      says(TOKEN.slice(20)),
      update({ sessionUpdate: "tool_call_update", toolCallId: "1", status: "completed" }),
    ].join(""),
  );
  expect(shown.join("\n")).toBe("a warning\nIt is [masked]\n> other Read notes");
});

test("a private key's lines are masked, though each is read apart", async () => {
  const body = "MIIEowIBAAKCAQEAx7Zq0PmN4vB7cR2tY6uW9aS3dF5gH1jL0eZx81Kq0PmN4vB7";
  const edge = (word) => `-----${word} RSA PRIVATE KEY-----\n`;
  const shown = (await follow(`${edge("BEGIN")}${body}\n${body}\n${edge("END")}after\n`)).join("\n");
  expect(shown).not.toContain(body.slice(8, 30));
  expect(shown).toMatch(/after$/);
});
