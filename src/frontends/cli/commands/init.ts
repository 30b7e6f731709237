/** `lineage init`: writes lineage.yaml from what it detects in the repository. */

import { existsSync } from "node:fs";
import { isAbsolute, join, relative, resolve } from "node:path";
import { OTHER_AGENTS } from "../../../agents/program.ts";
import { PROFILES } from "../../../agents/registry.ts";
import { listingOf } from "../../../backlog/backlog.ts";
import { isManagedByBeads } from "../../../backlog/beads-folder.ts";
import { describeReadings } from "../../../backlog/readings.ts";
import { readLocalBacklog } from "../../../backlog/source-file.ts";
import { readOwnChoice } from "../../../backlog/state-file.ts";
import { LOG_BRANCH, type LogPlace } from "../../../core/log/branch.ts";
import { suggest } from "../../../core/nearest.ts";
import { count, listed } from "../../../core/text.ts";
import { CONFIG_FILE } from "../../../project/config/schema.ts";
import { LogBranch } from "../../../repo/log/log-branch.ts";
import { Repository } from "../../../repo/repository.ts";
import { worktreesFolder } from "../../../repo/worktree/folder.ts";
import { ATTRIBUTES_FILE, addMark, findMissingMark } from "../../../setup/generated-mark.ts";
import { buildAllowList } from "../../../setup/init/allow-list.ts";
import { type Answers, configText, proofFor, withLint } from "../../../setup/init/config-text.ts";
import { type DetectedProject, detect, findEnvFiles } from "../../../setup/init/detect.ts";
import { InputError } from "../../../system/input-error.ts";
import { relativeToRoot } from "../../../system/paths.ts";
import { findDefaultSandboxFault } from "../../../system/sandbox/probe.ts";
import { replaceFile } from "../../../system/text-file.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { isInteractive, paint, print, printJson, warn, wrapped } from "../terminal.ts";
import { suggestNextStep } from "../views/next-step.ts";

interface Flags {
  test?: string;
  lint?: boolean;
  backlog?: string;
  setup?: string;
  agent?: string;
  log?: LogPlace;
  yes?: boolean;
  force?: boolean;
  json?: boolean;
}

export async function init(flags: Flags): Promise<ExitCode> {
  const repository = await Repository.open(process.cwd());
  const { root } = repository;
  const shown = relative(".", join(root, CONFIG_FILE));
  if (existsSync(shown) && !flags.force) {
    throw new InputError({
      file: shown,
      cause: "It exists already, and was left as it is.",
      fix: "Edit it, or replace it with `lineage init --force`.",
    });
  }
  if (flags.agent !== undefined && !PROFILES.has(flags.agent))
    throw new InputError({
      cause: `There is no built-in agent "${flags.agent}".`,
      fix: suggest(flags.agent, [...PROFILES.keys()]),
    });
  const found = detect(root, relativeToRoot(root, "."));
  const agent = flags.agent ?? found.agents[0] ?? "claude";
  const noSandbox = await findDefaultSandboxFault(repository, worktreesFolder(repository));
  const hasLogBranch = (await new LogBranch(repository, "origin", null).listCopies()).length > 0;
  const proposed: Answers = {
    backlog: flags.backlog === undefined ? found.backlog : relativeToRoot(root, flags.backlog),
    test: flags.test || found.test || "none",
    lint: found.lint,
    setup: flags.setup === "none" ? undefined : (flags.setup ?? found.setup),
    copy: await findEnvFiles(repository),
    log: flags.log ?? (hasLogBranch ? "branch" : "base"),
    agent,
    sandbox: noSandbox === undefined,
    allow: noSandbox === undefined ? [] : buildAllowList(root, agent, found.tools),
  };
  const asks = isInteractive() && !flags.yes && !flags.json;
  const answers = asks ? await ask(root, proposed, flags) : withLintChoice(proposed, flags.lint ?? false);
  if (!answers) return EXIT.interrupted;

  const tasks = describeBacklog(root, answers.backlog, answers.backlog === found.backlog);
  replaceFile(join(root, CONFIG_FILE), configText(answers));
  const mark = answers.log === "base" ? await findMissingMark(repository) : null;
  const isMarked = mark !== null && addMark(repository, mark);
  const { backlog = null, test, lint = null, setup = null, copy, allow } = answers;
  if (flags.json)
    printJson({
      file: CONFIG_FILE,
      backlog,
      test,
      proof: proofFor(test) ?? null,
      setup,
      copy,
      // No template is written, since commits follow the repository's convention without one.
      commit_message: null,
      log: answers.log,
      agent,
      sandbox: answers.sandbox,
      allow,
      lint,
      attributes: isMarked ? ATTRIBUTES_FILE : null,
    });
  else {
    print(writtenText(shown, answers, tasks, found.agents));
    if (isMarked)
      print(
        wrapped(
          `Added a line to ${ATTRIBUTES_FILE}, so that pull requests collapse the files of Lineage's work log. Commit both files${(await isUntracked(repository, answers.backlog)) ? `, and ${answers.backlog} too` : ""}.`,
          "",
        ),
      );
  }
  if (mark && !isMarked)
    note(
      `${ATTRIBUTES_FILE} cannot be written. For pull requests to collapse the files of Lineage's work log, it needs:\n${mark}`,
    );
  for (const caution of cautionsOn(answers, found, flags)) note(caution);
  if (noSandbox)
    note(
      `${noSandbox.replace(/\n +/g, "\n")}\nUntil then, agents run with your rights. Once it starts, set \`sandbox: true\`.`,
    );
  if (flags.json) return EXIT.ok;
  const draft = `Next: ${paint("bold", 'lineage draft "a goal"')}, or for one task, ${paint("bold", 'lineage run "a task"')}`;
  print(`\n${backlog ? await suggestNextStep(repository, "lineage doctor") : draft}`);
  return EXIT.ok;
}

/** An ignored backlog is meant to stay out of git, so it does not count. */
async function isUntracked({ git }: Repository, path: string | undefined): Promise<boolean> {
  if (path === undefined || path.startsWith("..") || isAbsolute(path)) return false;
  return (await git.run(["ls-files", "--others", "--exclude-standard", "--", path])) !== "";
}

/** Warns, with the text wrapped beside its label. */
function note(text: string): void {
  warn(wrapped(text, " ".repeat("note: ".length), process.stderr).trimStart());
}

/**
 * Adds the lint command to `test` if it is `wanted`. `lint` stays set, as a suggestion, only when `test` does
 * not run it.
 */
function withLintChoice(answers: Answers, wanted: boolean): Answers {
  const { test, lint } = answers;
  if (lint === undefined || test.includes(lint)) return { ...answers, lint: undefined };
  return wanted ? { ...answers, test: withLint(test, lint), lint: undefined } : answers;
}

function writtenText(file: string, answers: Answers, tasks: string, agents: readonly string[]): string {
  const { test, lint, setup, copy, log, agent, allow } = answers;
  const others = agents.filter((name) => name !== agent);
  const rows = Object.entries({
    backlog: tasks,
    test,
    lint: lint && `${lint} (found, but not run on tasks: a comment in the file shows how to add it)`,
    proof: proofFor(test) && "required: a change needs a test that fails without it, or a reason",
    setup,
    copy: copy.join(", "),
    log: log === "branch" && `on the branch ${LOG_BRANCH}, which \`lineage sync\` shares`,
    agent: others.length > 0 ? `${agent} (also found: ${others.join(", ")})` : agent,
    sandbox: answers.sandbox && "on: the agent may run anything, and can write only its own clone",
    allow: listed(allow, 8),
  });
  const where = file === CONFIG_FILE ? "" : ", at the repository's root, where its paths and commands start";
  return [
    wrapped(`Wrote ${file}${where}:`, ""),
    ...rows.flatMap(([key, value]) =>
      value ? [`  ${key.padEnd(8)} ${wrapped(value, " ".repeat(11)).trimStart()}`] : [],
    ),
  ].join("\n");
}

function cautionsOn({ test, setup }: Answers, { agents, lint }: DetectedProject, flags: Flags): string[] {
  return [
    test === "none" &&
      !flags.test &&
      "There is no test command, so nothing will prove a task done. Set `test` as soon as you have one.",
    flags.lint &&
      !lint &&
      "No lint or type check was found that leaves files unchanged. Add yours to `test`.",
    agents.length === 0 &&
      `Claude Code is not on PATH, nor is Codex, OpenCode or Gemini CLI. Install one, as with \`npm install -g @anthropic-ai/claude-code\`, and name it as \`agent\` in ${CONFIG_FILE}. ${OTHER_AGENTS}`,
    setup?.includes("init.sh") &&
      "`setup` must exit. If init.sh ends by starting a server, move that part to `start`.",
  ].filter((caution) => typeof caution === "string");
}

/**
 * Reads the backlog and describes it in one line. An error in a file that was detected, and not named by the
 * user, is only a warning.
 */
function describeBacklog(root: string, backlog: string | undefined, wasFound: boolean): string {
  if (backlog === undefined) return "none found";
  if (isManagedByBeads(join(root, backlog))) return `${backlog}, read from Beads' database through bd`;
  const parsed = readLocalBacklog(root, backlog, readOwnChoice(join(root, backlog)));
  if (!parsed)
    throw new InputError({
      cause: `There is no file ${backlog}.`,
      fix: "Create it first, or leave the backlog out.",
    });
  try {
    const { tasks, format, readings } = listingOf(parsed, backlog);
    const choice = describeReadings(backlog, readings);
    if (choice) note(choice);
    return `${backlog} (${count(tasks.length, "task")}, ${tasks.filter(({ done }) => !done).length} open), read as: ${format}`;
  } catch (error) {
    if (!(wasFound && error instanceof InputError)) throw error;
    note(`Fix the backlog before you run it.\n${error.message}`);
    return backlog;
  }
}

/** Null when the person cancels. */
async function ask(root: string, proposed: Answers, flags: Flags): Promise<Answers | null> {
  const { confirm, select, text } = await import("@clack/prompts");
  const test =
    flags.test ??
    (await text({
      message: 'Which command runs the tests? ("none" if there is none)',
      initialValue: proposed.test,
    }));
  if (typeof test === "symbol") return null;
  const { lint } = withLintChoice({ ...proposed, test }, false);
  const linted =
    lint !== undefined &&
    (flags.lint ??
      (await confirm({ message: `Must every task pass \`${lint}\` too? A run stops if it fails already.` })));
  if (typeof linted === "symbol") return null;
  const backlog = flags.backlog
    ? proposed.backlog
    : await text({
        message: "Which file or folder lists the tasks? (empty for none)",
        initialValue: proposed.backlog,
        validate: (typed = "") =>
          typed === proposed.backlog || existsSync(resolve(root, typed.trim()))
            ? undefined
            : "There is no such file. Create it in another terminal, or leave this empty.",
      });
  if (typeof backlog === "symbol") return null;
  const setup = flags.setup
    ? proposed.setup
    : await text({
        message: "Which command prepares a new checkout? (empty for none)",
        initialValue: proposed.setup,
      });
  if (typeof setup === "symbol") return null;
  const log =
    flags.log ??
    (await select<LogPlace>({
      message: "Where should the work log (a handoff note for each task) go?",
      initialValue: proposed.log,
      options: [
        { value: "base", label: "In each task's commit", hint: "one history has everything" },
        {
          value: "branch",
          label: `On the branch ${LOG_BRANCH}`,
          hint: "tasks' commits then hold no handoff notes",
        },
      ],
    }));
  if (typeof log === "symbol") return null;
  const typed = {
    log,
    test: test.trim() || "none",
    backlog: backlog?.trim() || undefined,
    setup: setup?.trim() || undefined,
  };
  return withLintChoice({ ...proposed, ...typed }, linted);
}
