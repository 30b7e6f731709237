/** The source that the configuration names. */
import { issueSource } from "../backlog/github-issues.ts";
import type { BacklogSource } from "../backlog/source.ts";
import { fileSource } from "../backlog/source-file.ts";
import type { Repository } from "../repo/repository.ts";
import type { GitHub } from "../system/github/gh.ts";
import { InputError } from "../system/input-error.ts";
import type { Config } from "./config/config.ts";

export function backlogSourceOf(
  { root }: Repository,
  config: Config,
  github: GitHub,
  notice: (text: string) => void,
): BacklogSource | null {
  const { backlog, issues, ownBacklog } = config;
  if (ownBacklog) return ownBacklog;
  if (issues) return issueSource(github, issues);
  if (backlog === null) return null;
  const fix = "Create it, or correct the path. It starts at the repository's root.";
  const missing = (): InputError =>
    new InputError(config.complaint(["backlog"], `There is no file ${backlog}.`, fix));
  return fileSource(root, backlog, missing, notice);
}
