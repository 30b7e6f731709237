import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { pricesWith } from "../../src/agents/prices.ts";
import { usualPrice } from "../../src/core/usage.ts";
import { ownAgent } from "../../src/frontends/library/own-agent.ts";
import { scratchFolder } from "../support/project.ts";
import { aborted } from "./support.ts";

const DONE = { outcome: "done", state: "Built" };
const prices = pricesWith({ small: usualPrice(1) });

function take(turn, { budget, ...more } = {}) {
  const directory = scratchFolder();
  return ownAgent({ turn }).turn({
    start: { how: "new" },
    session: "own",
    model: "small",
    access: "edit",
    budget: { seconds: 3600, idleSeconds: 600, ...budget },
    directory,
    log: join(directory, "log"),
    env: { LINEAGE_SLOT: "2" },
    signal: new AbortController().signal,
    prices,
    onActivity() {},
    onResponse() {},
    ...more,
  });
}

const circular = { ...DONE };
circular.next = [circular];

test.for([
  ["a report", DONE, { kind: "reported", report: DONE }],
  ["a model's message", `Here:\n${JSON.stringify(DONE)}`, { kind: "reported", report: DONE }],
  ["prose", "All done", { kind: "no-report" }],
  ["nothing", undefined, { kind: "no-report" }],
  ["a wrong outcome", { outcome: "fine", state: "x" }, { problem: expect.stringContaining("outcome") }],
  ["a circular report", circular, { problem: expect.stringContaining("not valid JSON") }],
  ["a huge report", { ...DONE, state: "x".repeat(1e6) }, { problem: "The report is over 1 MB" }],
  [
    "a usage limit",
    { limited: "Busy", resets_at: 60 },
    { kind: "limited", until: "1970-01-01T00:01:00.000Z" },
  ],
  ["a lock-out", { locked_out: "No key" }, { kind: "locked-out" }],
  ["a lost session", { session_lost: true }, { kind: "session-lost" }],
])("a turn that returns %s", async ([, answer, end]) => {
  expect((await take(() => answer)).end).toMatchObject(end);
});

test("a throw is a crash that keeps what was spent and said, with its stack in the log", async () => {
  const log = join(scratchFolder(), "log");
  const failing = ({ spend, log: say }) => {
    say("Reading");
    spend({ input: 1e6, output: Number.NaN });
    spend({ input: 5, usd: 2, model: "other" });
    throw new Error("Broken");
  };
  expect(await take(failing, { log })).toMatchObject({
    end: { kind: "crashed", cause: "The agent threw an error: Broken" },
    usage: { input: 1e6 + 5, output: 0, usd: 3 },
    requests: 2,
    trace: { lastWords: "Reading" },
  });
  expect(readFileSync(log, "utf8")).toMatch(/^Reading\nError: Broken\n\s+at .*failing/);
});

test("a fork names its parent, and what it read is taken from the worktree", async () => {
  let seen;
  const reading = (turn) => {
    seen = turn;
    return { ...DONE, files_read: [join(turn.directory, "a.txt"), "../outside"] };
  };
  const turn = await take(reading, { start: { how: "fork", session: "source" }, access: "sealed" });
  expect(seen).toMatchObject({
    session: { id: "own", start: "fork", parent: "source" },
    readOnly: true,
    slot: 2,
  });
  expect(turn).toMatchObject({ filesRead: ["a.txt"], sealed: "prompt" });
});

test.for([
  ["turns", { turns: 2 }],
  ["usd", { usd: 2 }],
  ["context", { contextTokens: 1e6 + 2 }],
])("the %s budget aborts a turn, and undoes no report", async ([limit, budget]) => {
  const spending = (answer) => (turn) => {
    for (let n = 1; !turn.signal.aborted && n < 9; n++) turn.spend({ input: 1e6 + n });
    return answer;
  };
  expect(await take(spending(), { budget })).toMatchObject({
    end: { kind: "over-budget", limit },
    requests: 2,
  });
  expect((await take(spending(DONE), { budget })).end.kind).toBe("reported");
});

test("time and silence abort a turn, and one that ignores its signal is given up on", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const onResponse = vi.fn();
  let deaf;
  const chatty = async ({ log, signal }) => {
    const timer = setInterval(log, 300_000, "Still here");
    await aborted(signal);
    clearInterval(timer);
  };
  const turns = [
    take(chatty),
    take(({ signal }) => aborted(signal)),
    take((turn) => new Promise(() => (deaf = turn)), { onResponse }),
  ];
  await vi.advanceTimersByTimeAsync(3_600_000);
  expect((await Promise.all(turns)).map(({ end, seconds }) => [end.limit, seconds])).toEqual([
    ["time", 3600],
    ["idle", 600],
    ["idle", 605],
  ]);
  onResponse.mockClear();
  deaf.spend({ input: 1 });
  expect(onResponse).not.toHaveBeenCalled();
  expect(vi.getTimerCount()).toBe(0);
});

test.for([{ input_tokens: 5 }, { usd: "3" }])(
  "spending %o is refused, and not counted as free",
  async (usage) => {
    const { end } = await take(({ spend }) => {
      spend(usage);
      return DONE;
    });
    expect(end).toMatchObject({ kind: "crashed", cause: expect.stringContaining(Object.keys(usage)[0]) });
  },
);
