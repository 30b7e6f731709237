/** Codex's command line. A resumed or forked session inherits no setting, so every turn passes them all. */
import { join } from "node:path";
import { prepareBuildCaches, prepareCaches } from "../../system/sandbox/caches.ts";
import type { TurnRequest } from "../agent.ts";
import type { McpServers } from "../mcp.ts";
import type { CodexSettings } from "./settings.ts";
import type { UserConfig } from "./user-config.ts";

type Toml = string | number | boolean | Toml[] | { [key: string]: Toml };

const SEALED = {
  project_doc_max_bytes: 0,
  "skills.include_instructions": false,
  "features.memories": false,
  "features.hooks": false,
};

/** Its web search runs at the model's host, and so do the apps that a ChatGPT account connects, such as GitHub. */
const OFFLINE = { web_search: "disabled", "features.apps": false, "features.plugins": false };

/** Codex's own sandbox cannot write the user's package caches. It is given Lineage's. */
function cachesFor({ access }: TurnRequest, settings: CodexSettings): string | undefined {
  const isOwn =
    access === "edit" && settings.sandbox === "workspace-write" && !settings.sandboxed && !settings.wrap;
  return isOwn ? settings.caches : undefined;
}

export function environmentFor(request: TurnRequest, settings: CodexSettings): NodeJS.ProcessEnv {
  const caches = cachesFor(request, settings);
  // With no network, only the user's own caches hold any packages, so only the build caches are replaced.
  return {
    ...(caches && (settings.network ? prepareCaches : prepareBuildCaches)(caches)),
    ...settings.env,
    ...request.env,
  };
}

export function argumentsFor(
  request: TurnRequest,
  settings: CodexSettings,
  { schemaFile, servers, user }: { schemaFile: string; servers: McpServers; user: UserConfig },
): string[] {
  const { access, start, source, model, effort, isolated, offline } = request;
  const caches = cachesFor(request, settings);
  const overrides: Record<string, Toml> = {
    approval_policy: "never",
    // What sub-agents spend is in neither the session's totals nor its session file.
    "agents.enabled": false,
    // Otherwise it waits for an unreachable server until the time budget is spent.
    "features.unbounded_connection_retries": false,
    ...(effort !== undefined && { model_reasoning_effort: effort }),
    ...(access === "edit" && { "sandbox_workspace_write.network_access": settings.network }),
    ...withoutKeys(user),
    ...(access === "sealed" && SEALED),
    ...(isolated && { "features.memories": false }),
    ...(offline && OFFLINE),
    ...Object.fromEntries(
      Object.keys(access === "sealed" || offline ? user.mcp_servers : {})
        .filter((name) => !(name in servers))
        .map((name) => [`mcp_servers.${name}.enabled`, false]),
    ),
    ...Object.fromEntries(
      Object.entries(servers).map(([name, server]) => [`mcp_servers.${name}`, serverTable(server)]),
    ),
  };
  return [
    "exec",
    "--json",
    // A probe or a draft works in a copy of the files, which is no repository.
    "--skip-git-repo-check",
    // A command that the user's rules allow runs outside the sandbox.
    ...(access === "edit" ? [] : ["--ignore-rules"]),
    // Without it, a resumed session works in the directory that it was saved with.
    `--cd=${request.directory}`,
    // Its own sandbox cannot start inside Lineage's.
    `--sandbox=${settings.sandboxed ? "danger-full-access" : access === "edit" ? settings.sandbox : "read-only"}`,
    // Its own sandbox keeps `.git` read-only unless told. This `.git` belongs to the agent's clone alone.
    ...(access === "edit" ? [`--add-dir=${join(request.directory, ".git")}`] : []),
    ...(caches ? [`--add-dir=${caches}`] : []),
    ...(model === undefined ? [] : [`--model=${model}`]),
    `--output-schema=${schemaFile}`,
    ...Object.entries(overrides).flatMap(([key, value]) => ["-c", `${key}=${toml(value)}`]),
    // These come last: Codex refuses `--sandbox` after them.
    ...(start.how !== "new" && source?.agentSession ? [start.how, source.agentSession] : []),
    "-",
  ];
}

/**
 * Hides from commands the variables that hold a provider's key. This setting has two forms, and using one
 * discards the other, so follow the user's. Codex merges `filters` with the user's, but replaces `exclude`.
 */
function withoutKeys({
  model_providers,
  shell_environment_policy: policy,
}: UserConfig): Record<string, Toml> {
  const keys = ["CODEX_API_KEY", ...Object.values(model_providers).flatMap(({ env_key }) => env_key ?? [])];
  return policy.filters
    ? { "shell_environment_policy.filters": Object.fromEntries(keys.map((key) => [key, "exclude"])) }
    : { "shell_environment_policy.exclude": [...policy.exclude, ...keys] };
}

function serverTable(server: McpServers[string]): Toml {
  return {
    ...("url" in server ? { url: server.url, http_headers: server.headers } : server),
    required: true,
    // Nobody is there to approve a call, so it would be refused.
    default_tools_approval_mode: "approve",
  };
}

/** One inline value, which TOML libraries do not write. Scalars are spelt as in JSON. */
function toml(value: Toml): string {
  if (Array.isArray(value)) return `[${value.map(toml).join()}]`;
  if (typeof value !== "object") return JSON.stringify(value);
  const fields = Object.entries(value).map(([key, field]) => `${JSON.stringify(key)}=${toml(field)}`);
  return `{${fields.join()}}`;
}
