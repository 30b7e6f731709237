/** From `steps:` as it is written to the line, with every default filled in. */
import { resolve } from "node:path";
import { z } from "zod";
import {
  type AgentKind,
  DEFAULT_BUDGET,
  DEFAULT_REPAIRS,
  inherits,
  type Line,
  type Routing,
  type SessionSettings,
  type Step,
  type StepKind,
} from "../../core/line.ts";
import { lineFaults } from "../../core/line-faults.ts";
import { DEFAULT_MAX_AGE } from "../../core/memory/choose.ts";
import { suggest } from "../../core/nearest.ts";
import { definitionOf, isAgentKind, isBuild, lands, STEP_KINDS } from "../../core/steps/kinds.ts";
import { type Complaint, InputError, messageOf } from "../../system/input-error.ts";
import { readText } from "../../system/text-file.ts";
import { PROMPT_VARIABLES, templateComplaints } from "../prompts/templates.ts";
import { noSuchAgent } from "./agents.ts";
import { OWN_SETTINGS, type StepContext } from "./own-settings.ts";
import type { RawConfig } from "./schema.ts";
import type { SettingPath, YamlSource } from "./source.ts";
import { type RawStep, settingNamesOf } from "./step-schema.ts";

export const DEFAULT_STEPS: Record<string, RawStep> = {
  build: {},
  review: { on_fail: { to: "build" } },
  land: {},
};

/** All that reading the line needs. */
interface LineContext {
  config: RawConfig;
  source: YamlSource;
  root: string;
  agents: readonly string[];
  defaultAgent: string;
  /** Every fault that has been found so far. */
  complaints: Complaint[];
}

/** One step as it is being read. `raw` is what is written, at `path` in the file. */
type StepReading = LineContext & StepContext & { raw: RawStep; path: SettingPath };

/** Throws an InputError for a line that could not run, or might never end. */
export function readLine(given: Omit<LineContext, "complaints">): Line {
  const context: LineContext = { ...given, complaints: [] };
  const { config, source, complaints } = context;
  const raws = config.steps ?? DEFAULT_STEPS;
  const names = [...new Set([...source.keysAt(["steps"]), ...Object.keys(raws)])].filter(
    (name) => name in raws,
  );
  const [first, ...rest] = names.flatMap(
    (name, index) => readStep(context, name, raws[name] ?? {}, names[index + 1]) ?? [],
  );
  if (complaints.length > 0) throw new InputError(...complaints);
  if (!first)
    throw new InputError(
      source.complaint(["steps"], "`steps` lists no step.", "Remove `steps` to get build, review and land."),
    );

  const line: Line = [first, ...rest];
  const faults = lineFaults(line).map(({ path, cause, fix }) =>
    source.complaint(["steps", ...path], cause, fix),
  );
  if (faults.length > 0) throw new InputError(...faults);
  return line;
}

/** `below` names the next step in the file. Undefined for a step of no known kind. */
function readStep(
  context: LineContext,
  name: string,
  raw: RawStep,
  below: string | undefined,
): Step | undefined {
  const { source, complaints, agents } = context;
  const path = ["steps", name];
  const complain: StepContext["complain"] = (key, cause, fix) =>
    void complaints.push(source.complaint([...path, ...key], cause, fix));
  const checkAgent: StepContext["checkAgent"] = (agent, key) => {
    if (agent !== undefined && !agents.includes(agent)) complain(key, ...noSuchAgent(agent, agents));
  };
  const kind = kindOf(name, raw);
  if (!kind) {
    complain(
      [],
      `Step "${name}" is not named after a kind of step, and has no \`do\`.`,
      `Rename it, or add \`do\`. ${suggest(name, STEP_KINDS)}`,
    );
    return undefined;
  }
  const known = settingNamesOf(kind);
  for (const key of Object.keys(raw).filter((each) => !known.includes(each))) {
    complain(
      [key],
      `\`${key}\` means nothing for a step of kind ${kind}.`,
      `Remove it. Such a step takes: ${known.join(", ")}.`,
    );
  }
  const reading = { ...context, name, raw, path, complain, checkAgent };
  const routing: Routing = {
    name,
    next: lands(kind) ? null : (raw.next ?? (below === undefined ? null : { to: below })),
    onFail: raw.on_fail ?? null,
    maxVisits: raw.max_visits ?? (isAgentKind(kind) ? definitionOf(kind).defaults.maxVisits : null),
  };
  const session = isAgentKind(kind) ? readSessionSettings(reading, kind) : {};
  const own = Object.entries(OWN_SETTINGS).find(([owner]) => owner === kind)?.[1];
  // These are the parts of which `Step` is made, each chosen by `kind`.
  return { ...routing, ...session, kind, ...own?.read(raw, reading) } as Step;
}

function kindOf(name: string, raw: RawStep | null): StepKind | undefined {
  return raw?.do ?? STEP_KINDS.find((each) => each === name);
}

function readSessionSettings(reading: StepReading, kind: AgentKind): SessionSettings {
  const { name, raw, config, checkAgent } = reading;
  const { defaults } = definitionOf(kind);
  const memory = raw.memory ?? defaults.memory;
  checkAgent(raw.fallback?.agent, ["fallback"]);
  checkAgent(raw.agent, ["agent"]);
  checkAgent(raw.escalate?.agent, ["escalate", "agent"]);
  return {
    agent: raw.agent ?? (lands(kind) ? buildersAgent(config) : undefined) ?? reading.defaultAgent,
    fallback: raw.fallback ?? config.fallback,
    escalate: raw.escalate,
    model: raw.model,
    effort: raw.effort,
    memory,
    from: raw.from ?? (lands(kind) && inherits(memory) ? builderAbove(config, name) : undefined),
    maxAgeSeconds: raw.max_age ?? config.max_age ?? DEFAULT_MAX_AGE,
    prompt: readPrompt(reading),
    reads: raw.reads ?? defaults.reads,
    allow: raw.allow ?? [],
    mcp: readMcpServers(reading),
    budget: {
      seconds: raw.budget?.time ?? DEFAULT_BUDGET.seconds,
      idleSeconds: raw.budget?.idle ?? DEFAULT_BUDGET.idleSeconds,
      turns: raw.budget?.turns,
      usd: raw.budget?.usd,
      contextTokens: raw.budget?.context,
    },
    repairs: raw.repairs ?? DEFAULT_REPAIRS,
  };
}

function isBuilder([name, raw]: [string, RawStep | null]): boolean {
  const kind = kindOf(name, raw);
  return kind !== undefined && isBuild(kind);
}

/** A landing has no earlier session of its own, so the one to carry on is the builder's. */
function builderAbove({ steps = {} }: RawConfig, name: string): string | undefined {
  return Object.entries(steps).slice(0, Object.keys(steps).indexOf(name)).findLast(isBuilder)?.[0];
}

/** With no top-level `agent`, a conflict goes to the agent that builds, which is sure to be installed. */
function buildersAgent({ agent, steps = {} }: RawConfig): string | undefined {
  return agent ?? Object.entries(steps).find(isBuilder)?.[1]?.agent;
}

function readNamedFile({ root, complain }: StepReading, key: string, file: string): string | undefined {
  const content = readText(resolve(root, file), file);
  if (content === null)
    complain([key], `There is no file "${file}".`, "Paths start at the repository's root.");
  return content ?? undefined;
}

function readPrompt(reading: StepReading): string | undefined {
  const { raw, source, path, complaints } = reading;
  if (raw.prompt === undefined) return undefined;
  const file = /^\S+\.(liquid|md|txt)$|^\.{0,2}\/.*\.(liquid|md|txt)$/.test(raw.prompt)
    ? raw.prompt
    : undefined;
  const template = file ? readNamedFile(reading, "prompt", file) : raw.prompt;
  for (const { line, cause, fix } of templateComplaints(template ?? "", PROMPT_VARIABLES)) {
    complaints.push(
      file ? { file, line, cause, fix } : source.complaint([...path, "prompt"], cause, fix, line),
    );
  }
  return template;
}

function readMcpServers(reading: StepReading): Record<string, unknown> {
  const { mcp = {} } = reading.raw;
  if (typeof mcp !== "string") return mcp;
  const content = readNamedFile(reading, "mcp", mcp);
  try {
    return content === undefined
      ? {}
      : z.object({ mcpServers: z.record(z.string(), z.unknown()) }).parse(JSON.parse(content)).mcpServers;
  } catch (error) {
    const cause =
      error instanceof SyntaxError ? `is not valid JSON: ${messageOf(error)}` : 'has no "mcpServers"';
    reading.complain(
      ["mcp"],
      `${mcp} ${cause}.`,
      'It should read { "mcpServers": { "name": { "command": "…" } } }.',
    );
    return {};
  }
}
