/** The text of the lineage.yaml that `lineage init` writes. */

import { stringify } from "yaml";
import { PROFILES } from "../../agents/registry.ts";
import type { LogPlace } from "../../core/log/branch.ts";

export interface Answers {
  backlog: string | undefined;
  test: string;
  /** The lint and the type check, where they were found and are no part of `test`. */
  lint: string | undefined;
  setup: string | undefined;
  copy: string[];
  log: LogPlace;
  agent: string;
  /** Whether the sandbox starts on this machine. */
  sandbox: boolean;
  allow: string[];
}

/** A short lineage.yaml. What was not found is there as a comment, ready to switch on. */
export function configText(answers: Answers): string {
  const { backlog, test, lint, setup, copy, log, agent } = answers;
  const lintHint = lint
    ? `\n# To hold every task to your lint and type check too:\n# ${setting("test", withLint(test, lint), "")}`
    : "";
  return `# The tasks: a Markdown, JSON or YAML list. \`lineage tasks\` shows how it is read.
${setting("backlog", backlog, "TODO.md")}

# Lineage runs this itself, on every commit that it lands. With "none", no tests are run.
${setting("test", test, "")}${lintHint}

# A change needs a test that fails without it, and must keep the old tests, or its builder must say why.
${setting("proof", proofFor(test), "require")}

# If some tests fail already, this lets a run go on with them. Any other failure still counts.
# known_failures: true

# Tasks are built in a clone, and tested in a clean checkout. This prepares each, and must exit.
${setting("setup", setup, "./init.sh")}

# Ignored files that both of them need.
${setting("copy", copy, "[.env]")}

# This keeps the work log on the branch lineage/log, and out of the tasks' commits.
${setting("log", log === "branch" ? log : undefined, "branch")}

agent: ${agent}

${permissionsText(answers)}
`;
}

/** `require` is refused where there are no tests. */
export function proofFor(test: string): "require" | undefined {
  return test.toLowerCase() === "none" ? undefined : "require";
}

/** The lint goes first, so that arguments added to the line still reach the test runner. */
export function withLint(test: string, lint: string): string {
  if (test === "none") return lint;
  const intoFolder = /^cd .*? && /.exec(lint)?.[0] ?? "";
  const tests = /;|\|\|/.test(test) ? `(${test})` : test;
  return tests.startsWith(intoFolder)
    ? `${lint} && ${tests.slice(intoFolder.length)}`
    : `(${lint}) && ${tests}`;
}

/** The part that says what the agent may run. */
function permissionsText({ agent, sandbox, allow }: Answers): string {
  if (sandbox) {
    return `# The agent may run any command. It and your project's commands can write only its own clone,
# and cannot read your keys. The network is open.
sandbox: true`;
  }
  if (PROFILES.get(agent)?.hasOwnSandbox)
    return "# The agent may run any command, in a sandbox that keeps its writes to its clone.";
  const list = allow.length > 0 ? stringify({ allow }, { lineWidth: 0 }).trim() : '# allow: ["npm run lint"]';
  return `# The agent may edit, and run test, setup, read-only git and these, with any arguments.
# The list is no boundary: what it runs has your rights.
${list}`;
}

function setting(key: string, value: string | string[] | undefined, example: string): string {
  return value?.length
    ? `${key}: ${stringify(value, { lineWidth: 0, blockQuote: false, collectionStyle: "flow", flowCollectionPadding: false }).trim()}`
    : `# ${key}: ${example}`;
}
