/**
 * Turns `--vary step.setting=a,b` into one configuration for each arm. Each is validated by the loader of
 * lineage.yaml.
 */
import { parse, stringify } from "yaml";
import type { Step } from "../core/line.ts";
import { suggest } from "../core/nearest.ts";
import { isAgentStep, lands } from "../core/steps/kinds.ts";
import { oneLine } from "../core/text.ts";
import { type Config, parseConfig, readConfigText } from "../project/config/config.ts";
import { CONFIG_FILE } from "../project/config/schema.ts";
import { YamlSource } from "../project/config/source.ts";
import { DEFAULT_STEPS } from "../project/config/steps.ts";
import { InputError } from "../system/input-error.ts";
import type { Arm, ExperimentPlan } from "./core/plan.ts";
import { startsFromSession } from "./core/split.ts";

export interface VariedArm extends Arm {
  config: Config;
}

export interface Variation
  extends Pick<ExperimentPlan, "vary" | "question" | "sentBack" | "bypass" | "stacked"> {
  step: Step;
  arms: [VariedArm, ...VariedArm[]];
  /** The configuration as the user wrote it, with no defaults. */
  written: Settings;
}

type Settings = Record<string, unknown>;

const MAX_ARMS = 4;
const EXAMPLE = "Write it as step.setting=one,other. For example: --vary land.memory=fresh,resume";

/** The key that a setting's short form stands for: `on_fail: build` is `on_fail: { to: build }`. */
const SHORT_FORMS: Settings = { next: "to", on_fail: "to", fallback: "agent" };

/** Throws an InputError for a setting or a value that lineage.yaml itself would refuse. */
export function loadVariation(
  { vary = "" }: { vary?: string; ask?: string },
  root: string,
  config: Config,
): Variation {
  const refuse = (cause: string, fix = EXAMPLE): never => {
    throw new InputError({ cause: `--vary ${oneLine(vary, 100)}: ${cause}`, fix });
  };
  const [, path = "", list = ""] =
    /^([^=]+\.[^=]+)=(.*)$/s.exec(vary) ?? refuse("This names no setting and values.");
  const names = config.line.map(({ name }) => name);
  const [named = ""] = path.split(".");
  const step =
    config.line
      .filter(({ name }) => path.startsWith(`${name}.`))
      .toSorted((a, b) => b.name.length - a.name.length)[0] ??
    refuse(`There is no step "${named}".`, suggest(named, names));
  const keys = path.slice(step.name.length + 1).split(".");
  if (keys[0] === "via")
    refuse("Every trial lands on a scratch branch, so `via` changes nothing.", "Vary another setting.");
  const values = splitValues(list);
  if (values.length < 2 || values.length > MAX_ARMS || values.includes(""))
    refuse(`It needs from 2 to ${MAX_ARMS} values, with commas between them.`);

  const written = new YamlSource(CONFIG_FILE, readConfigText(root)).value() as Settings;
  const steps = (written.steps ?? DEFAULT_STEPS) as Settings;
  const stacked = lands(step.kind) && keys[0] !== "retest";
  const split = { step: step.name, sentBack: keys[0] === "on_fail" && !stacked };
  const armOf = (value: string, index: number): VariedArm => {
    const own = (each: Step): [string, unknown] => {
      // A step's default agent depends on which agents the other steps name, so it is written out.
      const settings = isAgentStep(each)
        ? withSetting(steps[each.name], ["agent"], each.agent)
        : steps[each.name];
      return [each.name, each === step ? withSetting(settings, keys, valueOf(value)) : settings];
    };
    const same = values.slice(0, index + 1).filter((each) => each === value).length;
    try {
      // A Map, since an object would move a step whose name is a number to the front.
      const text = stringify({ ...written, steps: new Map(config.line.map(own)) });
      const varied = parseConfig(text, root);
      return {
        label: same > 1 ? `${value} (${same})` : value,
        inherits: startsFromSession(varied.line, split),
        config: varied,
      };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const prefix = `--vary ${path}=${oneLine(value, 60)}: `;
      throw new InputError(...error.complaints.map(({ cause, fix }) => ({ cause: prefix + cause, fix })));
    }
  };
  return {
    vary,
    step,
    sentBack: split.sentBack,
    stacked,
    arms: values.map(armOf) as Variation["arms"],
    written,
  };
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
