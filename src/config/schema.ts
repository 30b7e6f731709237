/** The shape of lineage.yaml. Its descriptions become the JSON Schema that editors show. */
import { z } from "zod";
import { ARTIFACTS, MEMORY_MODES, STEP_KINDS, VIAS } from "../core/line.ts";
import {
  amount,
  argumentList,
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

export const CONFIG_FILE = "lineage.yaml";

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

const fallback = z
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

const maxAge = duration
  .optional()
  .describe("`auto` does not resume a session that has been idle for longer. Default: 24h");
const retest = flag
  .optional()
  .describe("false skips testing the landing commit when the base has not moved. Default: true");

const via = choice(VIAS)
  .optional()
  .describe(
    "How work reaches the base: at once, on a branch for you to merge, or in a pull request. Default: merge",
  );

const issues = z
  .strictObject({
    label: texts.optional().describe("A label, or several that an issue must all have"),
    assignee: text.optional().describe('A login, or "@me"'),
  })
  .refine(
    ({ label = [], assignee: login }) => label.length > 0 || login !== undefined,
    "Give a `label` or an `assignee`, since anybody may open an issue",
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
      idle: duration.optional().describe("The longest silence. Default: 10m"),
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

const step = z.strictObject({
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

const env = z
  .record(z.string(), z.preprocess(String, z.string()))
  .default({})
  .describe("Variables to add to its environment");

const acpSettings = {
  permission_mode: choice(["acceptEdits", "bypassPermissions"])
    .default("acceptEdits")
    .describe("How its requests are answered in steps that edit. Bypass permissions only inside a sandbox"),
  env,
};

const agent = z.discriminatedUnion("type", [
  z.strictObject({
    type: z.literal("claude"),
    command: argumentList.default(["claude"]).describe("The program. Default: claude, from PATH"),
    permission_mode: choice(["acceptEdits", "auto", "bypassPermissions"])
      .default("acceptEdits")
      .describe("Claude Code's mode for steps that edit. Bypass permissions only inside a sandbox"),
    env,
  }),
  z.strictObject({
    type: z.literal("codex"),
    command: argumentList.default(["codex"]).describe("The program. Default: codex, from PATH"),
    sandbox: choice(["workspace-write", "danger-full-access"])
      .default("workspace-write")
      .describe("Codex's sandbox for steps that edit. Give full access only inside another sandbox"),
    network: flag
      .default(true)
      .describe("Whether steps that edit may open sockets, to any host, which tests need even for loopback"),
    env,
  }),
  z.strictObject({
    type: z.literal("opencode"),
    command: argumentList.default(["opencode"]).describe("The program. Default: opencode, from PATH"),
    ...acpSettings,
  }),
  z.strictObject({
    type: z.literal("gemini"),
    command: argumentList.default(["gemini"]).describe("The program. Default: gemini, from PATH"),
    ...acpSettings,
  }),
  z.strictObject({
    type: z.literal("acp"),
    command: argumentList.describe("The program, and the arguments that have it speak ACP on stdio"),
    ...acpSettings,
  }),
  z.strictObject({
    type: z.literal("command"),
    command: argumentList.describe("The program and its arguments"),
    sessions: flag
      .default(false)
      .describe("Whether it can resume and fork, by LINEAGE_SESSION and LINEAGE_START"),
    reports: flag.default(true).describe("false takes exit code 0 on a build as `done`"),
    env,
  }),
]);

/** The agents that work by name, with no entry under `agents`. */
export const BUILT_IN_AGENTS = {
  claude: agent.parse({ type: "claude" }),
  codex: agent.parse({ type: "codex" }),
  opencode: agent.parse({ type: "opencode" }),
  gemini: agent.parse({ type: "gemini" }),
};

const price = z.strictObject({
  input: positiveAmount.describe("Input that is not cached"),
  output: amount.describe("Output, reasoning included"),
  cache_read: amount.optional().describe("Input read from the cache. Default: 0.1 times input"),
  cache_write: amount
    .optional()
    .describe("Input written to the five-minute cache. Default: 1.25 times input"),
  cache_write_1h: amount.optional().describe("Input written to the one-hour cache. Default: 2 times input"),
});

export const configSchema = z.strictObject({
  version: positiveWhole
    .optional()
    .describe("The version of this format. A newer one is refused. Default: 1"),
  backlog: z
    .union(
      [text, z.strictObject({ github: issues.describe("Which open issues are tasks") })],
      "Expected a file, or { github: { label, assignee } }",
    )
    .optional()
    .describe(
      "The file that lists the tasks, or which of GitHub's open issues are tasks. Without it, only `lineage run TEXT` has work",
    ),
  test: text.describe(
    "The command that proves a task done. `none` skips the proof, and every result says so",
  ),
  setup: text.optional().describe("Runs in the worktree before a task, and must exit"),
  start: text.optional().describe("An app that stays in the foreground while a task is worked and tested"),
  ready: text.optional().describe("A command that succeeds once the app under `start` is up"),
  copy: texts.default([]).describe("Ignored files to bring into each worktree, such as .env"),
  timeout: duration
    .optional()
    .describe("The limit for each of the project's commands, and for a git hook. Default: 30m"),
  wrap: argumentList
    .optional()
    .describe("A prefix, such as a sandbox, for agents and for every command that may run their code"),
  notify: text.optional().describe("A command that is run when a person is needed, and when a run ends"),
  agent: text
    .optional()
    .describe(
      "The agent for steps that name none. Default: claude, or the only one under `agents` if no step names it",
    ),
  fallback,
  agents: z.record(z.string(), agent).default({}).describe("Agents by name"),
  allow: texts.default([]).describe("Further commands or tools for every agent but a cold one"),
  base: text.optional().describe("The branch that tasks land on. Default: the one checked out"),
  notes: text.default("progress.md").describe("The file that holds the summary block"),
  commit_message: text
    .optional()
    .describe(
      "A Liquid template of `task.id`, `task.title`, `task.subject` (the title as commitlint wants it) and `task.description`. Default: the title",
    ),
  checks: z
    .record(z.string(), text)
    .default({})
    .describe("Commands by name: the only ones that a report may name"),
  protect: texts.default([]).describe("Files, folders and globs that no agent may change"),
  exempt: texts
    .default([])
    .describe("Paths that may be large, or hold what looks like a secret or a conflict marker"),
  max_age: maxAge,
  retest,
  via,
  push: flag.default(false).describe("true pushes each branch of `via: branch`. `via: pr` always pushes"),
  remote: text.default("origin").describe("The remote that tasks' branches are pushed to"),
  prices: z
    .record(z.string(), price)
    .default({})
    .describe("Dollars for a million tokens, by model. They outrank the built-in table"),
  steps: z.record(z.string(), step.nullable()).optional().describe("The line. Default: build, review, land"),
});

export type RawConfig = z.output<typeof configSchema>;
export type RawStep = z.output<typeof step>;

export function configJsonSchema(): object {
  const schema = z.toJSONSchema(configSchema, {
    io: "input",
    target: "draft-7",
    // zod loses both of these for a value that is transformed, as most here are.
    override({ zodSchema, jsonSchema }) {
      if (zodSchema instanceof z.ZodDefault) jsonSchema.default = zodSchema.def.defaultValue;
      if (zodSchema instanceof z.ZodObject) {
        const fields = Object.entries<z.ZodType>(zodSchema.shape);
        jsonSchema.required = fields.flatMap(([key, field]) =>
          field.safeParse(undefined).success ? [] : key,
        );
      }
    },
  });
  return { ...schema, title: CONFIG_FILE };
}
