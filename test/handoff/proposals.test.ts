import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { itemFrom } from "../../src/handoff/core/items.ts";
import { itemText, proposalsOf } from "../../src/handoff/core/proposals.ts";
import { findProgram } from "../../src/system/process/environment.ts";
import { MAIN } from "../support/project.ts";
import { migrating, STOP } from "./support.ts";

const CONTEXT = {
  known: { keeps: [], waits: [] },
  checkNames: ["worker-v2", "test"],
  files: ["src/compat.mjs", "scripts/backfill.sh", "db/old/a.sql", "a/index.js", "b/index.js"],
};
const SAID = "Don't remove the fallback in src/compat.mjs until the worker is deployed.";
const proposed = (draft, known = {}) =>
  proposalsOf(draft, { ...CONTEXT, known: { ...CONTEXT.known, ...known } });

test.each([
  [
    SAID,
    "The fallback in src/compat.mjs. Why: it must stay until the worker is deployed (paths: src/compat.mjs)",
  ],
  [
    "- **Do NOT delete** `compat.mjs` before\n  `worker-v2` passes",
    "`compat.mjs`. Why: it must stay until `worker-v2` passes (paths: src/compat.mjs; check: worker-v2)",
  ],
  ["db/old/ must stay, because reports read it.", "db/old/. Why: reports read it (paths: db/old)"],
  [
    "Keep the test shim until scripts/backfill.sh has run.",
    "The test shim. Why: it must stay until scripts/backfill.sh has run",
  ],
  [
    "index.js and gone.js cannot be removed yet.",
    'index.js and gone.js. Why: the handoff says "index.js and gone.js cannot be removed yet"',
  ],
  [
    "src/compat.mjs looks dead. Do not remove it: v1 calls it.",
    "src/compat.mjs looks dead. Why: v1 calls it (paths: src/compat.mjs)",
  ],
  [
    "The fallback must stay in src/compat.mjs until the worker is deployed.",
    "The fallback in src/compat.mjs. Why: it must stay until the worker is deployed (paths: src/compat.mjs)",
  ],
  [
    "Keep the fallback in src/compat.mjs.",
    'The fallback in src/compat.mjs. Why: the handoff says "Keep the fallback in src/compat.mjs" (paths: src/compat.mjs)',
  ],
  ["Keep `compat.mjs` because v1 calls it.", "`compat.mjs`. Why: v1 calls it (paths: src/compat.mjs)"],
  [
    "src/compat.mjs looks dead; the old worker depends on it, so keep it.",
    "src/compat.mjs looks dead. Why: the old worker depends on it (paths: src/compat.mjs)",
  ],
  [
    "Keep the shim until we no longer need to keep v1.",
    "The shim. Why: it must stay until we no longer need to keep v1",
  ],
  ["Once v1 is off, drop the column and tell Ann.", "The column. Why: it must stay until v1 is off"],
])("%j proposes a keep", (state, text) => {
  const [{ field, item }, ...more] = proposed({ state });
  expect([field, itemText(item), more]).toEqual(["keep", text, []]);
  expect(itemFrom(field, text)).toEqual(item);
});

test.each([
  ["Waiting for Ann's review.", "Ann's review"],
  ["We are blocked on the rollout (worker-v2), so I stopped.", "The rollout (worker-v2) (check: worker-v2)"],
  ["We need not wait for the lock, but must wait for Ann.", "Ann"],
  ["Do not publish until legal has signed.", "Legal has signed"],
])("%j proposes a wait", (why_stopped, text) => {
  expect(proposed({ why_stopped }).map(({ field, item }) => [field, itemText(item)])).toEqual([
    ["waiting_on", text],
  ]);
});

test.each([
  "Removed the fallback after the worker was deployed.",
  "Keep the functions small.",
  "Keep retrying until it passes.",
  "The core must remain headless.",
  "The pool waits for a free connection.",
  "We are no longer waiting for the review.",
  "We no longer need to wait for the lock.",
  "There is no need to wait for the lock.",
  "Don't wait until Friday.",
  "We don't have to keep src/compat.mjs.",
  "src/compat.mjs no longer needs to stay.",
  "Keep src/compat.mjs small.",
  "Keep the fallback in gone.js.",
  "The copies must stay in sync.",
  "It works, so keep it simple.",
  "Waiting on nothing.",
  "Should we keep the fallback until Friday?",
  "The tests don't delete their files.",
  "```\n# Do not remove this line\n```",
])("%j proposes nothing", (state) => {
  expect(proposed({ state })).toEqual([]);
});

test("steps and decisions are read, and what is said twice is proposed once", () => {
  const decisions = [{ what: "Read both", why: "we must wait for the backfill" }];
  expect(proposed({ next: [SAID, SAID], decisions }).map(({ field }) => field)).toEqual([
    "keep",
    "waiting_on",
  ]);
});

test.each([
  [{ what: "The shim", paths: ["src"] }, 0],
  [{ what: "The fallback", paths: [] }, 0],
  [{ what: "The fallback", paths: ["db/old"] }, 1],
  [{ what: "The banner", paths: [] }, 1],
])("with the keep %j, given or open, there are %i proposals", (keep, n) => {
  expect([
    proposed({ state: SAID, keep: [keep] }).length,
    proposed({ state: SAID }, { keeps: [keep] }).length,
  ]).toEqual([n, n]);
});

test("handoff adds nothing by itself, and its command adds the keep through a shell", async () => {
  const project = migrating();
  const state = "Don't remove Ann's $(touch ran) `shim` in src/compat.txt until the worker is deployed.";
  const stop = ["handoff", "--state", state, "--why", "Late", "--next", "Deploy"];
  const [{ rule, text, proposal }] = (await project.json(...stop)).lint;
  expect([rule, (await project.json("pickup")).keep]).toEqual(["unstated-keep", []]);
  expect(text).toContain(proposal.command);

  const words = execFileSync("sh", ["-c", `lineage() { printf '%s\\n' "$@"; }; ${proposal.command}`], {
    cwd: project.root,
    encoding: "utf8",
  });
  expect((await project.json(...words.trim().split("\n"))).lint).toEqual([]);
  expect((await project.json("pickup")).keep).toMatchObject([
    { what: "Ann's $(touch ran) `shim` in src/compat.txt", paths: ["src/compat.txt"], check: "deployed" },
  ]);
  expect((await project.json(...stop)).lint).toEqual([]);
});

const ON_A_TERMINAL = `
import os, pty, sys
sys.exit(os.waitstatus_to_exitcode(pty.spawn(["sh", "-c", 'stty cols 200 rows 40; exec "$@"', "sh", *sys.argv[1:]])))`;

test("on a terminal each proposal is a question, and only a yes adds it", async () => {
  const project = migrating();
  const steps = ["--next", "Keep src/compat.txt for now", "--next", "Wait for Ann"];
  symlinkSync(findProgram("stty", "/"), join(project.bin, "stty"));
  const args = ["-c", ON_A_TERMINAL, process.execPath, MAIN, "handoff", ...STOP, ...steps];
  // What PATH has may be a shim, which needs the full environment.
  const python = execFileSync("python3", ["-c", "import sys; print(sys.executable)"], { encoding: "utf8" });
  const child = spawn(python.trim(), args, { cwd: project.root, env: project.env });
  onTestFinished(() => void child.kill());
  let screen = "";
  child.stdout.on("data", (chunk) => (screen += chunk));
  const closed = once(child, "close");
  for (const [question, key] of [
    ["Add this keep? src/compat.txt", "y"],
    ["Add this wait? Ann", "\r"],
  ]) {
    await vi.waitFor(() => expect(screen).toContain(question), 30_000);
    child.stdin.write(key);
  }

  expect((await closed)[0]).toBe(0);
  expect(screen).toContain("lineage handoff --waiting-on Ann");
  expect(await project.json("pickup")).toMatchObject({
    keep: [{ paths: ["src/compat.txt"] }],
    waiting_on: [],
  });
});
