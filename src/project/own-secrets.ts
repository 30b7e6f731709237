/** Learning the secrets in the user's own files, so that whatever quotes one is masked. */
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { glob } from "tinyglobby";
import { errorCode } from "../system/input-error.ts";
import type { Workspace } from "./workspace.ts";

const MAX_BYTES = 100_000;
const ENV_FILE = /(?:^|\/)\.env(?!.*(?:example|sample|template))[^/]*$/;

export async function learnSecrets({ repository, config, secrets }: Workspace): Promise<void> {
  const { root, git } = repository;
  // This lists ignored files too, and does not enter a folder such as node_modules.
  const untracked = await git.list(["ls-files", "-z", "--others", "--directory"]);
  const options = { cwd: root, dot: true, ignore: ["**/node_modules/**", ".git/**"] };
  const copied = config.copy.length > 0 ? await glob(config.copy, options) : [];
  const paths = new Set([
    ...[...readdirSync(root), ...untracked].filter((path) => ENV_FILE.test(path)),
    ...config.copy,
    ...copied,
  ]);
  for (const path of [...paths].map((each) => join(root, each))) {
    try {
      const stat = statSync(path);
      if (stat.isFile() && stat.size < MAX_BYTES) secrets.learn(path);
    } catch (error) {
      // A pattern is no file, and a file that cannot be read was not quoted.
      if (errorCode(error) === undefined) throw error;
    }
  }
  if (paths.size > 0) await secrets.forgetCommitted(git);
}
