/** Loads lineage.yaml. A run does so once, so that an agent cannot change its own gate. */

import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import type { AgentSettings } from "../../agents/registry.ts";
import type { IssueBacklog } from "../../backlog/issues.ts";
import type { BacklogSource } from "../../backlog/source.ts";
import { readOwnChoice } from "../../backlog/state-file.ts";
import { PART_NAMES } from "../../core/commit/message.ts";
import { tooNew } from "../../core/formats.ts";
import { filesRunBy } from "../../core/gate/scripts.ts";
import { type Line, viasOn } from "../../core/line.ts";
import { LINEAGE_FOLDER } from "../../core/log/entry.ts";
import { type FeedbackSettings, USUAL_FEEDBACK } from "../../core/proposal/feedback.ts";
import { type Price, usualPrice } from "../../core/usage.ts";
import { HOST_NAMES, type HostName } from "../../hosts/host.ts";
import type { ProjectConfig } from "../../repo/context.ts";
import { worktreesFolder } from "../../repo/worktree/folder.ts";
import { type Complaint, InputError } from "../../system/input-error.ts";
import { isFolder, resolveLinks } from "../../system/paths.ts";
import { childEnvironment } from "../../system/process/environment.ts";
import { cacheFolderIn } from "../../system/sandbox/caches.ts";
import { readText } from "../../system/text-file.ts";
import { loadTemplates, type Templates, templateComplaints } from "../prompts/templates.ts";
import { agentsOf, noSuchAgent } from "./agents.ts";
import type { EmbeddedSettings } from "./embedded.ts";
import { resolveSandbox, sandboxComplaints } from "./sandbox.ts";
import { CONFIG_FILE, configSchema, type RawConfig } from "./schema.ts";
import { checkShape } from "./shape.ts";
import { ObjectSource, type SettingPath, YamlSource } from "./source.ts";
import { readLine } from "./steps.ts";
import { findCommonGitFolder, resolveWrap } from "./wrap.ts";

export interface Config extends ProjectConfig {
  /** Set when the backlog is a host's issues. `backlog` is then null. */
  issues: IssueBacklog | null;
  /** Set when a command lists the tasks. `backlog` is then null. */
  backlogCommand: string | null;
  /** Null when the remote's address decides. */
  host: HostName | null;
  /** Null when checks and reviews are not followed. Undefined when it is not set, which `run --watch` takes for on. */
  feedback: FeedbackSettings | null | undefined;
  /** Set when a program gives the backlog. `backlog` is then null. */
  ownBacklog: BacklogSource | null;
  /** Whether any task lands `via: branch` or `pr`. */
  proposes: boolean;
  /** The `remote` setting, whether or not proposals go there. */
  remoteName: string;
  allow: string[];
  notify: string | null;
  base: string | null;
  /** Null when commits follow the repository's convention. */
  commitMessage: string | null;
  prices: Record<string, Price>;
  agents: Record<string, AgentSettings>;
  line: Line;
  templates: Templates;
  /** Whether the file has this setting. */
  defines(path: SettingPath): boolean;
  /** A complaint that points at a setting's line. */
  complaint(path: SettingPath, cause: string, fix: string): Complaint;
}

const MAX_CONFIG_BYTES = 1_000_000;
const DEFAULT_TIMEOUT = 1800;

/** Throws an InputError when the file is missing or wrong. */
export function loadConfig(root: string, embedded: EmbeddedSettings = {}): Config {
  return embedded.config
    ? configFrom(new ObjectSource("config", embedded.config), root, embedded)
    : parseConfig(readConfigText(root), root, embedded);
}

/** Throws an InputError when the file is missing. */
export function readConfigText(root: string): string {
  const text = readText(join(root, CONFIG_FILE), CONFIG_FILE, MAX_CONFIG_BYTES);
  if (text !== null) return text;
  const fix = existsSync(join(root, "lineage.yml"))
    ? `Rename lineage.yml to ${CONFIG_FILE}.`
    : "Run `lineage init` to write one.";
  throw new InputError({ cause: `There is no ${CONFIG_FILE} in ${root}.`, fix });
}

export function parseConfig(text: string, root: string, embedded: EmbeddedSettings = {}): Config {
  return configFrom(new YamlSource(CONFIG_FILE, text), root, embedded);
}

/** The repository's files that a command starts. A backlog's command runs outside the sandbox, so no agent may edit them. */
function ownScriptsOf(command: string): string[] {
  return filesRunBy(command, {}, {}).direct.filter((path) => !/^(?:[/~$]|\.\.\/)/.test(path));
}

function configFrom(source: YamlSource, root: string, embedded: EmbeddedSettings): Config {
  const written = checkShape(configSchema, source, settingsIn(source));
  const raw = embedded.backlog ? { ...written, backlog: undefined } : written;
  const wrap = raw.wrap ? resolveWrap(raw.wrap, root) : null;
  const gitFolder = resolveLinks(findCommonGitFolder(root));
  const state = resolveLinks(worktreesFolder({ root, gitFolder }));
  const sandbox = resolveSandbox(raw.sandbox, { root, gitFolder, state });
  const agents = agentsOf(raw, { wrap, sandboxed: sandbox, caches: cacheFolderIn(state) }, embedded.agents);
  const [backlog, notes] = [
    typeof raw.backlog === "string" ? resolveFromRoot(root, raw.backlog) : null,
    resolveFromRoot(root, raw.notes),
  ];
  const complaints = crossChecks(raw, source, Object.keys(agents), { root, backlog, notes });
  if (sandbox) complaints.push(...sandboxComplaints(sandbox, source));
  if (complaints.length > 0) throw new InputError(...complaints);
  const line = readLine({
    config: raw,
    source,
    root,
    agents: Object.keys(agents),
    defaultAgent: defaultAgentOf(raw, embedded),
  });
  const vias = viasOn(line);
  if (raw.push && vias.every((via) => via === "merge")) {
    const fix = "Set `via: branch` or `via: pr`, or remove `push`.";
    throw new InputError(
      source.complaint(["push"], "Lineage pushes tasks' branches, and never the base.", fix),
    );
  }
  const backlogIsFolder = backlog !== null && isFolder(join(root, backlog));
  const tracker = typeof raw.backlog === "object" ? raw.backlog : {};
  const [issues = null] = HOST_NAMES.flatMap((host) => {
    const filter = tracker[host];
    return filter ? { host, labels: filter.label ?? [], assignee: filter.assignee } : [];
  });
  if (issues && raw.host && raw.host !== issues.host)
    throw new InputError(
      source.complaint(
        ["host"],
        `The backlog is on ${issues.host}, and so must the code be.`,
        "Remove `host`.",
      ),
    );
  return {
    backlog,
    backlogIsFolder,
    readAs: raw.read_as ?? (backlog === null ? undefined : readOwnChoice(join(root, backlog))),
    issues,
    backlogCommand: tracker.command ?? null,
    host: issues?.host ?? raw.host ?? null,
    feedback: raw.feedback === true ? USUAL_FEEDBACK : raw.feedback === false ? null : raw.feedback,
    ownBacklog: embedded.backlog ?? null,
    notes,
    log: raw.log,
    harnessFiles: [
      ...(backlog === null || isOutside(backlog) ? [] : [backlogIsFolder ? `${backlog}/` : backlog]),
      notes,
      CONFIG_FILE,
      `${LINEAGE_FOLDER}/`,
    ],
    test: raw.test.toLowerCase() === "none" ? null : raw.test,
    proof: raw.proof,
    results: raw.results,
    knownFailures: raw.known_failures,
    setup: raw.setup ?? null,
    start: raw.start ?? null,
    ready: raw.ready ?? null,
    copy: raw.copy,
    timeoutSeconds: raw.timeout ?? DEFAULT_TIMEOUT,
    wrap,
    sandbox,
    notify: raw.notify ?? null,
    allow: raw.allow,
    base: raw.base ?? null,
    commitMessage: raw.commit_message ?? null,
    checks: raw.checks,
    protect: [...raw.protect, ...ownScriptsOf(tracker.command ?? "")],
    exempt: raw.exempt,
    prices: Object.fromEntries(
      Object.entries(raw.prices).map(([model, price]) => [model, { ...usualPrice(price.input), ...price }]),
    ),
    agents,
    line,
    proposes: vias.some((via) => via !== "merge"),
    remote: vias.includes("pr") || (raw.push && vias.includes("branch")) ? raw.remote : null,
    remoteName: raw.remote,
    templates: loadTemplates(root),
    defines: (path) => source.keysAt(path.slice(0, -1)).includes(String(path.at(-1))),
    complaint: (path, cause, fix) => source.complaint(path, cause, fix),
  };
}

/** Refuses a newer format by name, and reads a key with nothing after it as not set. */
function settingsIn(source: YamlSource): unknown {
  const value = source.value() ?? {};
  if (typeof value !== "object" || Array.isArray(value)) return value;
  const refusal = "version" in value && tooNew("configuration", value.version);
  if (refusal) throw new InputError(source.complaint(["version"], refusal.cause, refusal.fix));
  return Object.fromEntries(Object.entries(value).filter(([, setting]) => setting !== null));
}

function crossChecks(
  raw: RawConfig,
  source: YamlSource,
  agents: string[],
  files: Pick<Config, "backlog" | "notes"> & { root: string },
): Complaint[] {
  const complaints = templateComplaints(raw.commit_message ?? "", ["task", ...PART_NAMES]).map(
    ({ line, cause, fix }) => source.complaint(["commit_message"], cause, fix, line),
  );
  const complain = (...complaint: Parameters<YamlSource["complaint"]>): void =>
    void complaints.push(source.complaint(...complaint));
  for (const [key, name] of Object.entries({ agent: raw.agent, fallback: raw.fallback?.agent })) {
    if (name !== undefined && !agents.includes(name)) complain([key], ...noSuchAgent(name, agents));
  }
  const taken =
    [files.backlog, CONFIG_FILE].includes(files.notes) || /^\.(git|lineage\/log)(\/|$)/.test(files.notes);
  if (
    taken ||
    isOutside(files.notes) ||
    statSync(join(files.root, files.notes), { throwIfNoEntry: false })?.isDirectory()
  ) {
    complain(
      ["notes"],
      `The summary cannot go in ${raw.notes}.`,
      "Set `notes` to a Markdown file of its own, inside the repository.",
    );
  }
  if (files.backlog === "")
    complain(
      ["backlog"],
      "The backlog cannot be the whole repository.",
      "Name a file, or a folder that holds only tasks.",
    );
  if (raw.sandbox && raw.wrap)
    complain(["sandbox"], "`sandbox` and `wrap` are two ways to do one thing.", "Keep one of them.");
  if (raw.ready !== undefined && raw.start === undefined)
    complain(
      ["ready"],
      "`ready` waits for an app, and there is no `start`.",
      "Add `start`, or remove `ready`.",
    );
  for (const key of ["copy", "results"] as const) {
    for (const [index, pattern] of raw[key].entries())
      if (isOutside(pattern))
        complain(
          [key, index],
          `"${pattern}" is outside the repository.`,
          "Give a path from the repository's root.",
        );
  }
  if (raw.proof === "require" && raw.test.toLowerCase() === "none")
    complain(
      ["proof"],
      "`proof: require` needs tests, and `test` is none.",
      "Set `test`, or remove `proof`.",
    );
  return complaints;
}

/** One agent that is defined and never named can only be meant for every step. */
function defaultAgentOf({ agent, agents, fallback, steps }: RawConfig, embedded: EmbeddedSettings): string {
  const [only, ...others] = Object.keys({ ...agents, ...embedded.agents });
  const named =
    fallback?.agent === only ||
    Object.values(steps ?? {}).some((step) =>
      [step?.agent, step?.fallback?.agent, step?.escalate?.agent].includes(only),
    );
  return agent ?? (only !== undefined && others.length === 0 && !named ? only : "claude");
}

/** A link is followed, since git tracks the edit at the file that it points to. */
function resolveFromRoot(root: string, path: string): string {
  const full = resolve(root, path.replaceAll("\\", "/"));
  const inside = relative(root, existsSync(full) ? realpathSync(full) : full).replaceAll(sep, "/");
  return findTrackedName(root, inside);
}

function isOutside(path: string): boolean {
  return /^(\.\.(\/|$)|\/|[A-Za-z]:)/.test(path);
}

/**
 * A path from `root`, as git spells it. On a volume that ignores case, `progress.md` opens a tracked
 * `PROGRESS.md`, but a commit that names it so would miss that file.
 */
function findTrackedName(root: string, path: string): string {
  if (!ignoresCase(root)) return path;
  const { stdout } = spawnSync("git", ["ls-files", "-z", "--", `:(icase,literal)${path}`], {
    cwd: root,
    env: childEnvironment(),
    encoding: "utf8",
  });
  const names = (stdout ?? "").split("\0").filter((name) => name.toLowerCase() === path.toLowerCase());
  return names.includes(path) ? path : (names[0] ?? path);
}

/** Git tries the volume when it makes a repository, and records the answer. Reading that starts no program. */
function ignoresCase(root: string): boolean {
  if (!existsSync(join(root, ".git"))) return false;
  const settings = join(findCommonGitFolder(root), "config");
  return existsSync(settings) && /^\s*ignorecase\s*=\s*true/im.test(readFileSync(settings, "utf8"));
}
