// jest. The hook is on its scheduler, which comes after the configuration, the search for files and sharding,
// and so changes none of them.
"use strict";
const { describeError, findRepeated, isSkipped, startRun } = require("./run.cjs");

const WORKER_CRASH = /^(Jest worker (encountered|ran out)|A jest worker process|Call retries were exceeded)/;
const STATUSES = { passed: "passed", failed: "failed" };

let run;

/** `core` is the exports of @jest/core. */
function hookJest(core) {
  // Since jest 27 the class is not exported, so one is made only to reach it.
  const sample = core.TestScheduler
    ? Promise.resolve(Object.create(core.TestScheduler.prototype))
    : core.createTestScheduler({ reporters: [] }, {}, {});
  sample
    .then((scheduler) => {
      hookScheduler(Object.getPrototypeOf(scheduler));
      hookSearch(core.SearchSource.prototype);
    })
    .catch(() => {});
}

/** The run starts with the search, so that an exit in `globalSetup` is seen. */
function hookSearch(prototype) {
  const { getTestPaths } = prototype;
  let found = 0;
  prototype.getTestPaths = async function (config, ...rest) {
    if (!run && !config.listTests && !config.collectTests) {
      run = startRun("jest");
      // With no tests, jest exits before it schedules any.
      process.on("exit", () => found === 0 && run?.finish());
    }
    const result = await getTestPaths.call(this, config, ...rest);
    found += result?.tests?.length;
    return result;
  };
}

function hookScheduler(prototype) {
  const { scheduleTests, addReporter } = prototype;
  if (!scheduleTests || !addReporter) throw new Error("This is not a scheduler that is known.");
  prototype.scheduleTests = function (tests, ...rest) {
    if (!run) return scheduleTests.call(this, tests, ...rest);
    const kept = tests.filter(({ path }) => !isSkipped(path));
    if (kept.length < tests.length) run.guard(dropCoverage)(this);
    const record = run;
    this.addReporter(makeReporter(record, kept));
    run = undefined;
    return scheduleTests.call(this, kept, ...rest).finally(record.exitIfStuck);
  };
}

/** A part of the suite would miss a threshold that the whole meets. */
function dropCoverage(scheduler) {
  scheduler._globalConfig = { ...scheduler._globalConfig, collectCoverage: false };
  const coverage = scheduler._dispatcher._reporters.find(
    (each) => each.constructor.name === "CoverageReporter",
  );
  if (coverage) scheduler.removeReporter(coverage.constructor);
}

function makeReporter(record, tests) {
  const shared = findRepeated(tests.map(({ path }) => path));
  return {
    onRunStart() {},
    onTestStart() {},
    getLastError() {},
    onTestResult: record.guard(({ path, context }, { testResults, testExecError, failureMessage }) => {
      const { displayName } = context.config;
      const project = shared.has(path) && displayName ? [displayName.name ?? displayName] : [];
      for (const { ancestorTitles, title, status, failureMessages } of testResults) {
        const message = status === "failed" ? failureMessages.join("\n") : undefined;
        record.add(path, [...project, ...ancestorTitles, title], STATUSES[status] ?? "skipped", message);
      }
      if (!testExecError) return;
      if (WORKER_CRASH.test(testExecError.message)) record.abandon("a worker of jest crashed");
      else record.add(path, [], "unloaded", failureMessage ?? describeError(testExecError));
    }),
    onRunComplete: () => record.finish(),
  };
}

module.exports = { hookJest };
