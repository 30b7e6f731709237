/**
 * Turns `--vary step.setting=a,b`, `--vary step=on,off` or a ready question into one configuration for each arm.
 * Each is validated by the loader of lineage.yaml.
 */
import { parse } from "yaml";
import { PROFILES } from "../agents/registry.ts";
import { type Line, type Step, stepNamed } from "../core/line.ts";
import { suggest } from "../core/nearest.ts";
import { isAgentStep, isBuild, lands, roleOf } from "../core/steps/kinds.ts";
import { oneLine } from "../core/text.ts";
import type { Config } from "../project/config/config.ts";
import { InputError } from "../system/input-error.ts";
import { type ArmSteps, ConfigFile } from "./config-file.ts";
import type { Arm, ExperimentPlan } from "./core/plan.ts";
import { questionOf, type Subject, UNSET } from "./core/questions.ts";
import { startsFromSession } from "./core/split.ts";
import {
  ADDABLE,
  aroundFirstBuild,
  edgePast,
  type Settings,
  stepsToRemove,
  withoutSteps,
  withStep,
} from "./core/toggle.ts";

export interface VariedArm extends Arm {
  config: Config;
}

export interface Variation
  extends Pick<ExperimentPlan, "vary" | "question" | "sentBack" | "bypass" | "bypassesJudge" | "stacked"> {
  step: Step;
  arms: [VariedArm, ...VariedArm[]];
  /** The configuration as the user wrote it, with no defaults. */
  written: Settings;
}

/** What stands before the "=": a setting, or whole steps. */
interface Varied extends Pick<Variation, "step" | "sentBack" | "bypass" | "stacked"> {
  stepsOf: (value: string) => ArmSteps;
}

type Refuse = (cause: string, fix?: string) => never;

const MAX_ARMS = 4;
const EXAMPLE =
  "Write it as step.setting=one,other or step=on,off. For example: --vary land.memory=fresh,resume";
const NO_SETTING = "This names no setting and values.";

/** The key that a setting's short form stands for: `on_fail: build` is `on_fail: { to: build }`. */
const SHORT_FORMS: Settings = { next: "to", on_fail: "to", fallback: "agent" };

/** Throws an InputError for a question that does not fit the line, or for what lineage.yaml itself would refuse. */
export function loadVariation(
  { vary = "", ask }: { vary?: string; ask?: string },
  root: string,
  config: Config,
): Variation {
  if (ask === undefined) return loadArms(vary, "--vary ", root, config);
  const flag = `--ask ${oneLine(ask, 100)}`;
  const asked = questionOf(ask, subjectOf(config));
  if ("cause" in asked) throw new InputError({ cause: `${flag}: ${asked.cause}`, fix: asked.fix });
  return { ...loadArms(asked.vary, `${flag}, as --vary `, root, config), question: asked.question };
}

/** An agent that Lineage has no profile of says whether it can resume only once it runs. */
function subjectOf({ line, agents }: Config): Subject {
  const entries = Object.entries(agents).map(([name, agent]) => {
    const resumes = "sessions" in agent ? agent.sessions : PROFILES.get(agent.type)?.abilities.resume;
    return [name, { type: agent.type, resumes: resumes ?? true }];
  });
  return { line, agents: Object.fromEntries(entries) };
}

/** `flag` begins each complaint. */
function loadArms(vary: string, flag: string, root: string, config: Config): Variation {
  const refuse: Refuse = (cause, fix = EXAMPLE) => {
    throw new InputError({ cause: `${flag}${oneLine(vary, 100)}: ${cause}`, fix });
  };
  const [, path = "", list = ""] = /^([^=]+)=(.*)$/s.exec(vary) ?? refuse(NO_SETTING);
  const values = splitValues(list);
  const file = new ConfigFile(root, config.line);
  const { stepsOf, ...varied } =
    settingAt(path, file, refuse) ??
    (values.every((value) => value === "on" || value === "off")
      ? wholeSteps(path, file, refuse)
      : refuseUnknown(path, config.line, refuse));
  if (values.length < 2 || values.length > MAX_ARMS || values.includes(""))
    refuse(`It needs from 2 to ${MAX_ARMS} values, with commas between them.`);

  const split = { ...varied, step: varied.step.name };
  const armOf = (value: string, index: number): VariedArm => {
    const same = values.slice(0, index + 1).filter((each) => each === value).length;
    const name = value === UNSET ? "unset" : value;
    try {
      const arm = file.loadArm(stepsOf(value));
      const label = same > 1 ? `${name} (${same})` : name;
      return { label, inherits: startsFromSession(arm.config.line, split), ...arm };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const prefix = `${flag}${path}=${oneLine(value, 60)}: `;
      throw new InputError(...error.complaints.map(({ cause, fix }) => ({ cause: prefix + cause, fix })));
    }
  };
  const bypassesJudge = varied.bypass !== undefined && roleOf(varied.step.kind) === "judge";
  return {
    vary,
    ...varied,
    bypassesJudge,
    arms: values.map(armOf) as Variation["arms"],
    written: file.written,
  };
}

function refuseUnknown(path: string, line: Line, refuse: Refuse): never {
  const [named = "", key] = path.split(".");
  if (!key && stepNamed(line, named)) return refuse("A whole step takes the values `on` and `off`.");
  if (!named || !key) return refuse(NO_SETTING);
  const names = line.map(({ name }) => name);
  return refuse(`There is no step "${named}".`, suggest(named, names));
}

/** Undefined when the path is no step's name followed by a setting. */
function settingAt(path: string, { line, steps }: ConfigFile, refuse: Refuse): Varied | undefined {
  const [step] = line
    .filter(({ name }) => path.startsWith(`${name}.`))
    .toSorted((a, b) => b.name.length - a.name.length);
  if (!step) return undefined;
  const keys = path.slice(step.name.length + 1).split(".");
  const [key = ""] = keys;
  if (key === "via")
    refuse("Every trial lands on a scratch branch, so `via` changes nothing.", "Vary another setting.");
  const stacked = lands(step.kind) && key !== "retest";
  return {
    step,
    stacked,
    sentBack: key === "on_fail" && !stacked,
    stepsOf(text) {
      const value = valueOf(text);
      const settings = withSetting(steps.get(step.name), keys, value) as Settings;
      // Merging takes nothing away, and a map may have fewer keys than the one that it replaces.
      const replacesMap = typeof value === "object" && !Array.isArray(value) && steps.get(step.name)?.[key];
      const only = new Map([[step.name, { [key]: settings[key] }]]);
      return {
        whole: new Map(steps).set(step.name, settings),
        toMerge: value === undefined || replacesMap ? undefined : only,
      };
    },
  };
}

/** The path is a step's name, several with "+" between them, or a kind of step that the line lacks. */
function wholeSteps(path: string, file: ConfigFile, refuse: Refuse): Varied {
  const { line, steps } = file;
  const builders = aroundFirstBuild(line)[1].filter(({ kind }) => isBuild(kind));
  const [builder, ...later] = builders;
  if (!builder || !isAgentStep(builder))
    return refuse("The line has no step that builds.", "Add `build:` to `steps`.");
  const [asItIs, unstacked] = [{ whole: steps }, { sentBack: false, stacked: false }];

  const kind = ADDABLE.find((each) => each === path && !stepNamed(line, path));
  if (kind) {
    const on = { whole: withStep(steps, line, kind, [builder, ...later]), newAgent: builder.agent };
    const step = stepNamed(file.loadArm(on).config.line, kind);
    if (!step) throw new Error(`The step "${kind}" was not added`);
    return { ...unstacked, step, bypass: step.next?.to, stepsOf: (value) => (value === "on" ? on : asItIs) };
  }

  const known = [...new Set([...line.map(({ name }) => name), ...ADDABLE])];
  const named = (stepNamed(line, path) ? [path] : path.split("+")).map(
    (name) =>
      stepNamed(line, name) ??
      refuse(
        `There is no step "${name}".`,
        known.includes(name)
          ? `A step that the line lacks is added alone: --vary ${name}=off,on`
          : suggest(name, known),
      ),
  );
  const gone = stepsToRemove(line, named);
  const needed = gone.find((step) => lands(step.kind) || step === builder);
  if (needed)
    refuse(
      `No task can land without "${needed.name}".`,
      `Vary one of its settings, such as ${needed.name}.model.`,
    );
  const step = aroundFirstBuild(line)
    .flat()
    .find((each) => gone.includes(each));
  if (!step)
    return refuse(`Only a task that has failed comes to "${path}".`, "Vary the `on_fail` that leads there.");
  const off = { whole: withoutSteps(steps, line, gone) };
  const bypass = edgePast(gone, step.next)?.to;
  return { ...unstacked, step, bypass, stepsOf: (value) => (value === "on" ? asItIs : off) };
}

/** Splits at commas, except inside brackets or quotes. */
function splitValues(list: string): string[] {
  const values = [""];
  let depth = 0;
  for (const [token] of list.matchAll(/(?<=^|[,[{:])\s*(?:"(?:\\.|[^"\\])*"|'[^']*')|./gs)) {
    depth += Number(token === "[" || token === "{") - Number(token === "]" || token === "}");
    values.push(token === "," && depth <= 0 ? "" : `${values.pop()}${token}`);
  }
  return values.map((value) => value.trim());
}

/** Lists, maps and quoted text are YAML. The loader reads numbers and switches from plain text itself. */
function valueOf(text: string): unknown {
  if (text === UNSET) return undefined;
  if (!/^(\[|\{(?![{%])|["'])/.test(text)) return text;
  try {
    return parse(text, { logLevel: "error" });
  } catch {
    throw new InputError({ cause: "This is not valid YAML.", fix: "Close its brackets and quotes." });
  }
}

function withSetting(holder: unknown, [key, ...rest]: readonly string[], value: unknown): unknown {
  if (key === undefined) return value;
  if (Array.isArray(holder) && key in holder)
    return holder.with(Number(key), withSetting(holder[Number(key)], rest, value));
  const settings = (typeof holder === "object" ? { ...holder } : {}) as Settings;
  const [inner, short] = [settings[key], SHORT_FORMS[key]];
  const whole = typeof inner === "string" && typeof short === "string" ? { [short]: inner } : inner;
  return { ...settings, [key]: withSetting(whole, rest, value) };
}
