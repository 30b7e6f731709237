/** The shape of one step in lineage.yaml, and of the top-level settings that are defaults for steps. */
import { z } from "zod";
import { ARTIFACTS, MEMORY_MODES, type StepKind } from "../../core/line.ts";
import { isAgentKind, lands, STEP_KINDS } from "../../core/steps/kinds.ts";
import { OWN_SETTINGS } from "./own-settings.ts";
import {
  choice,
  duration,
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
      memory: memory
        .optional()
        .describe("Overrides that step's `memory` when the task arrives from this step"),
      from: text.optional().describe("Overrides that step's `from` when the task arrives from this step"),
    }),
  ],
  "Expected a step's name, or { to, memory }",
);

const assignee = {
  agent: text
    .optional()
    .describe(
      "The agent that works this step. Default: the top-level `agent`. Without that, land uses the build step's agent",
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

export const maxAge = duration
  .optional()
  .describe("`memory: auto` does not resume a session that has been idle for longer than this. Default: 24h");

const routing = {
  do: choice(STEP_KINDS).optional().describe("The kind of step. Default: the step's name"),
  on_fail: edge
    .optional()
    .describe("The step that a task goes to when this step fails. Default: the task is parked"),
  max_visits: positiveWhole
    .optional()
    .describe(
      "How many times one task may enter this step before it is parked. `lineage retry` starts the count again. Default: 4, and no limit for review, check and approve",
    ),
};

const next = edge
  .optional()
  .describe("The step that a task goes to when this step passes. Default: the step below");

const ESCALATE_FORMS = "Expected { after, agent, model, effort }, or none";

const agentSettings = {
  ...assignee,
  fallback: fallback.describe(
    "The agent to use while this step's own is at its usage limit. Default: the top-level one",
  ),
  escalate: z
    .union(
      [
        z
          .string()
          .regex(/^none$/, ESCALATE_FORMS)
          .transform(() => undefined),
        z.strictObject({
          after: positiveWhole.describe("How many times the step must have failed first"),
          agent: text.optional().describe("The agent that takes over. Default: the step's"),
          model: text
            .optional()
            .describe("The model that takes over. Default: the step's, if the agent is the same"),
          effort: text
            .optional()
            .describe(
              "The reasoning effort of the model that takes over. Default: the step's, if the agent is the same",
            ),
        }),
      ],
      ESCALATE_FORMS,
    )
    .optional()
    .describe(
      "A stronger model that takes the step over after failures. It gets the edits so far and a short account of them. Default: none",
    ),
  memory: memory
    .optional()
    .describe(
      "What the agent remembers at the start: `fresh` is a new session, `cold` a new read-only one that sees none of the author's reasoning, `resume` continues an earlier session, `fork` continues a copy of one, `brief` is a new session with a short account of the work, and `auto` chooses between `resume` and `brief`. Default: by the step's kind",
    ),
  from: text
    .optional()
    .describe(
      "The step whose last session is resumed or forked. Default: this step, or the build step for land",
    ),
  max_age: maxAge.describe(
    "`memory: auto` does not resume a session that has been idle for longer than this. Default: the top-level one",
  ),
  prompt: text
    .optional()
    .describe("Liquid text, or the path of a Liquid file, that replaces the step's built-in instructions"),
  reads: z
    .array(choice(ARTIFACTS))
    .optional()
    .describe(
      "What the step's prompt includes. A part of over 60,000 characters goes in a file that the prompt names. Default: by the step's kind",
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
      time: duration.optional().describe("The longest that the agent may work. Default: 60m"),
      idle: duration
        .optional()
        .describe("The longest that the agent may be silent while no command runs. Default: 10m"),
      turns: positiveWhole.optional().describe("The most requests to the model"),
      usd: positiveAmount.optional().describe("The most dollars"),
      context: tokenCount.optional().describe("The most tokens of context, such as 150k"),
    })
    .optional()
    .describe("What a task may spend each time it enters this step, including `repairs`"),
  repairs: wholeNumber
    .optional()
    .describe(
      "How many times the same session is asked to fix work that fails the tests or Lineage's other checks. Default: 2",
    ),
};

const sharedSettings = { ...routing, next, ...agentSettings };
const ownShapes = new Map(Object.entries(OWN_SETTINGS).map(([kind, { shape }]) => [kind, shape]));

/** Its type leaves out a kind's own settings, which only `OWN_SETTINGS` reads. */
export const stepSchema = z.strictObject<typeof sharedSettings>(
  Object.assign({}, sharedSettings, ...ownShapes.values()),
);

export type RawStep = z.output<typeof stepSchema>;

/** The settings that mean something for a kind of step. */
export function settingNamesOf(kind: StepKind): string[] {
  return Object.keys({
    ...routing,
    ...(!lands(kind) && { next }),
    ...(isAgentKind(kind) && agentSettings),
    ...ownShapes.get(kind),
  });
}
