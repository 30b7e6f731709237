// mocha. It takes one reporter only, so this listens to its runner.
"use strict";
const { resolve } = require("node:path");
const { describeError, isSkipped, startRun } = require("./run.cjs");

/** The run that is open, and the Mocha that it is of. One that a test makes meanwhile is left alone. */
let run;
let owner;
/** Whether this is mocha's own command, which has nothing to do after the run. */
let isCommand = false;
/** The errors of workers that could not load their file. mocha reports each again, without the file. */
const loadErrors = new WeakSet();

/** Puts `around(original, self, args)` in place of a method, where this version has it. */
function wrap(object, name, around) {
  const original = object[name];
  if (typeof original !== "function") return;
  object[name] = function (...args) {
    return around(() => original.apply(this, args), this, args);
  };
}

/** The run starts before the files of `--require` load, so that an exit in one is seen. */
function hookCommand(helpers) {
  wrap(helpers, "handleRequires", (original) => {
    isCommand = true;
    run ??= startRun("mocha");
    return original();
  });
  wrap(helpers, "runMocha", (original) => {
    // mocha exits at once when it finds no files.
    process.on("exit", () => owner || run?.finish());
    return original();
  });
}

/** Whether this Mocha is the one that is recorded. The first to ask is, and loses its skipped files. */
function claim(mocha) {
  if (!owner) {
    owner = mocha;
    run ??= startRun("mocha");
    mocha.files = mocha.files.filter((file) => !isSkipped(resolve(file)));
  }
  return owner === mocha;
}

function finish() {
  if (isCommand) run?.exitIfStuck();
  run?.finish();
  run = owner = undefined;
}

function hookMocha({ prototype }) {
  if (!prototype.loadFiles || !prototype.addFile) return;
  for (const name of ["loadFiles", "loadFilesAsync"]) wrap(prototype, name, loadFiles);
  wrap(prototype, "run", (original, mocha) => {
    if (!claim(mocha)) return original();
    const runner = original();
    run?.guard(listen)(runner, run);
    // With nothing to run, an old mocha has already ended.
    if (mocha.files.length === 0 && runner.total === 0) finish();
    return runner;
  });
}

function loadFiles(original, mocha) {
  if (!claim(mocha)) return original();
  let loading;
  mocha.suite.on("pre-require", (_context, file) => {
    loading = file;
  });
  const fail = (error) => {
    run.add(loading && resolve(loading), [], "unloaded", describeError(error));
    finish();
    throw error;
  };
  try {
    return original()?.catch(fail);
  } catch (error) {
    return fail(error);
  }
}

/** `--parallel`. */
function hookWorkers({ BufferedWorkerPool }) {
  wrap(BufferedWorkerPool.prototype, "run", (original, _pool, [file]) =>
    original().catch((error) => {
      if (error?.message?.startsWith("Workerpool Worker")) run?.abandon("a worker of mocha crashed");
      // `--bail` ends the pool, and with it the files that are left.
      else if (!/^(Pool|Worker) terminated/.test(error?.message))
        run?.add(resolve(file), [], "unloaded", describeError(error));
      if (error instanceof Object) loadErrors.add(error);
      throw error;
    }),
  );
}

function listen(runner, record) {
  const add = (status) =>
    record.guard((test, error) => {
      if (loadErrors.has(error)) return;
      const file = test.file ?? test.parent?.file;
      const message = status === "failed" ? describeError(error) : undefined;
      record.add(file && resolve(folder, file), test.titlePath(), status, message);
    });
  const folder = process.cwd();
  runner
    .on("pass", add("passed"))
    .on("pending", add("skipped"))
    .on("fail", add("failed"))
    .once("end", finish);
}

module.exports = { hookCommand, hookMocha, hookWorkers };
