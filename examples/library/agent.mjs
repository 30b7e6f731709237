import { openLineage } from "session-lineage";

/**
 * A reviewer on any server with OpenAI's chat API. It needs no tools, since its prompt has the diff.
 * @type {import("session-lineage").Agent}
 */
const reviewer = {
  async turn({ prompt, model, signal, spend }) {
    const response = await fetch(`${process.env.MODEL_URL}/chat/completions`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ model, messages: [{ role: "user", content: prompt }] }),
      signal,
    });
    if (response.status === 429) return { limited: "The model's server is busy" };
    if (!response.ok) throw new Error(`The model's server answered ${response.status}`);
    const { choices, usage } = await response.json();
    spend({ input: usage.prompt_tokens, output: usage.completion_tokens });
    return choices[0].message.content;
  },
};

const lineage = await openLineage({
  directory: ".",
  agents: { reviewer },
  config: {
    backlog: "TODO.md",
    test: "npm test",
    agent: "claude",
    steps: { build: {}, review: { agent: "reviewer", model: "my-model", on_fail: "build" }, land: {} },
  },
});
console.log((await lineage.run()).end);
