/** Runs a program in a process group of its own, within time limits, and then stops every process that it started. */
import type { ChildProcess } from "node:child_process";
import spawn from "cross-spawn";
import { TextLineSplitter } from "../lines.ts";
import { Countdown, type TimeLimits } from "./countdown.ts";
import { childEnvironment } from "./environment.ts";
import { Excerpt, freeChunk, LogFile } from "./output.ts";
import {
  findMembers,
  findSurvivors,
  isAlive,
  MARK_VARIABLE,
  markVariableValue,
  newProcessTree,
  type ProcessTree,
} from "./process-tree.ts";
import type { ProcessRegistry } from "./registry.ts";
import { stopTree } from "./stop.ts";
import { findProcess, WINDOWS } from "./table.ts";
import { type Wrap, wrapCommand } from "./wrap.ts";

export interface LaunchOptions extends TimeLimits {
  /** A program and its arguments, or a line for the shell. Only the configuration may supply the latter. */
  command: readonly string[] | string;
  directory: string;
  env?: NodeJS.ProcessEnv;
  wrap?: Wrap | null;
  /** A folder outside `directory` that `wrap` must let it write. */
  scratch?: string;
  stdin?: string;
  /** Leaves stdin open for `write`, instead of closing it after `stdin`. */
  keepInputOpen?: boolean;
  signal?: AbortSignal;
  /** Records the process, so that the next run can stop it if this one is killed. */
  processes?: ProcessRegistry;
  /** A file that gets stdout and stderr as they come. */
  log?: string;
  /** Matches lines of stdout that only reset the idle limit. Neither `log` nor `onLine` gets them. */
  noise?: RegExp;
  /** An open file that gets stdout instead, for a program that cuts its output short on a pipe. */
  stdout?: number;
  onLine?: (line: string) => void;
  /** Gets stdout as it comes, however long its lines. A chunk is freed once the call returns. */
  onOutput?: (chunk: Buffer) => void;
}

export interface ProcessExit {
  /** Null when a signal ended it, or it never started. */
  code: number | null;
  signal: string | null;
  /** Why it was stopped, if it did not end by itself. */
  stopped: "time" | "idle" | "aborted" | null;
  /** For how long it ran while the machine was awake. */
  seconds: number;
  /** Stdout and stderr together, with the middle of a long stream left out. */
  output: string;
  stderr: string;
  /** What the sandbox blocked, with the setting that would allow it. */
  blocked?: string;
}

export interface RunningProcess {
  /** Settles when the program itself has ended. What it started may still be going. */
  exit: Promise<ProcessExit>;
  /** For a program whose input was kept open. Text is dropped once it has stopped reading. */
  write(text: string): void;
  endInput(): void;
  /** Whether it, or anything that it started, is still going. */
  isRunning(): boolean;
  /** Ends it and all that it started. */
  stop(): Promise<void>;
}

/** How long to go on reading after an exit, when a child holds the pipe open. */
const DRAIN_MS = 300;
const MAX_UNREAD_BYTES = 4_000_000;

function spawnLeader(options: LaunchOptions, tree: ProcessTree): ChildProcess {
  const { directory, wrap, scratch, processes } = options;
  const added = { ...options.env, [MARK_VARIABLE]: markVariableValue(tree) };
  const { command, env } = wrap
    ? wrapCommand(wrap, options.command, { directory, scratch, env: added })
    : { command: options.command, env: added };
  const [program = "", ...args] = typeof command === "string" ? [command] : command;
  processes?.add(tree);
  const child = spawn(program, args, {
    cwd: directory,
    env: childEnvironment({ ...env, PWD: directory }),
    shell: typeof command === "string",
    stdio: ["pipe", options.stdout ?? "pipe", "pipe"],
    detached: !WINDOWS,
    windowsHide: true,
  });
  if (child.pid === undefined) return child;
  tree.leader = { pid: child.pid, started: findProcess(child.pid)?.started ?? "" };
  processes?.update(tree);
  return child;
}

/** Starts a program. The caller must call `stop`, even after it has exited. */
export function launch(options: LaunchOptions): RunningProcess {
  const began = performance.now();
  const age = (): number => (performance.now() - began) / 1000;
  const log = options.log === undefined ? undefined : new LogFile(options.log);
  const tree = newProcessTree(options.directory);
  const child = spawnLeader(options, tree);

  let stopped: ProcessExit["stopped"] = null;
  let stopping: Promise<unknown> | undefined;
  const requestStop = (why: ProcessExit["stopped"]): Promise<unknown> => {
    stopped ??= why;
    stopping ??= stopTree(tree, age());
    return stopping;
  };
  const countdown = new Countdown(options, (limit) => void requestStop(limit));
  const onAbort = (): void => void requestStop("aborted");
  options.signal?.addEventListener("abort", onAbort);
  if (options.signal?.aborted) onAbort();

  const { noise, onLine, onOutput } = options;
  const logLine = (line: string): void => {
    if (noise?.test(line)) return;
    log?.add(Buffer.from(`${line}\n`));
    onLine?.(line);
  };
  const lines = noise ? new TextLineSplitter(logLine) : onLine && new TextLineSplitter(onLine);
  const [output, stderr] = [new Excerpt(), new Excerpt()];
  const blocks = options.wrap?.blockedAccess;
  const feed = (sinks: ({ add(chunk: Buffer): void } | undefined)[]) => (chunk: Buffer) => {
    countdown.noteActivity();
    for (const sink of sinks) sink?.add(chunk);
    freeChunk(chunk);
  };
  child.stdout?.on(
    "data",
    feed([noise ? undefined : log, output, lines, blocks, onOutput && { add: onOutput }]),
  );
  const feedError = feed([log, output, stderr, blocks]);
  child.stderr?.on("data", feedError);
  // A program may exit without reading its input.
  child.stdin?.on("error", () => {});
  if (!options.keepInputOpen) child.stdin?.end(options.stdin);

  const closed = new Promise((resolve) => child.once("close", resolve));
  const ended = new Promise<Pick<ProcessExit, "code" | "signal">>((resolve) => {
    child.once("exit", (code, signal) => resolve({ code, signal }));
    child.once("error", (error) => {
      feedError(Buffer.from(`It could not be started: ${error.message}`));
      resolve({ code: null, signal: null });
    });
  });
  const exit = ended.then(async (end): Promise<ProcessExit> => {
    const [seconds, why] = [countdown.seconds, stopped];
    tree.heirs = findSurvivors(tree);
    if (tree.heirs.length > 0 && !stopping) options.processes?.update(tree);
    countdown.stop();
    options.signal?.removeEventListener("abort", onAbort);
    await waitAtMost(DRAIN_MS, closed);
    lines?.flush();
    return {
      ...end,
      stopped: why,
      seconds,
      output: output.toString(),
      stderr: stderr.toString(),
      blocked: blocks?.advice(),
    };
  });

  return {
    exit,
    write(text) {
      if (child.stdin && child.stdin.writableLength < MAX_UNREAD_BYTES) child.stdin.write(text);
    },
    endInput: () => void child.stdin?.end(),
    isRunning: () => findMembers(tree).length > 0,
    async stop() {
      await requestStop(null);
      await exit;
      // A stop that began as the program exited may have missed what it left, which is known only now.
      if (tree.heirs?.some(isAlive)) await stopTree(tree, age());
      child.stdout?.destroy();
      child.stderr?.destroy();
      log?.close();
      options.processes?.remove(tree);
    },
  };
}

function waitAtMost(milliseconds: number, event: Promise<unknown>): Promise<unknown> {
  return new Promise((resolve) => {
    // `setImmediate` lets Node read what is already in the pipe, even when a busy event loop reaches the timer
    // late.
    const timer = setTimeout(() => setImmediate(resolve), milliseconds);
    void event.then(resolve).finally(() => clearTimeout(timer));
  });
}

/** Runs a program to its end, then stops whatever it left running. */
export async function supervise(options: LaunchOptions): Promise<ProcessExit> {
  const running = launch(options);
  const exit = await running.exit;
  await running.stop();
  return exit;
}

/** As `supervise`, with the whole of stdout, for a program whose answer is to be parsed. */
export async function capture(
  options: Omit<LaunchOptions, "onLine">,
): Promise<ProcessExit & { lines: string[] }> {
  const lines: string[] = [];
  return { ...(await supervise({ ...options, onLine: (line) => lines.push(line) })), lines };
}

export function succeeded({ code, stopped }: ProcessExit): boolean {
  return code === 0 && stopped === null;
}

/** "exited with code 1". */
export function describeExit({ code, signal, stopped }: ProcessExit): string {
  if (stopped === "time" || stopped === "idle") return "timed out";
  if (code !== null) return `exited with code ${code}`;
  return signal ? `was ended by ${signal}` : "did not start";
}
