/** The commands with which a checkout is tested, for the commands that need no lineage.yaml. */
import type { Config } from "../project/config/config.ts";
import type { Workspace } from "../project/workspace.ts";
import { detect, findEnvFiles } from "../setup/init/detect.ts";
import { InputError } from "../system/input-error.ts";

/** These outrank lineage.yaml, and what is detected without one. `setup` may be "none". */
export interface TestFlags {
  test?: string;
  setup?: string;
  results?: string[];
  knownFailures?: boolean;
}

/** Throws an InputError when there is no test command. `command` is the one that the user typed. */
export async function findSettings(
  { repository, config, configured }: Workspace & { configured: boolean },
  request: TestFlags,
  command: string,
): Promise<Config> {
  const detected = configured ? undefined : detect(repository.root);
  const test = request.test ?? detected?.test ?? config.test;
  if (!test)
    throw new InputError({
      cause: configured ? "lineage.yaml has `test: none`." : "No test command was found.",
      fix: `Give one, as in \`lineage ${command} --test "make test"\`.`,
    });
  if (request.results?.some((glob) => glob.trim() === ""))
    throw new InputError({
      cause: "--results is empty.",
      fix: 'Give a file or a glob, as in --results "reports/*.xml".',
    });
  const setup = request.setup ?? detected?.setup ?? config.setup;
  return {
    ...config,
    test,
    setup: setup === "none" || setup === "" ? null : setup,
    copy: configured ? config.copy : await findEnvFiles(repository),
    results: request.results ?? config.results,
    knownFailures: request.knownFailures ?? config.knownFailures,
    proof: "report",
  };
}
