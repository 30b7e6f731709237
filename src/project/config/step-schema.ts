/** The shape of one step in lineage.yaml, and of the top-level settings that are defaults for steps. */
import { z } from "zod";
import { ARTIFACTS, MEMORY_MODES, STEP_KINDS, VIAS } from "../../core/line.ts";
import {
  choice,
  duration,
  flag,
  positiveAmount,
  positiveWhole,
  text,
  texts,
  tokenCount,
  wholeNumber,
} from "./values.ts";

const memory = choice(MEMORY_MODES);

const edge = z.union(
  [
    text.transform((to) => ({ to })),
    z.strictObject({
      to: text.describe("The step to go to"),
      memory: memory.optional().describe("Overrides that step's memory, for a visit that comes this way"),
      from: text.optional().describe("Overrides that step's `from`, for a visit that comes this way"),
    }),
  ],
  "Expected a step's name, or { to, memory }",
);

const assignee = {
  agent: text
    .optional()
    .describe(
      "The agent that works this step. Default: the top-level one. With none, land takes the builder's",
    ),
  model: text.optional().describe("The model, as the agent names it. Default: the agent's own"),
  effort: text.optional().describe("The reasoning effort, as the agent names it. Default: the agent's own"),
};

export const fallback = z
  .union(
    [
      text.transform((agent) => ({ agent })),
      z.strictObject({ ...assignee, agent: text.describe("The agent that takes over") }),
    ],
    "Expected an agent's name, or { agent, model, effort }",
  )
  .optional()
  .describe("The agent to use while a step's own is at its usage limit. Default: the run waits");

const approach = z.union(
  [
    text.transform((prompt) => ({ prompt })),
    z.strictObject({
      name: text
        .optional()
        .describe("What its branch and the log call it. Default: its key, or its place in the list"),
      prompt: text.describe("What sets this approach apart"),
      agent: text.optional().describe("The agent for this approach. Default: the step's"),
      model: text.optional().describe("The model for this approach. Default: the step's"),
      effort: text.optional().describe("The effort for this approach. Default: the step's"),
    }),
  ],
  "Expected a sentence, or { prompt, agent, model, effort }",
);

export const maxAge = duration
  .optional()
  .describe("`auto` does not resume a session that has been idle for longer. Default: 24h");
export const retest = flag
  .optional()
  .describe("false skips testing the landing commit when the base has not moved. Default: true");

export const via = choice(VIAS)
  .optional()
  .describe(
    "How work reaches the base: at once, on a branch for you to merge, or in a pull request. Default: merge",
  );

const routing = {
  do: choice(STEP_KINDS).optional().describe("The step's kind. Default: its name"),
  on_fail: edge.optional().describe("Where a failure goes. Default: the task parks"),
  max_visits: positiveWhole
    .optional()
    .describe(
      "The most visits by one task. `retry` starts the count again. Default: 4, and no limit for review, check and approve",
    ),
};

const next = edge.optional().describe("Where a pass goes. Default: the step below");

const agentSettings = {
  ...assignee,
  fallback: fallback.describe(
    "The agent to use while this step's own is at its usage limit. Default: the top-level one",
  ),
  memory: memory.optional().describe("What the session starts with. Default: by the step's kind"),
  from: text
    .optional()
    .describe("The step whose last session is resumed or forked. Default: this one, or the builder for land"),
  max_age: maxAge.describe(
    "`auto` does not resume a session that has been idle for longer. Default: the top-level one",
  ),
  prompt: text
    .optional()
    .describe("Liquid text, or the path of a Liquid file, that replaces the built-in agenda"),
  reads: z
    .array(choice(ARTIFACTS))
    .optional()
    .describe(
      "The artifacts in the prompt. One over 60,000 characters goes in a file that the prompt names. Default: by the step's kind",
    ),
  allow: texts.optional().describe("Further commands or tools that the agent may use"),
  mcp: z
    .union(
      [text, z.record(z.string(), z.record(z.string(), z.unknown()))],
      "Expected servers by name, or the path of a JSON file",
    )
    .optional()
    .describe("MCP servers by name, or the path of a JSON file that has `mcpServers`"),
  budget: z
    .strictObject({
      time: duration.optional().describe("The agent's working time. Default: 60m"),
      idle: duration.optional().describe("The longest silence while no command runs. Default: 10m"),
      turns: positiveWhole.optional().describe("Requests to the model"),
      usd: positiveAmount.optional().describe("Dollars"),
      context: tokenCount.optional().describe("Tokens of context, such as 150k"),
    })
    .optional()
    .describe("What one visit may spend, repairs included"),
  repairs: wholeNumber
    .optional()
    .describe("How often a failed gate goes back to the same session. Default: 2"),
};

const raceSettings = {
  approaches: z
    .union(
      [z.array(approach), z.record(z.string(), approach)],
      "Expected a list of approaches, or approaches by name",
    )
    .optional()
    .describe("Two or more ways to do the task"),
  score: text
    .optional()
    .describe(
      "A command whose last number ranks an approach. Default: of those that pass, the first listed wins",
    ),
  prefer: choice(["highest", "lowest"]).optional().describe("Which score wins. Default: highest"),
};

const checkSettings = {
  run: text.optional().describe("A command, or the name of one under `checks`"),
};
const landSettings = {
  via: via.describe("How work reaches the base. Default: the top-level one"),
  retest: retest.describe(
    "Whether to test a landing commit whose base has not moved. Default: the top-level one",
  ),
};

export const stepSchema = z.strictObject({
  ...routing,
  next,
  ...agentSettings,
  ...raceSettings,
  ...checkSettings,
  ...landSettings,
});

const keysOf = (...groups: object[]): string[] => groups.flatMap((group) => Object.keys(group));
const agentKeys = keysOf(routing, { next }, agentSettings);

/** The settings that mean something for each kind of step. */
export const STEP_KEYS = {
  plan: agentKeys,
  build: agentKeys,
  review: agentKeys,
  race: [...agentKeys, ...keysOf(raceSettings)],
  land: keysOf(routing, agentSettings, landSettings),
  check: keysOf(routing, { next }, checkSettings),
  approve: keysOf(routing, { next }),
};

export type RawStep = z.output<typeof stepSchema>;
