// Makes up Claude Code transcripts of a given size, the same every time, and keeps their true totals.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const REQUESTS_A_SESSION = 106;
const MODELS = ["claude-sonnet-4-5-20250929", "claude-opus-4-6", "claude-haiku-4-5-20251001"];
const SOURCE =
  'export function total(items) {\n  // "usage": naïve → sum\n  return items.length;\n}\n'.repeat(4000);

/** Each answer is split over two lines that repeat its usage, and tool results run up to 250 KB. */
export function writeTranscripts(configFolder, bytes) {
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const between = (low, high) => Math.floor(low + random() * (high - low));
  const totals = { input: 0, cache_write: 0, cache_read: 0, output: 0 };
  const made = { totals, bytes: 0, files: 0, lines: 0 };

  function session(n) {
    const sessionId = `00000000-0000-4000-8000-${String(n).padStart(12, "0")}`;
    const lines = [];
    let [at, context, parentUuid] = [Date.UTC(2026, 0, 1) + n * 6 * 3_600_000, 30_000, null];
    const line = (fields) => {
      const uuid = `${String(lines.length).padStart(8, "0")}${sessionId.slice(8)}`;
      const place = { userType: "external", cwd: `/home/dev/project${n % 9}`, sessionId, version: "2.1.129" };
      const timestamp = new Date(at).toISOString();
      lines.push(JSON.stringify({ parentUuid, isSidechain: false, ...place, ...fields, uuid, timestamp }));
      parentUuid = uuid;
    };
    line({ type: "user", message: { role: "user", content: "Add totals to the cart." } });
    for (let request = 0; request < REQUESTS_A_SESSION; request++) {
      const cold = request === 0 || random() < 0.02;
      const added = between(200, 2500);
      at += (cold ? between(400, 7200) : between(2, 60)) * 1000;
      const usage = {
        input: between(1, 9),
        cache_write: cold ? context + added : added,
        cache_read: cold ? 0 : context,
        output: between(150, 900),
      };
      context += added;
      for (const kind of Object.keys(totals)) totals[kind] += usage[kind];
      const id = `${n}_${request}`;
      const text = { type: "text", text: SOURCE.slice(0, between(40, 400)) };
      const call = {
        type: "tool_use",
        id: `toolu_${id}`,
        name: "Read",
        input: { file_path: "/src/cart.js" },
      };
      for (const block of [text, call]) line(answer(id, MODELS[n % MODELS.length], block, usage));
      const content = SOURCE.slice(0, random() < 0.07 ? between(60_000, 225_000) : between(200, 12_000));
      const result = { tool_use_id: call.id, type: "tool_result", content };
      line({ type: "user", message: { role: "user", content: [result] } });
    }
    return { sessionId, lines };
  }

  while (made.bytes < bytes) {
    const { sessionId, lines } = session(made.files);
    const [folder, content] = [
      join(configFolder, "projects", `-home-dev-project${made.files % 9}`),
      Buffer.from(`${lines.join("\n")}\n`),
    ];
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${sessionId}.jsonl`), content);
    made.bytes += content.length;
    made.lines += lines.length;
    made.files++;
  }
  return made;
}

function answer(id, model, block, { input, cache_write, cache_read, output }) {
  const usage = {
    input_tokens: input,
    cache_creation_input_tokens: cache_write,
    cache_read_input_tokens: cache_read,
    cache_creation: { ephemeral_5m_input_tokens: cache_write, ephemeral_1h_input_tokens: 0 },
    output_tokens: output,
    service_tier: "standard",
  };
  const message = { model, id: `msg_${id}`, type: "message", role: "assistant", content: [block], usage };
  return { message, requestId: `req_${id}`, type: "assistant" };
}
