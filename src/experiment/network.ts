/** Finds the hosts that a closed network must leave open: the agents' models, and what `setup` downloads from. */
import { createHash } from "node:crypto";
import { dirname, join } from "node:path";
import { readReaches } from "../agents/reach.ts";
import { changesSetup } from "../core/gate/known-files.ts";
import { listed, oneLine } from "../core/text.ts";
import type { Config } from "../project/config/config.ts";
import type { Workspace } from "../project/workspace.ts";
import { withThrowawayCheckout } from "../repo/worktree/throwaway.ts";
import { readCache, writeCache } from "../system/cache-file.ts";
import { InputError } from "../system/input-error.ts";
import type { Sandbox } from "../system/sandbox/sandbox.ts";

interface SetupAt {
  commit: string;
  signal?: AbortSignal | undefined;
}

/** The variables with which package managers choose a registry. */
const REGISTRY_VARIABLE = /registry|index|mirror|proxy/i;

/**
 * The value for `sandbox.network`. The user's own list stands as it is. Throws an InputError when there is no
 * sandbox, when an agent's hosts cannot be known, or when `setup` fails on `commit`.
 */
export async function findNeededHosts(
  workspace: Workspace,
  configs: readonly Config[],
  at: SetupAt,
): Promise<string[]> {
  const { config, repository, notice } = workspace;
  const { sandbox } = config;
  if (!sandbox)
    throw new InputError({
      cause: "Only the sandbox can close the network.",
      fix: "Set `sandbox: true` in lineage.yaml.",
    });
  if (sandbox.network) return [...sandbox.network];
  const agents = await readReaches(configs, { root: repository.root, offline: true });
  const unknown = agents.filter(({ hosts }) => hosts === null).map(({ name }) => `"${name}"`);
  if (unknown.length > 0)
    throw new InputError({
      cause: `Lineage cannot tell which hosts the model of ${listed(unknown)} is at.`,
      fix: "List them, and your package registry, under `sandbox.network` in lineage.yaml.",
    });
  for (const { name } of agents.filter(({ type }) => type === "command"))
    notice(
      `The agent "${name}" is a command, so no host is left open for it. If it calls a model, list the hosts under \`sandbox.network\`.`,
    );
  const registries = await findSetupHosts(workspace, sandbox, at);
  return [...new Set([...agents.flatMap(({ hosts }) => hosts ?? []), ...registries])].toSorted();
}

/** The last answer is kept for as long as `setup`, the files that it depends on and the variables are the same. */
async function findSetupHosts(workspace: Workspace, sandbox: Sandbox, at: SetupAt): Promise<string[]> {
  const { config, repository } = workspace;
  if (config.setup === null) return [];
  const files = (await repository.git.list(["ls-tree", "-rz", at.commit])).filter((row) =>
    changesSetup([row.slice(row.indexOf("\t") + 1)], config.setup),
  );
  const variables = Object.entries(process.env).filter(([name]) => REGISTRY_VARIABLE.test(name));
  const key = createHash("sha256")
    .update(JSON.stringify([config.setup, files, variables]))
    .digest("hex");
  const file = join(repository.records, "setup-hosts.cache");
  const known = readCache<{ key: string; hosts: string[] }>(file);
  if (known?.key === key) return known.hosts;
  const hosts = await watchSetup(workspace, sandbox, at);
  writeCache(file, { key, hosts });
  return hosts;
}

async function watchSetup(
  workspace: Workspace,
  sandbox: Sandbox,
  { commit, signal = new AbortController().signal }: SetupAt,
): Promise<string[]> {
  const hosts = new Set<string>();
  workspace.notice("Running `setup` once with empty caches, to learn which hosts it downloads from.");
  await workspace.repository.loadSettings();
  const given = { ...workspace, base: "", baseCommit: commit, signal };
  const failure = await withThrowawayCheckout(given, 0, (clean, context, folder) => {
    const watched: Sandbox = {
      ...sandbox,
      // The caches are in `state`. With full ones, `setup` would ask for nothing.
      state: folder,
      hide: [...sandbox.hide, dirname(sandbox.state)],
      network: [],
      onHost: (host) => hosts.add(host),
    };
    context.config = { ...context.config, start: null, sandbox: watched };
    return clean.prepare(commit);
  });
  if (!failure) return [...hosts];
  throw new InputError({
    cause: `The hosts that \`setup\` needs could not be learned. At ${commit.slice(0, 7)}, behind the sandbox's proxy, ${failure.cause}: ${oneLine(failure.output.slice(-300), 300)}`,
    fix: "Mend that, or list your model's host and your package registry under `sandbox.network` in lineage.yaml.",
  });
}
