import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { Lock, LockHeld } from "../../src/project/journal/lock.ts";
import { InputError } from "../../src/system/input-error.ts";
import { scratchFolder } from "../support/project.ts";

vi.mock("node:module", async (original) => ({
  ...(await original()),
  createRequire: () => () => {
    throw new Error("Cannot find addon '.'\nCandidates:\n- prebuilds/linux-x64-musl");
  },
}));

test("a system with no build of the file lock is told so, and not that a run is going", () => {
  const lock = () => new Lock(join(scratchFolder(), "records"));
  expect(lock).toThrow(InputError);
  expect(lock).not.toThrow(LockHeld);
  expect(lock).toThrow(/does not load on this system: Cannot find addon '.'\n {2}It is built for.*musl/);
});
