/** What the starting command and every worker must have in common: a remote, a version, a base and a configuration. */
import { createHash, randomUUID } from "node:crypto";
import { viasOn } from "../core/line.ts";
import { type Config, loadConfig, readConfigText } from "../project/config/config.ts";
import { Remote } from "../repo/git/remote.ts";
import type { Repository } from "../repo/repository.ts";
import type { Run } from "../runner/context.ts";
import { InputError } from "../system/input-error.ts";
import { readVersion } from "../system/package-file.ts";
import type { RunMemo } from "./core/protocol.ts";

/** This clone's side of that. `fleet` is the fleet's name, and the id of its run's workflow. */
export interface Membership extends Pick<RunMemo, "version" | "base" | "config"> {
  remote: Remote;
  fleet: string;
}

/** The fleet is named after this ref's commit, so clones agree on the name exactly when they share a remote. */
const NAME_REF = "refs/lineage/fleet";

/** Finds the remote that carries the fleet's work and log, and fetches it. Throws an InputError if it is missing. */
export async function fetchFleetRemote({ repository, config, base, log }: Run): Promise<Remote> {
  if (config.ownBacklog) requireNoBacklog(loadConfig(repository.root));
  const { remote: upstream } = await new Remote(repository, config.remoteName).findUpstream(base);
  // With a fork, proposals go to a remote other than the base's, and their leases must be on the same one.
  const merges = viasOn(config.line).includes("merge");
  const remote = new Remote(repository, merges ? upstream : (config.remote ?? upstream));
  log.branch.joinFleet(remote.name);
  await remote.fetch(base);
  return remote;
}

/** Workers read only lineage.yaml, so they would tick its backlog when they land a program's own tasks. */
function requireNoBacklog(written: Config): void {
  if (written.backlog === null && !written.issues && !written.backlogCommand) return;
  const cause = "A fleet's workers would take this for the backlog, and the program has given its own.";
  throw new InputError(written.complaint(["backlog"], cause, "Take `backlog` out of lineage.yaml."));
}

/** Reads the fleet's name from the remote. The first clone to ask pushes one. */
export async function joinFleet({ repository, config, base }: Run, remote: Remote): Promise<Membership> {
  const version = readVersion();
  // Git may have checked the files out with other line ends.
  const settings = JSON.stringify([readConfigText(repository.root), config.line, config.templates]);
  const digest = createHash("sha256").update(settings.replaceAll("\\r\\n", "\\n")).digest("hex");
  return { remote, fleet: await ensureFleetName(repository, remote), version, base, config: digest };
}

async function ensureFleetName(repository: Repository, remote: Remote): Promise<string> {
  let [id] = await remote.readTips([NAME_REF]);
  if (!id) {
    const to = await createTokenCommit(repository, "This names a Lineage fleet");
    const failure = await remote
      .updateRefs([{ ref: NAME_REF, from: null, to }], { hooks: false })
      .catch((error: unknown) => error);
    // Another clone may have been first.
    [id] = await remote.readTips([NAME_REF]);
    if (!id) throw failure;
  }
  return `lineage-${id.slice(0, 12)}`;
}

/** Creates a unique commit with no files and no parent. */
export async function createTokenCommit({ git }: Repository, subject: string): Promise<string> {
  const tree = await git.run(["mktree"]);
  return git.run(["commit-tree", "--no-gpg-sign", tree], { input: `${subject}\n\n${randomUUID()}\n` });
}

/** Why this clone cannot take part in the run, if it cannot. */
export function mismatchError(own: Membership, run: RunMemo): InputError | undefined {
  const refuse = (cause: string, fix: string): InputError => new InputError({ cause, fix });
  if (own.version !== run.version)
    return refuse(
      `This is Lineage ${own.version}, and the run was started with ${run.version}.`,
      `Install session-lineage@${run.version} here, or end the run and start it with one version everywhere.`,
    );
  if (own.base !== run.base)
    return refuse(
      `The run lands on ${run.base}, and this clone's base is ${own.base}.`,
      `Check out ${run.base} here, and start this again.`,
    );
  if (own.config === run.config) return undefined;
  return refuse(
    "This clone's lineage.yaml or its prompts differ from those that the run was started with.",
    "Push the change, pull it on every worker, and start them again.",
  );
}
