/** The user's lineage.yaml with an arm's steps in it: the configuration that results, and the lines that give it. */
import { isDeepStrictEqual } from "node:util";
import { parseDocument, stringify, visit } from "yaml";
import { type Edge, type Line, stepNamed } from "../core/line.ts";
import { isAgentStep } from "../core/steps/kinds.ts";
import { type Config, parseConfig, readConfigText } from "../project/config/config.ts";
import { CONFIG_FILE } from "../project/config/schema.ts";
import { YamlSource } from "../project/config/source.ts";
import { DEFAULT_STEPS } from "../project/config/steps.ts";
import { InputError } from "../system/input-error.ts";
import type { Settings, WrittenSteps } from "./core/toggle.ts";

export interface ArmSteps {
  whole: WrittenSteps;
  /** The changed setting alone, if merging it into the user's steps gives `whole`. */
  toMerge?: WrittenSteps;
  /** The agent of a step that the user's line lacks. */
  newAgent?: string;
}

export class ConfigFile {
  /** As the user wrote it, with no defaults. */
  readonly written: Settings;
  readonly steps: WrittenSteps;
  readonly line: Line;
  readonly #root: string;
  readonly #text: string;

  constructor(root: string, line: Line) {
    this.#root = root;
    this.#text = readConfigText(root);
    this.line = line;
    this.written = new YamlSource(CONFIG_FILE, this.#text).value() as Settings;
    const steps = (this.written.steps ?? DEFAULT_STEPS) as Record<string, Settings | null>;
    this.steps = new Map(line.map(({ name }) => [name, { ...steps[name] }]));
  }

  /** Throws an InputError for steps that lineage.yaml could not have. */
  loadArm({ whole, toMerge, newAgent }: ArmSteps): { config: Config; change: string | null } {
    // A step's default agent depends on which agents the other steps name, so each is written out.
    const pinned = new Map(
      [...whole].map(([name, settings]) => {
        const step = stepNamed(this.line, name);
        const agent = step ? (isAgentStep(step) ? step.agent : undefined) : newAgent;
        return [name, "agent" in settings ? settings : { agent, ...settings }];
      }),
    );
    const config = this.#load(pinned);
    if (isSameLine(config.line, this.line)) return { config, change: null };
    const needsAgents = !this.#gives(whole, config.line);
    const hasSteps = Boolean(this.written.steps);
    if (toMerge && hasSteps && !needsAgents && !hasAlias(this.#text))
      return { config, change: yamlOf(toMerge).replace("\n", " # merge this into your steps\n") };
    const change = yamlOf(needsAgents ? pinned : whole);
    return { config, change: hasSteps ? change.replace("\n", " # in place of all your steps\n") : change };
  }

  #load(steps: WrittenSteps): Config {
    return parseConfig(stringify({ ...this.written, steps }), this.#root);
  }

  #gives(steps: WrittenSteps, line: Line): boolean {
    try {
      return isSameLine(this.#load(steps).line, line);
    } catch (error) {
      if (error instanceof InputError) return false;
      throw error;
    }
  }
}

/** An edit to one step would change every other that is an alias of it. */
function hasAlias(text: string): boolean {
  let found = false;
  visit(parseDocument(text, { logLevel: "silent" }), {
    Alias() {
      found = true;
    },
  });
  return found;
}

/** An edge that only repeats its step's memory changes nothing. */
function isSameLine(one: Line, other: Line): boolean {
  const inEffect = (line: Line): unknown => {
    const edgeOf = (edge: Edge | null): unknown => {
      const step = edge && stepNamed(line, edge.to);
      const repeats = step && isAgentStep(step) && step.from === undefined && step.memory === edge.memory;
      return edge && [edge.to, edge.from, repeats ? undefined : edge.memory];
    };
    return line.map((step) => ({ ...step, next: edgeOf(step.next), onFail: edgeOf(step.onFail) }));
  };
  return isDeepStrictEqual(inEffect(one), inEffect(other));
}

function yamlOf(steps: WrittenSteps): string {
  const isEmpty = (settings: Settings): boolean =>
    Object.values(settings).every((each) => each === undefined);
  const tidy = new Map([...steps].map(([name, settings]) => [name, isEmpty(settings) ? null : settings]));
  return stringify({ steps: tidy }, { nullStr: "", aliasDuplicateObjects: false, lineWidth: 0 }).trimEnd();
}
