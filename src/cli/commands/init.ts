import { existsSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { readBacklog } from "../../backlog/backlog.ts";
import { CONFIG_FILE } from "../../config/schema.ts";
import { count } from "../../core/text.ts";
import { type Answers, configText } from "../../init/config-text.ts";
import { detect } from "../../init/detect.ts";
import { InputError } from "../../input/input-error.ts";
import { readBytes, replaceFile } from "../../input/text-file.ts";
import { isIgnored } from "../../repo/landing/landing.ts";
import { Repository } from "../../repo/repository.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { isInteractive, paint, print, warn } from "../terminal.ts";

interface Flags {
  test?: string;
  backlog?: string;
  yes?: boolean;
  force?: boolean;
}

export async function init(flags: Flags): Promise<ExitCode> {
  const repository = await Repository.open(process.cwd());
  const { root } = repository;
  if (existsSync(join(root, CONFIG_FILE)) && !flags.force) {
    throw new InputError({
      file: CONFIG_FILE,
      cause: "It exists already, and was left as it is.",
      fix: "Edit it, or replace it with `lineage init --force`.",
    });
  }
  const found = detect(root);
  const copy: string[] = [];
  for (const name of [".env", ".env.local", ".env.test"]) {
    if (existsSync(join(root, name)) && (await isIgnored({ repository }, name))) copy.push(name);
  }
  const backlog =
    flags.backlog === undefined
      ? found.backlog
      : relative(root, resolve(flags.backlog)).replaceAll("\\", "/");
  const [agent = "claude", ...others] = found.agents;
  const proposed = { agent, backlog, test: flags.test || found.test || "none", setup: found.setup, copy };
  const answers = isInteractive() && !flags.yes ? await ask(proposed, flags) : proposed;
  if (!answers) return EXIT.interrupted;

  const tasks = describeBacklog(root, answers.backlog, answers.backlog === found.backlog);
  replaceFile(join(root, CONFIG_FILE), configText(answers));
  const rows = {
    backlog: tasks,
    test: answers.test,
    setup: answers.setup,
    copy: copy.join(", "),
    agent: others.length > 0 ? `${agent} (also found: ${others.join(", ")})` : agent,
  };
  print(
    `Wrote ${CONFIG_FILE}:\n${Object.entries(rows)
      .flatMap(([key, value]) => (value ? [`  ${key.padEnd(8)} ${value}`] : []))
      .join("\n")}`,
  );
  if (answers.test === "none" && !flags.test)
    warn("There is no test command, so nothing will prove a task done. Set `test` as soon as you have one.");
  if (found.agents.length === 0)
    warn(
      "Claude Code is not on PATH, nor is Codex, OpenCode or Gemini CLI. Install one, as with `npm install -g @anthropic-ai/claude-code`, or define another agent.",
    );
  if (answers.setup?.includes("init.sh"))
    warn("`setup` must exit. If init.sh ends by starting a server, move that part to `start`.");
  const next = answers.backlog
    ? "lineage run --dry-run"
    : 'lineage run "your first task", or lineage draft "a larger goal"';
  print(`\nNext: ${paint("bold", next)}`);
  return EXIT.ok;
}

/** A fault in a file that was only found, and not asked for, is no reason to write no configuration. */
function describeBacklog(root: string, backlog: string | undefined, wasFound: boolean): string {
  if (backlog === undefined) return "none found";
  const bytes = readBytes(join(root, backlog), backlog);
  if (!bytes)
    throw new InputError({
      cause: `There is no file ${backlog}.`,
      fix: "Create it first, or leave the backlog out.",
    });
  try {
    const { tasks, format } = readBacklog(bytes, backlog);
    return `${backlog} (${count(tasks.length, "task")}, ${tasks.filter(({ done }) => !done).length} open), read as: ${format}`;
  } catch (error) {
    if (!(wasFound && error instanceof InputError)) throw error;
    warn(`Mend the backlog before you run it.\n${error.message}`);
    return backlog;
  }
}

/** Null when the person cancels. */
async function ask(proposed: Answers, flags: Flags): Promise<Answers | null> {
  const { text } = await import("@clack/prompts");
  const test =
    flags.test ??
    (await text({
      message: 'Which command runs the tests? ("none" if there is none)',
      initialValue: proposed.test,
    }));
  if (typeof test === "symbol") return null;
  const backlog = flags.backlog
    ? proposed.backlog
    : await text({ message: "Which file lists the tasks? (empty for none)", initialValue: proposed.backlog });
  if (typeof backlog === "symbol") return null;
  const setup = await text({
    message: "Which command prepares a new checkout? (empty for none)",
    initialValue: proposed.setup,
  });
  if (typeof setup === "symbol") return null;
  return {
    ...proposed,
    test: test.trim() || "none",
    backlog: backlog?.trim() || undefined,
    setup: setup.trim() || undefined,
  };
}
