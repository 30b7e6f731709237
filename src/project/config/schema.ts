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
    assignee: text.optional().describe('The login that an issue must be assigned to, or "@me"'),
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
      .describe("A command that lists the tasks of any other tracker, and is told how each task ends"),
  })
  .refine((given) => Object.keys(given).length === 1, "Give one of `github`, `gitlab` and `command`");

const feedback = z.strictObject({
  rounds: positiveWhole
    .default(USUAL_FEEDBACK.rounds)
    .describe("How many times the agent may be asked to fix one pull request before the task is parked"),
  trust: texts
    .default([])
    .describe(
      "Logins of bots, and of people without write access, whose comments are also passed to the agent",
    ),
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
    .describe(
      "The version of this file's format. Lineage refuses a version that is newer than it knows. Default: 1",
    ),
  backlog: z
    .union([text, tracker], "Expected a file, a folder, or one of { github }, { gitlab } and { command }")
    .optional()
    .describe(
      "The file or folder that lists the tasks, or the tracker that does. Without a backlog, give `lineage run` one task as text",
    ),
  read_as: text
    .optional()
    .describe(
      "What counts as a task, in a backlog that can be read in several ways: boxes, headings, rows, file, or a Task Master tag. `lineage tasks` lists the ways",
    ),
  test: text.describe(
    "The command that runs the tests. With `none` nothing is tested, and every result says so",
  ),
  proof: choice(PROOF_MODES)
    .default("report")
    .describe(
      "What happens when no new test fails without a change, or an old test was broken or removed. `require` sends the work back to the agent, to fix or explain. `report` only tells the reviewer and the work log. `off` does not look",
    ),
  results: texts
    .default([])
    .describe(
      "Globs of the JUnit, TRX or TAP files that `test` writes, for a test runner that Lineage does not recognise",
    ),
  known_failures: flag
    .default(false)
    .describe(
      "true lets a run go on although some tests already fail on the base branch. Any other failure still counts",
    ),
  setup: text
    .optional()
    .describe(
      "A command that prepares a new checkout, such as `npm install`. It runs in the agent's clone before a task, and in the clean checkout before the tests, and must exit",
    ),
  start: text
    .optional()
    .describe("A command that starts your app and stays in the foreground while a task is worked and tested"),
  ready: text.optional().describe("A command that succeeds once the app under `start` is up"),
  copy: texts
    .default([])
    .describe("Files that git ignores and that are copied from your checkout into each clone, such as .env"),
  timeout: duration
    .optional()
    .describe(
      "The time limit for each command: `test`, `setup`, a check, a git hook, or a command that an agent runs. Default: 30m",
    ),
  sandbox: sandboxSchema,
  wrap: argumentList
    .optional()
    .describe(
      "A command prefix, such as `docker run …`, that confines agents and every command that may run their code. Use it instead of `sandbox`",
    ),
  notify: text.optional().describe("A command that is run when a person is needed, and when a run ends"),
  agent: text
    .optional()
    .describe(
      "The agent for steps that name none. Default: claude, or the only one under `agents` if no step names it",
    ),
  fallback,
  agents: z
    .record(z.string(), agentSchema)
    .default({})
    .describe("Your own agent definitions, by name. claude, codex, opencode and gemini need none"),
  allow: texts
    .default([])
    .describe(
      "Further commands or tools that agents may use when there is no sandbox. A read-only `cold` session, such as the reviewer's, does not get them",
    ),
  base: text
    .optional()
    .describe("The branch that finished tasks are committed to. Default: the one checked out"),
  log: choice(LOG_PLACES)
    .default("base")
    .describe(
      "Where the work log's handoff notes and their summary go: `base` puts them in each task's commit, and `branch` on the branch lineage/log",
    ),
  notes: text
    .default("progress.md")
    .describe("The Markdown file in which Lineage keeps its summary of the work log"),
  // Only checked here. A hook reads it for itself, so it is no part of `Config`, or of the hash that is trusted.
  hooks: choice(HOOK_LEVELS)
    .default(USUAL_HOOK_LEVEL)
    .describe(
      "When the hooks that `lineage install` adds ask your own session for a handoff note: `ask` once for a sizeable piece of work, `strict` after every turn that edits, and `quiet` never. `off` turns the hooks off. LINEAGE_HOOKS and `git config lineage.hooks` override this setting",
    ),
  commit_message: text
    .optional()
    .describe(
      "A Liquid template for each task's commit message. It can use `subject`, `body`, `proof`, `agent`, `task.id`, `task.title`, `task.subject` (the title as commitlint wants it) and `task.description`. Default: the repository's convention",
    ),
  checks: z
    .record(z.string(), text)
    .default({})
    .describe(
      "Named commands that Lineage runs to learn whether something is true, such as whether a deployment has happened. Tasks and handoffs refer to a check by its name",
    ),
  protect: texts.default([]).describe("Files, folders and globs that no agent may change"),
  exempt: texts
    .default([])
    .describe(
      "Paths that an agent may commit although they are very large, or hold what looks like a secret or a conflict marker",
    ),
  max_age: maxAge,
  retest,
  via,
  push: flag
    .default(false)
    .describe("With `via: branch`, true pushes each task's branch. `via: pr` always pushes"),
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
      "true sends a pull request's failed checks and review comments back to the agent, and lets Lineage post the replies. Default: only with `run --watch`",
    ),
  prices: z
    .record(z.string(), price)
    .default({})
    .describe("Dollars for a million tokens, by model. These prices override the built-in table"),
  extra_usage: flag
    .default(false)
    .describe("true lets agents go on with paid extra usage at a subscription's limit, instead of waiting"),
  steps: z
    .record(z.string(), stepSchema.nullable())
    .optional()
    .describe(
      "The steps that every task passes through, by name and in order. Together they are called the line. Default: build, review, land",
    ),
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
