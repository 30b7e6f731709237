import { stringify } from "yaml";

export interface Answers {
  backlog: string | undefined;
  test: string;
  setup: string | undefined;
  copy: string[];
  commitMessage: string | undefined;
  agent: string;
}

const SANDBOXED = "# The agent may run any command, in a sandbox that keeps its writes to the worktree.";
const PERMITTED = `# The agent may edit, and run test, setup and read-only git. Allow more like this:
# allow: ["npm run lint"]`;

/** A short lineage.yaml. What was not found is there as a comment, ready to switch on. */
export function configText({ backlog, test, setup, copy, commitMessage, agent }: Answers): string {
  const setting = (key: string, value: string | string[] | undefined, example: string): string =>
    value?.length
      ? `${key}: ${stringify(value, { lineWidth: 0, blockQuote: false, collectionStyle: "flow", flowCollectionPadding: false }).trim()}`
      : `# ${key}: ${example}`;
  const message = commitMessage
    ? `# Each task is one commit, in the form that your hooks ask for.\n${setting("commit_message", commitMessage, "")}\n\n`
    : "";
  return `# The tasks: a Markdown, JSON or YAML list. \`lineage tasks\` shows how it is read.
${setting("backlog", backlog, "TODO.md")}

# Lineage runs this itself, on every commit that it lands. "none" skips the proof.
${setting("test", test, "")}

# Tasks are built in a worktree. This prepares it, and must exit.
${setting("setup", setup, "./init.sh")}

# Ignored files that the worktree needs.
${setting("copy", copy, "[.env]")}

${message}${agent === "codex" ? SANDBOXED : PERMITTED}
agent: ${agent}
`;
}
