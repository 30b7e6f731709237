/** The shape of lineage.yaml. Its descriptions become the JSON Schema that editors show. */
import { z } from "zod";
import { HOOK_LEVELS, USUAL_HOOK_LEVEL } from "../../core/hook-level.ts";
import { LOG_PLACES } from "../../core/log/branch.ts";
import { PROOF_MODES } from "../../core/proof/proof.ts";
import { USUAL_FEEDBACK } from "../../core/proposal/feedback.ts";
import { HOST_NAMES } from "../../hosts/host.ts";
import { agentSchema } from "./agents.ts";
import { retest, via } from "./own-settings.ts";
import { sandboxSchema } from "./sandbox.ts";
import { fallback, maxAge, stepSchema } from "./step-schema.ts";
import { amount, argumentList, choice, duration, flag, positiveWhole, text, texts } from "./values.ts";

export const CONFIG_FILE = "lineage.yaml";

const issues = z
  .strictObject({
    label: texts.optional().describe("A label, or several that an issue must all have"),
    assignee: text.optional().describe('A login, or "@me"'),
  })
  .refine(
    ({ label = [], assignee: login }) => label.length > 0 || login !== undefined,
    "Give a `label` or an `assignee`, since anybody may open an issue",
  );

const tracker = z
  .strictObject({
    github: issues.optional().describe("Which of GitHub's open issues are tasks"),
    gitlab: issues.optional().describe("Which of GitLab's open issues are tasks"),
    command: text
      .optional()
      .describe("A command that lists any other tracker's tasks, and hears how they end"),
  })
  .refine((given) => Object.keys(given).length === 1, "Give one of `github`, `gitlab` and `command`");

const feedback = z.strictObject({
  rounds: positiveWhole
    .default(USUAL_FEEDBACK.rounds)
    .describe("How often a pull request may send its task back, before the task parks"),
  trust: texts
    .default([])
    .describe("Logins of bots, and of others without write access, whose comments count"),
});

const price = z.strictObject({
  input: amount.describe("Input that is not cached"),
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
    .union([text, tracker], "Expected a file, a folder, or one of { github }, { gitlab } and { command }")
    .optional()
    .describe(
      "The file or folder that lists the tasks, or the tracker that does. Without it, only `lineage run TEXT` has work",
    ),
  read_as: text
    .optional()
    .describe(
      "What a task is, in a backlog that can be read in several ways: boxes, headings, rows, file, or a Task Master tag. `lineage tasks` lists the ways",
    ),
  test: text.describe(
    "The command that runs the tests. With `none` nothing is tested, and every result says so",
  ),
  proof: choice(PROOF_MODES)
    .default("report")
    .describe(
      "What follows when the tests do not prove a change: `require` sends it back to the builder, and `report` only tells the reviewer and the log",
    ),
  results: texts
    .default([])
    .describe("Globs of the JUnit, TRX or TAP files that `test` writes, for a runner that is not recognised"),
  known_failures: flag
    .default(false)
    .describe("true lets a run go on with the tests that fail on the base. Any other failure still counts"),
  setup: text
    .optional()
    .describe(
      "Runs in the agent's clone before a task, and in the clean checkout before the tests. It must exit",
    ),
  start: text.optional().describe("An app that stays in the foreground while a task is worked and tested"),
  ready: text.optional().describe("A command that succeeds once the app under `start` is up"),
  copy: texts.default([]).describe("Ignored files to bring into each clone, such as .env"),
  timeout: duration
    .optional()
    .describe(
      "The limit for each of the project's commands, an agent's command and a git hook. Default: 30m",
    ),
  sandbox: sandboxSchema,
  wrap: argumentList
    .optional()
    .describe(
      "Your own prefix in place of `sandbox`, such as a container, for agents and for every command that may run their code",
    ),
  notify: text.optional().describe("A command that is run when a person is needed, and when a run ends"),
  agent: text
    .optional()
    .describe(
      "The agent for steps that name none. Default: claude, or the only one under `agents` if no step names it",
    ),
  fallback,
  agents: z.record(z.string(), agentSchema).default({}).describe("Agents by name"),
  allow: texts.default([]).describe("Further commands or tools for every agent but a cold one"),
  base: text.optional().describe("The branch that tasks land on. Default: the one checked out"),
  log: choice(LOG_PLACES)
    .default("base")
    .describe(
      "Where new entries and the summary go: `base` puts them in the tasks' commits, and `branch` on the branch lineage/log",
    ),
  notes: text.default("progress.md").describe("The file that holds the summary block"),
  // Only checked here. A hook reads it for itself, so it is no part of `Config`, or of the hash that is trusted.
  hooks: choice(HOOK_LEVELS)
    .default(USUAL_HOOK_LEVEL)
    .describe(
      "When the hooks ask for a handoff: `ask` once for a sizeable piece of work, `strict` after every turn that edits, and `quiet` never. `off` turns them off. LINEAGE_HOOKS and `git config lineage.hooks` outrank it",
    ),
  commit_message: text
    .optional()
    .describe(
      "A Liquid template of `subject`, `body`, `proof`, `agent`, `task.id`, `task.title`, `task.subject` (the title as commitlint wants it) and `task.description`. Default: the repository's convention",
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
  host: choice(HOST_NAMES)
    .optional()
    .describe(
      "Where pull requests are opened. Default: the backlog's host, or gitlab if the remote's server has that in its name, or github",
    ),
  feedback: z
    .union([flag, feedback], "Expected true, false, or { rounds, trust }")
    .optional()
    .describe(
      "true sends a pull request's red checks and reviews back to the builder, and lets Lineage comment on the host. Default: only with `run --watch`",
    ),
  prices: z
    .record(z.string(), price)
    .default({})
    .describe("Dollars for a million tokens, by model. They outrank the built-in table"),
  extra_usage: flag
    .default(false)
    .describe("true lets agents go on with paid extra usage at a subscription's limit, instead of waiting"),
  steps: z
    .record(z.string(), stepSchema.nullable())
    .optional()
    .describe("The line. Default: build, review, land"),
});

export type RawConfig = z.output<typeof configSchema>;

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
