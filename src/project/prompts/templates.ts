/** The prompt templates: the built-in files, a project's overrides, and the checks that they must pass. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Liquid, LiquidError } from "liquidjs";
import { ARTIFACTS } from "../../core/line.ts";
import { LINEAGE_FOLDER } from "../../core/log/entry.ts";
import { suggest } from "../../core/nearest.ts";
import { definitionOf, isAgentKind, STEP_KINDS } from "../../core/steps/kinds.ts";
import { type Complaint, InputError } from "../../system/input-error.ts";
import { packageFile } from "../../system/package-file.ts";
import { listFolder } from "../../system/paths.ts";
import { readText } from "../../system/text-file.ts";

const TASK_FIELDS = ["id", "title", "subject", "description"];

/** What every template, and a step's own `prompt`, may name. */
export const PROMPT_VARIABLES = [
  ...ARTIFACTS,
  "brief",
  "approach",
  "step",
  "kind",
  "test",
  "test_time",
  "setup",
  "start",
  "ready",
  "slot",
  "may_run",
  "throwaway",
  "protect",
  "harness_files",
  "check_names",
  "reports_by",
  "directory",
];

const AGENDAS = STEP_KINDS.filter(isAgentKind).map((kind) => definitionOf(kind).agenda);

/** Each built-in template, with the variables that it alone has. */
const TEMPLATES = {
  ...Object.fromEntries(AGENDAS.map((name) => [name, []])),
  commands: ["edits"],
  exit: ["proof", "known_failures", "acceptance", "runs_claims"],
  "read-only": [],
  verdict: [],
  report: ["recent_subjects"],
  again: [],
  continue: [],
  artifacts: ["artifacts"],
  resume: ["moved_from", "changed", "news"],
  repair: ["problems"],
  "wrap-up": ["limit"],
  "take-over": [],
  "ask-brief": [],
  draft: ["goal", "spec", "listed", "max_tasks", "how_to_answer"],
  describe: ["message", "tests", "code", "how_to_answer"],
  probe: ["handoff", "how_to_answer"],
  "probe-mark": ["answer", "questions", "since", "how_to_answer"],
  "how-to-answer": [],
} as const satisfies Record<string, readonly string[]>;

export type TemplateName = keyof typeof TEMPLATES;
/** Each template's source by its name, the steps' agendas included. */
export type Templates = Readonly<Record<TemplateName, string> & Partial<Record<string, string>>>;

const OVERRIDES = `${LINEAGE_FOLDER}/prompts`;

// With no `templates` of its own, `include` would read any local file.
const liquid = new Liquid({ strictFilters: true, templates: {} });

/** Values are put in as they are, and never read as template syntax themselves. */
export function render(source: string, variables: object): string {
  return String(liquid.renderSync(liquid.parse(source), variables)).trim();
}

export function variablesIn(source: string): string[] {
  return liquid.globalVariablesSync(liquid.parse(source));
}

/** What is wrong with a template. Lines count from the template's own first line. */
export function templateComplaints(
  source: string,
  known: readonly string[],
): (Complaint & { line: number })[] {
  try {
    const uses = Object.values(liquid.analyzeSync(liquid.parse(source), { partials: false }).globals).flat();
    const complaints = uses.flatMap(({ segments: [name, field], location: { row: line } }) => {
      if (typeof name !== "string") return [];
      if (!known.includes(name))
        return [{ line, cause: `There is no template variable "${name}".`, fix: suggest(name, known) }];
      if (name !== "task" || typeof field !== "string" || TASK_FIELDS.includes(field)) return [];
      return [{ line, cause: `A task has no "${field}".`, fix: suggest(field, TASK_FIELDS) }];
    });
    const partial = /\{%-?\s*(include|render|layout)\b/.exec(source);
    if (!partial) return complaints;
    const line = source.slice(0, partial.index).split("\n").length;
    return [
      ...complaints,
      { line, cause: `A template cannot use "${partial[1]}".`, fix: "Put the text in the template itself." },
    ];
  } catch (error) {
    if (!LiquidError.is(error)) throw error;
    const cause = `The template is not valid Liquid: ${error.message.replace(/, line:\d+, col:\d+.*/s, "")}.`;
    return [
      {
        line: error.token.getPosition()[0] ?? 1,
        cause,
        fix: "To write {{ or {% as plain text, wrap it in {% raw %} and {% endraw %}.",
      },
    ];
  }
}

/** Read once, when a run starts, so that an agent cannot rewrite the prompts of the sessions after it. */
export function loadTemplates(root: string): Templates {
  const names = Object.keys(TEMPLATES);
  const complaints: Complaint[] = listFolder(join(root, OVERRIDES))
    .flatMap((file) => /^(.*)\.liquid$/.exec(file)?.[1] ?? [])
    .filter((name) => !names.includes(name))
    .map((name) => ({
      file: `${OVERRIDES}/${name}.liquid`,
      cause: `There is no built-in prompt "${name}" to override.`,
      fix: suggest(name, names),
    }));
  const sources = Object.entries(TEMPLATES).map(([name, own]) => {
    const file = `${OVERRIDES}/${name}.liquid`;
    const override = readText(join(root, file), file);
    if (override !== null)
      complaints.push(
        ...templateComplaints(override, [...PROMPT_VARIABLES, ...own]).map((each) => ({ ...each, file })),
      );
    return [name, override ?? readBuiltIn(name)];
  });
  if (complaints.length > 0) throw new InputError(...complaints);
  return Object.fromEntries(sources) as Templates;
}

/** The templates that the project has replaced, each with its name. */
export function overridesIn(templates: Templates): [name: string, source: string | undefined][] {
  return Object.entries(templates).filter(([name, source]) => source !== readBuiltIn(name));
}

function readBuiltIn(name: string): string {
  return readFileSync(packageFile(`prompts/${name}.liquid`), "utf8");
}
