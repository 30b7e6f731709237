import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import { tryLock } from "fs-native-extensions";
import { expect, test } from "vitest";
import { Lock, readLockHolder } from "../../src/project/journal/lock.ts";
import { scratchFolder } from "../support/project.ts";

test.runIf(process.platform === "linux")("a run locks the whole file, since macOS refuses a range", () => {
  const records = scratchFolder();
  const lock = new Lock(records);
  const other = openSync(join(records, "lock"), "r+");
  expect([tryLock(other, 0, 1), readLockHolder(records).pid]).toEqual([false, process.pid]);
  lock.release();
  expect(tryLock(other, 0, 1)).toBe(true);
  closeSync(other);
});
