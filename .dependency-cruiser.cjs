/** Each folder of src/, with the folders that it may import. */
const layers = {
  core: [],
  input: ["core"],
  process: ["core", "input"],
  backlog: ["core", "input", "process"],
  prompts: ["core", "input"],
  config: ["core", "input", "backlog", "process", "prompts", "agents", "repo"],
  agents: ["core", "input", "process"],
  repo: ["core", "input", "process", "backlog"],
  runner: ["core", "input", "process", "backlog", "prompts", "config", "agents", "repo"],
  handoff: ["core", "input", "process", "prompts", "config", "agents", "repo", "runner"],
  experiment: ["core", "input", "process", "config", "agents", "repo", "runner"],
  fleet: ["core", "input", "process", "config", "repo", "runner"],
  transcripts: ["core", "input", "process", "prompts", "config", "agents", "repo", "handoff"],
  drafting: ["core", "input", "backlog", "config", "repo", "handoff", "init"],
  install: ["core", "input", "process", "config"],
  hooks: ["core", "input", "repo", "handoff", "install"],
  web: [
    "core",
    "input",
    "process",
    "config",
    "agents",
    "repo",
    "runner",
    "handoff",
    "experiment",
    "transcripts",
  ],
  mcp: ["core", "input", "runner", "handoff"],
};

module.exports = {
  forbidden: [
    ...Object.entries(layers).map(([layer, below]) => ({
      name: `${layer}-imports-downwards`,
      severity: "error",
      from: { path: `^src/${layer}/` },
      to: { path: "^src/", pathNot: `^src/(${[layer, ...below].join("|")})/` },
    })),
    {
      name: "core-is-pure",
      severity: "error",
      from: { path: "^src/core/" },
      to: { pathNot: "^src/core/|^node_modules/(zod|picomatch|@types/picomatch|fastest-levenshtein)/" },
    },
    {
      name: "views-are-pure",
      severity: "error",
      from: { path: "^src/web/(views|page)/" },
      to: { pathNot: "^src/(core|web/views|web/page)/|preact" },
    },
    {
      name: "workflows-replay",
      severity: "error",
      from: { path: "^src/fleet/workflows/" },
      to: { pathNot: "^src/(core|fleet/workflows)/|@temporalio/workflow" },
    },
    {
      name: "no-cycles",
      severity: "error",
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } },
    },
  ],
  options: { doNotFollow: { path: "node_modules" }, tsPreCompilationDeps: true },
};
