/**
 * A sealed repository: one commit with its past, and nothing that leads back to the user's repository. Each part
 * of an experiment on past tasks gets a new one, and what was committed in it is kept as a pack.
 */
import { cpSync, existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Git } from "../repo/git/git.ts";
import { cloneSettings, type GitSetting, settingsText, settingValue } from "../repo/git/settings.ts";
import { Repository } from "../repo/repository.ts";
import { listFolder } from "../system/paths.ts";
import { replaceFile } from "../system/text-file.ts";

/** How many commits of its past an agent can read. A partial clone would have to download them, so it gives fewer. */
const DEPTH = 200;
export const LEAST_DEPTH = 20;

/** These name remotes and their branches, or need files that only today's checkout has. */
const LEFT_OUT =
  /^(?:remote\.|branch\.|hook\.|extensions\.partialclone$|core\.(?:hookspath|sparsecheckout(?:cone)?)$)/;

/** Makes it at `path`, which exists only once it is whole. It has no branch, tag, remote, reflog or hook. */
export async function createSealedRepository(user: Repository, path: string, commit: string): Promise<void> {
  const unfinished = `${path}.new`;
  mkdirSync(unfinished, { recursive: true, mode: 0o700 });
  const git = new Git(unfinished);
  const format = settingValue(user.settings, "extensions.objectformat") ?? "sha1";
  await git.run(["init", "-q", "--template=", `--object-format=${format}`]);
  const own = user.settings.filter(([key]) => !LEFT_OUT.test(key));
  const settings: GitSetting[] = [...cloneSettings(own, user, false), ["core.logallrefupdates", "false"]];
  // Files in LFS are read from the user's store. No clone is given this setting.
  const lfs = join(user.gitFolder, "lfs");
  if (listFolder(join(lfs, "objects")).length > 0) settings.push(["lfs.storage", lfs]);
  writeFileSync(join(unfinished, ".git/config"), settingsText(settings));
  for (const name of ["git-crypt", "crypt", "info/exclude", "info/attributes"])
    if (existsSync(join(user.gitFolder, name)))
      cpSync(join(user.gitFolder, name), join(unfinished, ".git", name), { recursive: true });

  const isPartial = user.settings.some(([key]) => /^remote\..+\.promisor$/.test(key));
  const flags = ["-q", "--keep", "--no-tags", "--no-write-fetch-head", "--update-shallow"];
  await new Git(unfinished, { overrides: ["protocol.version=2", "protocol.file.allow=always"] }).run(
    ["fetch", ...flags, `--depth=${isPartial ? LEAST_DEPTH + 1 : DEPTH}`, user.gitFolder, commit],
    { env: { GIT_NO_LAZY_FETCH: "0" } },
  );
  await git.run(["checkout", "-q", "--detach", "--no-recurse-submodules", commit, "--"]);
  renameSync(unfinished, path);
}

export async function openSealedRepository(user: Repository, path: string): Promise<Repository> {
  const repository = await Repository.open(path);
  repository.original = user;
  await repository.loadSettings();
  return repository;
}

/** Saves all that was added to a sealed repository. It began as one pack, so that is its loose objects. */
export async function savePack({ git, gitFolder }: Repository, file: string): Promise<void> {
  const objects = join(gitFolder, "objects");
  const ids = listFolder(objects)
    .flatMap((start) => listFolder(join(objects, start)).map((rest) => start + rest))
    .filter((id) => /^[0-9a-f]+$/.test(id));
  const input = ids.map((id) => `${id}\n`).join("");
  replaceFile(file, await git.runForBytes(["pack-objects", "-q", "--stdout"], { input }), { mode: 0o600 });
}

/** Adds a saved pack's objects to a repository, if there is such a file. */
export async function loadPack({ git }: Repository, file: string): Promise<void> {
  if (existsSync(file)) await git.run(["unpack-objects", "-q"], { input: readFileSync(file) });
}
