/** The settings that only one kind of step has: their shape in lineage.yaml, and how they are read. */
import { z } from "zod";
import { type Approach, type OwnSettings, VIAS } from "../../core/line.ts";
import { caseless } from "../../core/task.ts";
import { safeName } from "../../core/task-id.ts";
import type { SettingPath } from "./source.ts";
import { choice, flag, text } from "./values.ts";

/** What reading one step's settings may need. */
export interface StepContext {
  name: string;
  /** The top-level settings. */
  config: Partial<OwnSettings["land"]> & { checks: Readonly<Record<string, string>> };
  /** Records a fault at `key` under the step. Reading goes on, so that all faults are told at once. */
  complain: (key: SettingPath, cause: string, fix: string) => void;
  /** Complains unless the agent is defined. */
  checkAgent: (name: string | undefined, key: SettingPath) => void;
}

interface SettingsReader<Settings> {
  shape: z.ZodRawShape;
  /** `written` has passed `shape`. */
  read(written: object, context: StepContext): Settings;
}

function reader<Shape extends z.ZodRawShape, Settings>(
  shape: Shape,
  read: (written: z.output<z.ZodObject<Shape>>, context: StepContext) => Settings,
): SettingsReader<Settings> {
  return { shape, read };
}

const MAX_APPROACHES = 8;

export const retest = flag
  .optional()
  .describe(
    "false skips the second test run, on a task's final commit, when the base branch has not moved since the first. Default: true",
  );

export const via = choice(VIAS)
  .optional()
  .describe(
    "How finished work reaches the base branch: `merge` commits it at once, `branch` leaves it on a branch for you to merge, and `pr` opens a pull request. Default: merge",
  );

const approach = z.union(
  [
    text.transform((prompt) => ({ prompt })),
    z.strictObject({
      name: text
        .optional()
        .describe(
          "The approach's name, in its branch and in the work log. Default: its key, or its place in the list",
        ),
      prompt: text.describe("The instruction that sets this approach apart"),
      agent: text.optional().describe("The agent for this approach. Default: the step's"),
      model: text.optional().describe("The model for this approach. Default: the step's"),
      effort: text.optional().describe("The effort for this approach. Default: the step's"),
    }),
  ],
  "Expected a sentence, or { prompt, agent, model, effort }",
);

export const OWN_SETTINGS: { [Kind in keyof OwnSettings]: SettingsReader<OwnSettings[Kind]> } = {
  race: reader(
    {
      approaches: z
        .union(
          [z.array(approach), z.record(z.string(), approach)],
          "Expected a list of approaches, or approaches by name",
        )
        .optional()
        .describe("Two to eight ways to do the task, which are built at the same time"),
      score: text
        .optional()
        .describe(
          "A command that scores each approach. The last number that it prints is the score. Default: of those that pass, the first listed wins",
        ),
      prefer: choice(["highest", "lowest"]).optional().describe("Which score wins. Default: highest"),
    },
    ({ approaches = [], score, prefer = "highest" }, context) => ({
      approaches: readApproaches(approaches, context),
      score,
      prefer,
    }),
  ),
  check: reader(
    {
      run: text.optional().describe("The command that must succeed, or the name of one under `checks`"),
    },
    ({ run }, { name, config, complain }) => {
      if (run === undefined) complain([], `Check "${name}" has no command.`, "Add `run: <command>`.");
      const named = Object.entries(config.checks).find(([check]) => check === run);
      return { run: named?.[1] ?? run ?? "" };
    },
  ),
  land: reader(
    {
      via: via.describe("How finished work reaches the base branch. Default: the top-level one"),
      retest: retest.describe(
        "Whether to test a task's final commit again when the base branch has not moved. Default: the top-level one",
      ),
    },
    (written, { config }) => ({
      via: written.via ?? config.via ?? "merge",
      retest: written.retest ?? config.retest ?? true,
    }),
  ),
};

type WrittenApproach = Omit<Approach, "name"> & { name?: string };

function readApproaches(
  written: WrittenApproach[] | Record<string, WrittenApproach>,
  { complain, checkAgent }: StepContext,
): Approach[] {
  const approaches = Object.entries(written).map(([key, each]) => {
    checkAgent(each.agent, ["approaches", key, "agent"]);
    return { ...each, name: each.name ?? (Array.isArray(written) ? String(Number(key) + 1) : key) };
  });
  if (approaches.length < 2 || approaches.length > MAX_APPROACHES) {
    complain(
      ["approaches"],
      `A race needs from 2 to ${MAX_APPROACHES} approaches, and this has ${approaches.length}.`,
      "List them under `approaches`, a sentence each.",
    );
  } else if (new Set(approaches.map(({ name }) => caseless(safeName(name)))).size < approaches.length) {
    complain(["approaches"], "Two approaches have the same name.", "Rename one.");
  }
  return approaches;
}
