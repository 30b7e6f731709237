// Node's own runner. A reporter can be added only by a flag, which would displace the default one, and it is
// not told which file ran a test. So this listens to the runner's stream, which it finds by an async hook.
"use strict";
const { createHook } = require("node:async_hooks");
const { ChildProcess } = require("node:child_process");
const { relative, resolve } = require("node:path");
const { describeError, hideHooks, isSkipped, startRun } = require("./run.cjs");

const STDERR_LENGTH = 20_000;
const HELPER = /(^|\/)_?(helper|util|setup|common|support|fixture|mock)s?(\/|\.\w+$)/i;
const folder = process.cwd();

/** `node --test`. */
function hookRunner() {
  hideHooks();
  watchTests();
}

/** `node FILE`, where the file has tests, or calls `run()`. */
function hookScript(main) {
  if (isSkipped(main)) {
    startRun("node").finish();
    process.exit(0);
  }
  watchTests(main);
}

function watchTests(main) {
  /** The file whose process sent an event. The runner's own events, about whole files, have none. */
  const senders = new WeakMap();
  let run;
  let isolated = false;
  const hook = createHook({
    init(_id, type, _trigger, test) {
      if (type !== "Test") return;
      if (!run) {
        run = startRun("node");
        // The test's constructor has not yet run.
        queueMicrotask(
          run.guard(() => listen(test.reporter, run, { senders, main, isIsolated: () => isolated })),
        );
      }
      if (test.constructor.name !== "FileTest") return;
      hook.disable();
      isolated = true;
      run.guard(noteSenders)(Object.getPrototypeOf(test), senders);
      hookProcesses();
    },
  }).enable();

  // A script that dies before its first test did not load.
  process.on("uncaughtExceptionMonitor", (error) => {
    if (run || !main || process.listenerCount("uncaughtException") > 0) return;
    run = startRun("node");
    run.add(main, [], "unloaded", describeError(error));
    run.finish();
  });
}

function noteSenders(prototype, senders) {
  const { addToReport } = prototype;
  if (!addToReport) throw new Error("its files report in another way");
  prototype.addToReport = function (event) {
    if (event?.data) senders.set(event.data, resolve(folder, this.name));
    return addToReport.call(this, event);
  };
}

/** Changes how the runner starts the process of each file. */
function hookProcesses() {
  const { spawn } = ChildProcess.prototype;
  const preload = `${__dirname}/preload.cjs`;
  ChildProcess.prototype.spawn = function (options) {
    if (options.file !== process.execPath) return spawn.call(this, options);
    // An empty shell in place of Node, which counts as a file with no tests.
    if (isSkipped(resolve(folder, options.args.at(-1))))
      return spawn.call(this, { ...options, file: "/bin/sh", args: ["sh", "-c", ":"] });
    // Node 24 hands on what it found in NODE_OPTIONS as flags.
    const args = options.args.filter(
      (arg, index, all) => !arg.endsWith(preload) && all[index + 1] !== preload,
    );
    return spawn.call(this, { ...options, args });
  };
}

function listen(stream, run, { senders, main, isIsolated }) {
  /** The test that has started at each depth. Events come in the order of the source, a file at a time. */
  const open = [];
  const printed = new Map();
  const on = (type, listener) => stream.on(type, run.guard(listener));

  const keepPrinted = (data) => {
    const file = senders.get(data);
    printed.set(file, `${printed.get(file) ?? ""}${data.message.trimEnd()}\n`.slice(-STDERR_LENGTH));
  };

  const endFile = ({ name, details: { error } }) => {
    const file = resolve(folder, name);
    if (error?.signal) run.abandon(`a test file's process was ended by ${error.signal}`);
    else if (error && error.failureType !== "subtestsFailed") {
      const message = printed.get(file) ?? describeError(error.cause ?? error);
      if (/^AssertionError\b/m.test(message)) run.add(file, [file], "failed", message);
      else run.add(file, [], "unloaded", message);
    }
    // Node speaks of a file that passed only if it declared no test: a script of plain assertions, or a helper.
    else if (!error && !HELPER.test(relative(folder, file))) run.add(file, [file], "passed");
  };

  const endTest = (data) => {
    const { name, nesting, details } = data;
    const isFile = isIsolated() ? !senders.has(data) : nesting === 0 && resolve(folder, name) === data.file;
    if (isFile) return endFile(data);
    const { error } = details;
    const isLeaf = !open[nesting]?.hasChildren;
    const parents = open.slice(0, nesting);
    const add = (...result) =>
      run.add(senders.get(data) ?? main ?? data.file, [...parents.map((each) => each.name), name], ...result);
    if ([data.skip, data.todo].some((mark) => mark !== undefined && mark !== false)) {
      if (isLeaf) add("skipped");
    } else if (error) {
      if (isLeaf || error.failureType !== "subtestsFailed") add("failed", describeFailure(error, data));
    } else if (isLeaf && details.type !== "suite") add("passed");
  };

  on("test:start", ({ name, nesting }) => {
    open[nesting] = { name, hasChildren: false };
    if (open[nesting - 1]) open[nesting - 1].hasChildren = true;
  });
  on("test:stderr", keepPrinted);
  // An error that is thrown once a test has been declared is told in this way.
  on("test:diagnostic", (data) => /^(Error|Warning): /.test(data.message) && keepPrinted(data));
  on("test:pass", endTest);
  on("test:fail", endTest);
  on("test:plan", (data) => data.nesting === 0 && !senders.has(data) && run.finish());
}

function describeFailure(error, { file, line }) {
  const text = describeError(error.cause ?? error);
  return file && !text.includes(file) ? `${text}\n    at ${file}:${line}` : text;
}

module.exports = { hookRunner, hookScript };
