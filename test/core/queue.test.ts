// "The landing queue" in docs/reference/gate.md. The real queue and the real landing loop, on a made-up repository.
import fc from "fast-check";
import { expect, test } from "vitest";
import { EMPTY_QUEUE, orderFor, updateQueue } from "../../src/core/landing/queue.ts";
import { LocalQueue } from "../../src/repo/landing/queue.ts";
import { landChange } from "../../src/repo/landing/speculate.ts";

/** Plays lines such as "a joins x" and "a passes", and returns each place's order in words. */
function play(...lines) {
  let queue = EMPTY_QUEUE;
  for (const line of lines.flatMap((each) => each.split(", "))) {
    const [name, verb, ...files] = line.split(" ");
    const { attempt } = orderFor(queue, name);
    const update = {
      joins: { type: "joined", files },
      makes: { type: "made", attempt, commit: name.toUpperCase() },
      passes: { type: "passed", attempt },
      fails: { type: "failed", attempt, conflicts: files },
      lands: { type: "landed", attempt },
      repairs: { type: "stepped-out" },
      leaves: { type: "left" },
    }[verb];
    queue = updateQueue(queue, name, update);
  }
  return queue.places.map(({ name, state }) => {
    const { attempt, parent, isFinal } = orderFor(queue, name);
    return `${name} ${state}${attempt ? ` on ${parent ?? "base"}` : ""}${isFinal ? ", final" : ""}`;
  });
}

const THREE = "a joins, b joins, c joins, a makes, b makes, c makes";
const CONFLICT = "a joins log, b joins log, c joins log, d joins other, a makes, b fails log";

test.each([
  [
    "each commit is made on the one ahead",
    [THREE],
    ["a testing on base", "b testing on A", "c testing on B"],
  ],
  [
    "a pass waits for those ahead",
    [THREE, "c passes, a passes"],
    ["a passed on base, final", "b testing on A", "c passed on B"],
  ],
  [
    "a failure is left out at once, and blamed on nobody yet",
    [THREE, "b fails"],
    ["a testing on base", "b failed on A", "c making on A"],
  ],
  [
    "a failure is its own once those ahead have landed",
    [THREE, "b fails, a passes, a lands"],
    ["b failed on base, final", "c making on base"],
  ],
  [
    "a failure behind a failure is tried again",
    [THREE, "b fails, a fails"],
    ["a failed on base, final", "b making on base", "c waiting"],
  ],
  [
    "a conflict holds only the changes to its files",
    [CONFLICT],
    ["a testing on base", "b failed on A", "c waiting", "d making on A"],
  ],
  [
    "a settled conflict keeps its place, and stops no test that is running",
    [CONFLICT, "d makes, a passes, a lands, b repairs, b joins log"],
    ["b making on D", "c waiting", "d testing on base"],
  ],
  [
    "a conflict that is given up holds nobody",
    [CONFLICT, "d makes, a passes, a lands, b repairs, b leaves"],
    ["c making on D", "d testing on base"],
  ],
  [
    "a red change holds nobody, though it once conflicted",
    ["b joins log, c joins log, b fails log, b repairs, b joins log, b makes, c makes, b fails"],
    ["b failed on base, final", "c making on base"],
  ],
])("%s", (_rule, lines, places) => expect(play(...lines)).toEqual(places));

const task = fc.record({
  file: fc.constantFrom("changelog", "changelog", "lock", null, null, null),
  /** Two that `clash` are red together. One that `quits` parks at its first conflict. */
  fault: fc.constantFrom(
    null,
    null,
    null,
    null,
    "red",
    "clash",
    "clash",
    "quits",
    "dies making",
    "dies testing",
  ),
});

test("no untested commit lands, none lands twice, and none starves", async () => {
  const seen = { sideBySide: 0, calledOff: 0, conflicts: 0, overtaken: 0 };
  const property = fc.asyncProperty(
    fc.scheduler(),
    fc.array(task, { minLength: 2, maxLength: 10 }),
    fc.nat(3),
    async (scheduler, tasks, outsiders) => {
      const later = () => scheduler.schedule(Promise.resolve());
      const inCommit = (commit) =>
        commit
          .split("/")
          .map((part) => Number.parseInt(part, 10))
          .filter((n) => n >= 0);
      const faultsIn = (commit) => inCommit(commit).map((n) => tasks[n].fault);
      const isGreen = (commit) =>
        !faultsIn(commit).includes("red") && faultsIn(commit).filter((fault) => fault === "clash").length < 2;
      const [passed, settling, joined] = [new Set(), new Set(), []];
      let [base, commits, testing] = ["root", 0, 0];

      const queue = new LocalQueue();
      const destination = {
        queue,
        fetchParent: (parent) => later().then(() => parent ?? base),
        requireOpen: later,
        async deliver({ commit, parent }) {
          await later();
          if (parent !== base) return false;
          expect(passed).toContain(commit);
          const n = inCommit(commit).at(-1);
          const passedOver = joined.slice(0, joined.indexOf(n)).filter((other) => settling.has(other));
          expect(passedOver.filter((other) => tasks[other].file === tasks[n].file)).toEqual([]);
          base = commit;
          return true;
        },
      };

      async function drive({ file, fault }, n) {
        let settledOn = base;
        let dies = fault?.startsWith("dies");
        const editsOf = (commit) =>
          inCommit(commit).filter((other) => file && tasks[other].file === file).length;
        const change = {
          name: String(n),
          files: [file ?? `own ${n}`],
          async make(parent) {
            await later();
            if (dies && fault === "dies making") throw new Error("died");
            if (editsOf(parent) > editsOf(settledOn)) return { failure: { parent, file }, conflicts: [file] };
            return { parent, commit: `${parent}/${n}#${++commits}`, edits: [] };
          },
          async test(made, signal) {
            seen.sideBySide += Number(++testing > 1);
            await later();
            testing--;
            seen.calledOff += Number(signal.aborted);
            signal.throwIfAborted();
            if (dies) throw new Error("died");
            const failure = { parent: made.parent };
            // Some failures are thrown, as when the tests refuse Lineage's own files.
            if (!isGreen(made.commit) && n % 3 === 0) throw Object.assign(new Error("red"), { failure });
            if (!isGreen(made.commit)) return { failure };
            passed.add(made.commit);
            return made;
          },
        };
        for (let tries = 0; ; tries++) {
          expect(tries).toBeLessThan(2 * (tasks.length + outsiders));
          await later();
          if (!settling.has(n)) joined.splice(0, joined.length, ...joined.filter((other) => other !== n), n);
          const outcome = await landChange(destination, change, new AbortController().signal).catch(
            (error) => {
              if (error.failure) return { kind: "failed", failure: error.failure };
              if (error.message !== "died") throw error;
              dies = false;
              return { kind: "died" };
            },
          );
          seen.overtaken += Number(outcome.kind === "overtaken");
          if (outcome.kind === "delivered") return "landed";
          if (outcome.kind !== "failed") continue;
          // Nobody is blamed for a commit that never landed.
          expect(`${base}/`.startsWith(`${outcome.failure.parent}/`)).toBe(true);
          if (!outcome.failure.file || fault === "quits") return "parked";
          seen.conflicts++;
          settling.add(n);
          settledOn = outcome.failure.parent;
        }
      }

      for (let n = 0; n < outsiders; n++) void later().then(() => (base += "/person"));
      const driven = tasks.map((each, n) =>
        drive(each, n).finally(() => {
          settling.delete(n);
          return queue.tell(String(n), { type: "left" });
        }),
      );
      const all = Promise.all(driven);
      let ends;
      all.then((each) => (ends = each)).catch(() => (ends = all));
      await scheduler.waitIdle();
      expect(ends, "a task still waits, and nothing is left to happen").toBeDefined();

      const landed = (await ends).flatMap((end, n) => (end === "landed" ? [n] : []));
      expect(inCommit(base).toSorted()).toEqual(landed);
      expect(isGreen(base)).toBe(true);
      const good = tasks.flatMap(({ fault }, n) => (["red", "clash", "quits"].includes(fault) ? [] : [n]));
      expect(landed).toEqual(expect.arrayContaining(good));
      expect(faultsIn(base).includes("clash")).toBe(tasks.some(({ fault }) => fault === "clash"));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 600 });
  // The runs must have met what the queue is for.
  for (const [what, times] of Object.entries(seen)) expect(times, what).toBeGreaterThan(50);
});
