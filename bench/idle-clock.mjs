// Preloaded into a watching run. While no task is in hand, its waits take no time and put the clock forward instead.
// It tells its parent of each simulated minute, and of its memory.
import { readFileSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import timers from "node:timers/promises";

const [RealDate, realSleep] = [Date, timers.setTimeout];
const start = Date.now();
let ahead = 0;
let told = 0;

globalThis.Date = class extends RealDate {
  constructor(...args) {
    super(...(args.length > 0 ? args : [RealDate.now() + ahead]));
  }

  static now() {
    return RealDate.now() + ahead;
  }
};

const isIdle = () => JSON.parse(readFileSync(".git/lineage/lock", "utf8")).tasks.length === 0;

// The run's own loop is the one that can call its wait off.
timers.setTimeout = (milliseconds, value, options) => {
  if (!options?.signal || !isIdle()) return realSleep(milliseconds, value, options);
  ahead += milliseconds;
  const minute = Math.floor((Date.now() - start) / 60_000);
  if (minute > told) {
    told = minute;
    if (minute % 60 === 0) globalThis.gc();
    process.send({ minute, ...process.memoryUsage() });
  }
  return timers.setImmediate(value);
};
syncBuiltinESMExports();
process.channel.unref();
