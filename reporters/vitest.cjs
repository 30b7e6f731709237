// vitest. A reporter given by flag would displace those of the configuration, so this reads its state instead.
"use strict";
const Module = require("node:module");
const { pathToFileURL } = require("node:url");
const { describeError, findRepeated, isSkipped, startRun } = require("./run.cjs");

const HAND_OVER = Symbol.for("lineage.vitest");
const WORKER_CRASH = /Worker exited unexpectedly|Worker \w+ emitted error|Channel closed/;
const STATUSES = { pass: "passed", fail: "failed" };

function hookVitest() {
  globalThis[HAND_OVER] = ({ prototype }) => {
    delete globalThis[HAND_OVER];
    if (prototype.start && prototype.runFiles) hookClass(prototype);
  };
  const loader = `${__dirname}/vitest-loader.mjs`;
  // Later versions of Node warn of `register`. In earlier ones, `registerHooks` upsets other loaders.
  if (Number.parseInt(process.versions.node, 10) >= 25) Module.registerHooks({ load: require(loader).load });
  else Module.register(pathToFileURL(loader));
}

/** A specification is `[project, path]` before vitest 2.1. */
const pathOf = (specification) => specification.moduleId ?? specification[1];

function hookClass(prototype) {
  const { start, runFiles } = prototype;
  let owner;
  let due = [];

  prototype.start = async function (...args) {
    if (owner || this.mode === "benchmark") return start.apply(this, args);
    owner = this;
    const run = startRun("vitest");
    try {
      return await start.apply(this, args);
    } finally {
      run.guard(record)(run, this, due);
    }
  };

  prototype.runFiles = function (specifications, ...rest) {
    // Shards are cut after this, so with fewer files a shard would get others.
    if (this !== owner || this.config.shard) return runFiles.call(this, specifications, ...rest);
    const kept = specifications.filter((each) => !isSkipped(pathOf(each)));
    if (kept.length < specifications.length) {
      this.config.passWithNoTests = true;
      // A part of the suite would miss a threshold that the whole meets.
      if (this.coverageProvider?.options) this.coverageProvider.options.thresholds = undefined;
    }
    due = kept.map(pathOf);
    return runFiles.call(this, kept, ...rest);
  };
}

function record(run, { state, config }, due) {
  const files = state.getFiles();
  const errors = state.getUnhandledErrors();
  if (errors.some((error) => WORKER_CRASH.test(error?.message)))
    return run.abandon("a worker of vitest crashed");
  const ended = files.filter(({ result, mode }) =>
    ["pass", "fail", "skip", "todo"].includes(result?.state ?? mode),
  );
  const paths = new Set(ended.map(({ filepath }) => filepath));
  const hasBailed = config.bail && ended.some(({ result }) => result?.state === "fail");
  if (!hasBailed && due.some((path) => !paths.has(path)))
    return run.abandon("vitest did not run all its files");

  const shared = findRepeated(files.map(({ filepath }) => filepath));
  for (const { filepath, projectName, result, tasks } of ended) {
    if (result?.errors?.length) run.add(filepath, [], "unloaded", describeErrors(result.errors));
    recordTasks(run, filepath, shared.has(filepath) && projectName ? [projectName] : [], tasks);
  }
  for (const error of config.dangerouslyIgnoreUnhandledErrors ? [] : errors)
    run.add(error?.VITEST_TEST_PATH, [], "unloaded", describeError(error));
  run.finish();
}

function recordTasks(run, file, parents, tasks) {
  for (const { name, result, tasks: children } of tasks) {
    const titles = [...parents, name];
    const status = STATUSES[result?.state] ?? "skipped";
    const message = status === "failed" ? describeErrors(result.errors ?? []) : undefined;
    if (!children || message) run.add(file, titles, status, message);
    if (children) recordTasks(run, file, titles, children);
  }
}

const describeErrors = (errors) => errors.map(describeError).join("\n");

module.exports = { hookVitest };
