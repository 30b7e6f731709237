/** From `steps:` as it is written to the line, with every default filled in. */
import { resolve } from "node:path";
import { z } from "zod";
import {
  type AgentKind,
  type AgentStep,
  type Approach,
  DEFAULT_BUDGET,
  DEFAULT_REPAIRS,
  inherits,
  KIND_DEFAULTS,
  type Line,
  STEP_KINDS,
  type Step,
} from "../../core/line.ts";
import { lineFaults } from "../../core/line-faults.ts";
import { DEFAULT_MAX_AGE } from "../../core/memory/choose.ts";
import { suggest } from "../../core/nearest.ts";
import { caseless, safeName } from "../../core/task.ts";
import { type Complaint, InputError, messageOf } from "../../system/input-error.ts";
import { readText } from "../../system/text-file.ts";
import { PROMPT_VARIABLES, templateComplaints } from "../prompts/templates.ts";
import { noSuchAgent } from "./agents.ts";
import type { RawConfig } from "./schema.ts";
import type { Path, YamlSource } from "./source.ts";
import { type RawStep, STEP_KEYS } from "./step-schema.ts";

export const DEFAULT_STEPS: Record<string, RawStep> = {
  build: {},
  review: { on_fail: { to: "build" } },
  land: {},
};
const MAX_APPROACHES = 8;

interface Reading {
  config: RawConfig;
  source: YamlSource;
  root: string;
  agents: readonly string[];
  defaultAgent: string;
  complaints: Complaint[];
}

/** One step as it is being read. */
interface StepReading extends Reading {
  raw: RawStep;
  path: Path;
  complain: (key: Path, cause: string, fix: string) => void;
}

/** Throws an InputError for a line that could not run, or might never end. */
export function lineOf(given: Omit<Reading, "complaints">): Line {
  const reading: Reading = { ...given, complaints: [] };
  const { config, source, complaints } = reading;
  const raws = config.steps ?? DEFAULT_STEPS;
  const names = [...new Set([...source.keysAt(["steps"]), ...Object.keys(raws)])].filter(
    (name) => name in raws,
  );
  const [first, ...rest] = names.flatMap(
    (name, index) => stepOf(reading, name, raws[name] ?? {}, names[index + 1]) ?? [],
  );
  if (complaints.length > 0) throw new InputError(...complaints);
  if (!first)
    throw new InputError(
      source.complaint(["steps"], "The line has no step.", "Remove `steps` to get build, review and land."),
    );

  const line: Line = [first, ...rest];
  const faults = lineFaults(line).map(({ path, cause, fix }) =>
    source.complaint(["steps", ...path], cause, fix),
  );
  if (faults.length > 0) throw new InputError(...faults);
  return line;
}

function stepOf(reading: Reading, name: string, raw: RawStep, below: string | undefined): Step | undefined {
  const path = ["steps", name];
  const complain: StepReading["complain"] = (key, cause, fix) =>
    void reading.complaints.push(reading.source.complaint([...path, ...key], cause, fix));
  const kind = raw.do ?? STEP_KINDS.find((each) => each === name);
  if (!kind) {
    complain(
      [],
      `Step "${name}" is not named after a kind of step, and has no \`do\`.`,
      `Rename it, or add \`do\`. ${suggest(name, STEP_KINDS)}`,
    );
    return undefined;
  }
  for (const key of Object.keys(raw).filter((each) => !STEP_KEYS[kind].includes(each))) {
    complain(
      [key],
      `\`${key}\` means nothing for a step of kind ${kind}.`,
      `Remove it. Such a step takes: ${STEP_KEYS[kind].join(", ")}.`,
    );
  }
  const node = {
    name,
    next: kind === "land" ? null : (raw.next ?? (below === undefined ? null : { to: below })),
    onFail: raw.on_fail ?? null,
    maxVisits: raw.max_visits ?? null,
  };
  if (kind === "approve") return { ...node, kind };
  if (kind !== "check") return agentStepOf({ ...reading, raw, path, complain }, kind, node);
  if (raw.run === undefined) complain([], `Check "${name}" has no command.`, "Add `run: <command>`.");
  const named = Object.entries(reading.config.checks).find(([check]) => check === raw.run);
  return { ...node, kind, run: named?.[1] ?? raw.run ?? "" };
}

function agentStepOf(
  reading: StepReading,
  kind: AgentKind,
  node: Pick<Step, "name" | "next" | "onFail" | "maxVisits">,
): AgentStep {
  const { raw, config } = reading;
  const defaults = KIND_DEFAULTS[kind];
  const memory = raw.memory ?? defaults.memory;
  knownAgent(reading, raw.fallback?.agent, ["fallback"]);
  const step = {
    ...node,
    maxVisits: node.maxVisits ?? defaults.maxVisits,
    agent:
      knownAgent(reading, raw.agent, ["agent"]) ??
      (kind === "land" ? buildersAgent(config) : undefined) ??
      reading.defaultAgent,
    fallback: raw.fallback ?? config.fallback,
    model: raw.model,
    effort: raw.effort,
    memory,
    from: raw.from ?? (kind === "land" && inherits(memory) ? builderAbove(config, node.name) : undefined),
    maxAgeSeconds: raw.max_age ?? config.max_age ?? DEFAULT_MAX_AGE,
    prompt: promptOf(reading),
    reads: raw.reads ?? defaults.reads,
    allow: raw.allow ?? [],
    mcp: serversOf(reading),
    budget: {
      seconds: raw.budget?.time ?? DEFAULT_BUDGET.seconds,
      idleSeconds: raw.budget?.idle ?? DEFAULT_BUDGET.idleSeconds,
      turns: raw.budget?.turns,
      usd: raw.budget?.usd,
      contextTokens: raw.budget?.context,
    },
    repairs: raw.repairs ?? DEFAULT_REPAIRS,
  };
  if (kind === "land")
    return {
      ...step,
      kind,
      via: raw.via ?? config.via ?? "merge",
      retest: raw.retest ?? config.retest ?? true,
    };
  if (kind === "race")
    return {
      ...step,
      kind,
      approaches: approachesOf(reading),
      score: raw.score,
      prefer: raw.prefer ?? "highest",
    };
  return { ...step, kind };
}

function isBuilder([name, step]: [string, RawStep | null]): boolean {
  return ["build", "race"].includes(step?.do ?? name);
}

/** A landing has no earlier session of its own, so the one to carry on is the builder's. */
function builderAbove({ steps = {} }: RawConfig, name: string): string | undefined {
  return Object.entries(steps).slice(0, Object.keys(steps).indexOf(name)).findLast(isBuilder)?.[0];
}

/** With no top-level `agent`, a conflict goes to the agent that builds, which is sure to be installed. */
function buildersAgent({ agent, steps = {} }: RawConfig): string | undefined {
  return agent ?? Object.entries(steps).find(isBuilder)?.[1]?.agent;
}

function knownAgent(
  { agents, complain }: StepReading,
  name: string | undefined,
  key: Path,
): string | undefined {
  if (name !== undefined && !agents.includes(name)) complain(key, ...noSuchAgent(name, agents));
  return name;
}

function approachesOf(reading: StepReading): Approach[] {
  const given = reading.raw.approaches ?? [];
  const approaches = Object.entries(given).map(
    ([key, each]: [string, Omit<Approach, "name"> & { name?: string }]) => ({
      ...each,
      name: each.name ?? (Array.isArray(given) ? String(Number(key) + 1) : key),
      agent: knownAgent(reading, each.agent, ["approaches", key, "agent"]),
    }),
  );
  if (approaches.length < 2 || approaches.length > MAX_APPROACHES) {
    reading.complain(
      ["approaches"],
      `A race needs from 2 to ${MAX_APPROACHES} approaches, and this has ${approaches.length}.`,
      "List them under `approaches`, a sentence each.",
    );
  } else if (new Set(approaches.map(({ name }) => caseless(safeName(name)))).size < approaches.length) {
    reading.complain(["approaches"], "Two approaches have the same name.", "Rename one.");
  }
  return approaches;
}

function readNamedFile({ root, complain }: StepReading, key: string, file: string): string | undefined {
  const content = readText(resolve(root, file), file);
  if (content === null)
    complain([key], `There is no file "${file}".`, "Paths start at the repository's root.");
  return content ?? undefined;
}

function promptOf(reading: StepReading): string | undefined {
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

function serversOf(reading: StepReading): Record<string, unknown> {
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
