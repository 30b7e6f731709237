// What the hooks of Node's runners share: the record of one run, and the files that need not run.
// `src/system/test-runners/records.ts` reads the record, and says what its lines are.
"use strict";
// Taken now, since a test in this process may replace them.
const { existsSync, mkdtempSync, openSync, readFileSync, realpathSync, writeSync } = require("node:fs");
const { inspect } = require("node:util");
const { stringify } = JSON;

const MESSAGE_END_LENGTH = 10_000;
/** Long enough for a global teardown. */
const STUCK_MS = 15_000;
const startTimer = setTimeout;
const skipped = new Set(JSON.parse(readFileSync(`${__dirname}/skip.json`, "utf8")));

function isSkipped(path) {
  return skipped.size > 0 && (skipped.has(path) || (existsSync(path) && skipped.has(realpathSync(path))));
}

/** After this, a runner that a test starts is neither recorded nor filtered. */
function hideHooks() {
  const keep = (name, value) => {
    if (value) process.env[name] = value;
    else delete process.env[name];
  };
  const preload = `--require "${`${__dirname}/preload.cjs`.replace(/["\\]/g, "\\$&")}"`;
  // Some tools, such as nyc, write the option again without its quotes.
  const forms = [preload, `--require ${__dirname}/preload.cjs`];
  keep(
    "NODE_OPTIONS",
    forms.reduce((rest, form) => rest.split(form).join(""), process.env.NODE_OPTIONS ?? "").trim(),
  );
  for (const name of ["PATH", "PYTHONPATH"]) {
    const folders = process.env[name]?.split(":").filter((folder) => !folder.startsWith(`${__dirname}/`));
    keep(name, folders?.join(":"));
  }
}

/** Opens the record of a run. Until `finish`, it reads as a crash. No method throws. */
function startRun(runner) {
  hideHooks();
  let descriptor;
  let count = 0;
  let ended = false;
  let hasFailed = false;
  const write = (makeLine) => {
    if (ended) return;
    try {
      descriptor ??= openSync(`${mkdtempSync(`${__dirname}/runs/${runner}.`)}/records`, "a");
      writeSync(descriptor, `${makeLine()}\n`);
    } catch {
      ended = true;
    }
  };
  const end = (line) => {
    write(() => stringify(line));
    ended = true;
  };
  write(() => "");
  return {
    add(file, titles, status, message) {
      count++;
      if (status === "failed") hasFailed = true;
      write(() =>
        stringify({ file: file ?? "", name: titles.join(" > "), status, message: shorten(message) }),
      );
    },
    finish: () => end({ count }),
    /** A test that fails often leaves its server open, and the runner would then never exit. */
    exitIfStuck: () => hasFailed && startTimer(() => process.exit(process.exitCode || 1), STUCK_MS).unref(),
    /** `cause` is a clause, as in "a worker of jest crashed". */
    abandon: (cause) => end({ cause }),
    /** Wraps a listener, so that a surprise from the runner spoils the record and not the run. */
    guard:
      (listener) =>
      (...args) => {
        try {
          listener(...args);
        } catch (error) {
          end({ cause: `this version of ${runner} could not be read (${error?.message})` });
        }
      },
  };
}

function shorten(message) {
  if (!message || message.length <= 2 * MESSAGE_END_LENGTH) return message || undefined;
  return `${message.slice(0, MESSAGE_END_LENGTH)}\n${message.slice(-MESSAGE_END_LENGTH)}`;
}

/** What was thrown, with an assertion's values and then its stack. */
function describeError(error) {
  if (typeof error?.message !== "string") return typeof error === "string" ? error : inspect(error);
  const show = (value) => (typeof value === "string" ? value : inspect(value, { depth: 4 }));
  const hasValues = [error.expected, error.actual].some(
    (value) => value !== undefined && value !== "undefined",
  );
  const values = hasValues ? [`expected: ${show(error.expected)}`, `actual: ${show(error.actual)}`] : [];
  const stack = String(error.stack ?? "");
  // A syntax error's place comes before its message.
  const place = /^(file:\/\/)?\/.*:\d+$/m.exec(stack)?.[0] ?? [];
  const frames = stack.match(/^\s+at .*/gm) ?? [];
  return [`${error.name ?? "Error"}: ${error.message.trim()}`, values, place, frames].flat().join("\n");
}

/** The paths that occur more than once: files that several projects run. */
function findRepeated(paths) {
  const seen = new Set();
  return new Set(paths.filter((path) => seen.has(path) || !seen.add(path)));
}

module.exports = { describeError, findRepeated, hideHooks, isSkipped, startRun };
