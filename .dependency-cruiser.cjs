const base = ["core", "system"];
const project = [...base, "agents", "hosts", "backlog", "repo", "project"];

/** Each folder of src/, with the folders that it may import. `frontends` may import them all. */
const layers = {
  core: [],
  system: ["core"],
  agents: base,
  hosts: base,
  backlog: [...base, "hosts"],
  repo: [...base, "backlog"],
  project,
  runner: project,
  handoff: [...project, "runner"],
  history: [...project, "handoff"],
  experiment: [...project, "runner", "history"],
  fleet: [...project, "runner"],
  cost: [...project, "handoff"],
  setup: [...project, "runner", "handoff"],
  "take-over": [...project, "runner", "cost"],
  verify: [...project, "setup"],
};

const PURE_PACKAGES = "^node_modules/(zod|picomatch|@types/picomatch|fastest-levenshtein|micromark[^/]*)/";

module.exports = {
  forbidden: [
    ...Object.entries(layers).map(([layer, below]) => ({
      name: `${layer}-imports-downwards`,
      severity: "error",
      from: { path: `^src/${layer}/` },
      to: { path: "^src/", pathNot: `^src/(${[layer, ...below].join("|")})/` },
    })),
    {
      // `src/core/`, and each feature's own `core/`.
      name: "core-is-pure",
      severity: "error",
      from: { path: "^src/(core|[^/]+/core)/" },
      to: { pathNot: `^src/(core|$1)/|${PURE_PACKAGES}` },
    },
    {
      name: "views-are-pure",
      severity: "error",
      from: { path: "^src/frontends/web/(views|page)/" },
      to: { pathNot: "^src/(core|[^/]+/core|frontends/web/(views|page))/|preact" },
    },
    {
      name: "workflows-replay",
      severity: "error",
      from: { path: "^src/fleet/workflows/" },
      to: { pathNot: "^src/(core|fleet/(core|workflows))/|@temporalio/workflow" },
    },
    {
      name: "public-types-stand-alone",
      severity: "error",
      from: { path: "^src/frontends/library/types/" },
      to: {
        pathNot:
          "^src/(frontends/library/types/|(core/line|core/usage|core/proof/proof|core/memory/choose|cost/core/audit/result)\\.ts$)",
      },
    },
    { name: "no-cycles", severity: "error", from: {}, to: { circular: true } },
  ],
  options: { doNotFollow: { path: "node_modules" }, tsPreCompilationDeps: true },
};
