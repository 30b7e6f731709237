/** Lists the ways, through an agent or a listed host, in which a sandboxed trial can still reach its answer. */
import { join } from "node:path";
import picomatch from "picomatch";
import { type NamedReach, readReaches } from "../agents/reach.ts";
import { PROFILES } from "../agents/registry.ts";
import { isAgentStep } from "../core/steps/kinds.ts";
import { listed } from "../core/text.ts";
import type { Config } from "../project/config/config.ts";
import type { Workspace } from "../project/workspace.ts";
import { MAC } from "../system/sandbox/known-paths.ts";
import { readText } from "../system/text-file.ts";
import { PUBLISHED_MANIFESTS, publishedName } from "./core/published.ts";

/** One sentence for each gap that applies. `network` is null when it is open. */
export async function listSealGaps(
  workspace: Workspace,
  configs: readonly Config[],
  network: readonly string[] | null,
): Promise<string[]> {
  const offline = network !== null;
  const agents = await readReaches(configs, { root: workspace.repository.root, offline });
  const servers = configs
    .flatMap(({ line }) => line.filter(isAgentStep))
    .flatMap(({ mcp }) => Object.keys(mcp));
  const models = agents.flatMap(({ hosts }) => hosts ?? []);
  return [
    ...agents.flatMap((agent) => gapsOf(agent, offline)),
    ...(servers.length > 0
      ? [`The steps' MCP servers (${listed([...new Set(servers)])}) may know of later work.`]
      : []),
    ...(await findRemoteGaps(workspace, network ?? [])),
    ...findRegistryGaps(workspace, network?.filter((host) => !models.includes(host)) ?? []),
  ];
}

function gapsOf({ name, type, mcpServers }: NamedReach, offline: boolean): string[] {
  if (type === "command") return [];
  if (type === "own") return [`The agent "${name}" runs inside your program, outside the sandbox.`];
  const profile = PROFILES.get(type);
  const title = profile?.title ?? `The agent "${name}"`;
  return [
    !profile && `${title} may keep all its sessions in one place, where a trial can read the others.`,
    profile && MAC && `On a Mac, ${title} can read the sessions of earlier trials.`,
    mcpServers.length > 0 &&
      `${title} loads your own MCP servers (${listed(mcpServers)}), which may know of later work.`,
    offline &&
      !profile?.webSwitchesOff &&
      `${title} may search the web through its model's host, and Lineage cannot switch that off.`,
  ].filter((gap) => typeof gap === "string");
}

async function findRemoteGaps({ repository }: Workspace, network: readonly string[]): Promise<string[]> {
  if (network.length === 0) return [];
  const isListed = picomatch(
    network.map((entry) => entry.replace(/:\d+$/, "")),
    { nocase: true },
  );
  const urls = (await repository.git.run(["remote", "-v"]))
    .split("\n")
    .map((row) => row.split(/\s+/)[1] ?? "");
  const hosts = new Set(
    urls.flatMap((url) => /^(?:[\w+]+:\/\/)?(?:[^/]*@)?([\w.-]+)[:/]/.exec(url)?.[1] ?? []),
  );
  // GitHub serves a repository's files from these hosts too.
  const others = ["api.github.com", "codeload.github.com", "raw.githubusercontent.com"];
  return [...hosts, ...(hosts.has("github.com") ? others : [])]
    .filter((host) => isListed(host))
    .map((host) => `${host} can be reached, and it serves this repository's remote, with the later commits.`);
}

function findRegistryGaps({ repository }: Workspace, hosts: readonly string[]): string[] {
  if (hosts.length === 0) return [];
  const [name] = PUBLISHED_MANIFESTS.flatMap(
    (file) => publishedName(file, readText(join(repository.root, file), file) ?? "") ?? [],
  );
  return name ? [`If ${name} is published, a later release of it can be fetched from ${listed(hosts)}.`] : [];
}
