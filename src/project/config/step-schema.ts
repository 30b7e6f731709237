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

export const maxAge = duration
  .optional()
  .describe("`auto` does not resume a session that has been idle for longer. Default: 24h");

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
          after: positiveWhole.describe("How many of the step's visits must have failed"),
          agent: text.optional().describe("The agent that takes over. Default: the step's"),
          model: text.optional().describe("Its model. Default: the step's, if the agent is the same"),
          effort: text.optional().describe("Its effort. Default: the step's, if the agent is the same"),
        }),
      ],
      ESCALATE_FORMS,
    )
    .optional()
    .describe("A stronger model that takes the step over, with the edits and a brief. Default: none"),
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
