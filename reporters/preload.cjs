// Loaded into every Node process of the test command. It waits for a runner that it knows, and hooks that.
// Any version of Node may load this file, so its syntax is old, and nothing in it may throw.
"use strict";

const SHIM = `${__dirname}/shims/node`;
const HOOKS_BY_MODULE = [
  [/\/@jest\/core\/build\/(index|jest)\.js$/, "./jest.cjs", "hookJest"],
  [/\/mocha\/lib\/mocha\.c?js$/, "./mocha.cjs", "hookMocha"],
  [/\/mocha\/lib\/cli\/run-helpers\.c?js$/, "./mocha.cjs", "hookCommand"],
  [/\/mocha\/lib\/nodejs\/buffered-worker-pool\.c?js$/, "./mocha.cjs", "hookWorkers"],
];

function attempt(work) {
  try {
    work();
    // oxlint-disable-next-line no-unused-vars
  } catch (error) {
    // The tests run as ever, with no names.
  }
}

function watchModules() {
  const prototype = require("node:module").prototype;
  const load = prototype.load;
  prototype.load = function (path) {
    const result = load.apply(this, arguments);
    const hook = HOOKS_BY_MODULE.find((each) => each[0].test(path));
    if (hook) attempt(() => require(hook[1])[hook[2]](this.exports));
    return result;
  };
}

/** The shim took itself off PATH. A script that this process starts may replace NODE_OPTIONS, and needs it. */
function restoreShim() {
  const folders = process.env.PATH.split(":").filter((folder) => folder !== SHIM);
  if (folders.some((folder) => require("node:fs").existsSync(`${folder}/node`)))
    process.env.PATH = [SHIM].concat(folders).join(":");
}

/** yarn puts a `node` of its own first on a script's PATH. The shim goes before it, and then runs it. */
function keepShimFirst() {
  const prototype = require("node:child_process").ChildProcess.prototype;
  const spawn = prototype.spawn;
  prototype.spawn = function (options) {
    attempt(() => {
      options.envPairs = options.envPairs.map((pair) =>
        pair.startsWith("PATH=") && pair.includes(SHIM) ? `PATH=${SHIM}:${pair.slice("PATH=".length)}` : pair,
      );
    });
    return spawn.call(this, options);
  };
}

function hookProcess() {
  if (!require("node:worker_threads").isMainThread) return;
  if (process.execArgv.includes("--test")) return require("./node-test.cjs").hookRunner();
  attempt(restoreShim);
  watchModules();

  const fs = require("node:fs");
  const main = fs.realpathSync(process.argv[1]);
  if (/\/vitest\/(vitest\.mjs|dist\/cli\.js)$/.test(main)) return require("./vitest.cjs").hookVitest();
  if (/\/yarn[^/]*\.c?js$/.test(main)) return keepShimFirst();
  if (main.includes("/node_modules/")) return;
  const stats = fs.statSync(main);
  if (stats.isFile() && stats.size < 1e6 && /["']node:test["']/.test(fs.readFileSync(main, "utf8")))
    require("./node-test.cjs").hookScript(main);
}

attempt(hookProcess);
