// Runs before each file of fast tests. Nothing is built for those, so dist/ and build/ may be stale, and a
// test fails if it, or the code that it calls, reads or starts a file there.
import childProcess from "node:child_process";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import threads from "node:worker_threads";
import { afterAll, afterEach } from "vitest";
import { namesBuiltFile, refusalOf } from "./fast-tests.ts";

const READERS = ["open", "readFile", "copyFile", "cp", "createReadStream"];
const GUARDED: [module: object, functions: string[]][] = [
  [fs, READERS],
  [fs.promises, READERS],
  [childProcess, ["spawn", "exec", "execFile", "fork"]],
  [threads, ["Worker"]],
];

const refusals: Error[] = [];

function refuseBuiltFiles(args: unknown[]): void {
  const paths = args.flat().map((each) => (each instanceof URL ? fileURLToPath(each) : each));
  const built = paths.find((each) => typeof each === "string" && namesBuiltFile(resolve(each)));
  if (built === undefined) return;
  refusals.push(refusalOf(built));
  throw refusals.at(-1);
}

for (const [module, functions] of GUARDED) {
  for (const name of functions.flatMap((each) => [each, `${each}Sync`]).filter((each) => each in module)) {
    const unguarded = module[name];
    // The next file runs in this process, and brings its own guards.
    afterAll(() => void (module[name] = unguarded));
    module[name] = new Proxy(unguarded, {
      apply(original, self, args) {
        refuseBuiltFiles(args);
        return Reflect.apply(original, self, args);
      },
      construct(original, args, target) {
        refuseBuiltFiles(args);
        return Reflect.construct(original, args, target);
      },
    });
  }
}
syncBuiltinESMExports();

/** The code under test may have caught the error, and gone on. */
function throwRefusal(): void {
  const [first] = refusals.splice(0);
  if (first) throw first;
}
afterEach(throwRefusal);
afterAll(throwRefusal);
