import { describe, expect, test } from "vitest";
import { breakEven } from "../../../src/core/memory/break-even.ts";
import { chooseMemory } from "../../../src/index.ts";

const DOLLARS_A_TOKEN = 3 / 1_000_000;

describe.each([
  // case, context, requests, cached, re-read tokens, re-read requests, write, read, resume $, fresh $, break-even
  ["pre-push, warm", 135_250, 8, 1, 6000, 2, 1.25, 0.1, 0.433425, 0.291225, 76_000],
  ["pre-push, cold", 135_250, 8, 0, 6000, 2, 1.25, 0.1, 0.9000375, 0.291225, 31_179],
  ["pre-push, cheap reads", 135_250, 8, 1, 6000, 2, 1.25, 0.05, 0.2664, 0.25005, 121_625],
  ["short fix, warm", 60_000, 3, 1, 15_000, 4, 1.25, 0.1, 0.0882, 0.2373, 225_667],
  ["next morning", 150_000, 12, 0, 25_000, 6, 2, 0.1, 1.60875, 0.7227, 54_726],
  ["long step, warm", 150_000, 40, 1, 25_000, 6, 1.25, 0.1, 2.652825, 1.650825, 66_500],
])(
  "%s",
  (_, contextTokens, requests, cachedShare, rereadTokens, rereadRequests, write, read, resume, anew, even) => {
    const fresh = { baseTokens: 20_000, briefTokens: 2000, rereadTokens, rereadRequests };
    const price = { write, read, output: 5 };

    test("costs what the formula says", () => {
      const cost = breakEven({ contextTokens, cachedShare, requests, fresh, price });
      expect(cost.resume * DOLLARS_A_TOKEN).toBeCloseTo(resume, 9);
      expect(cost.fresh * DOLLARS_A_TOKEN).toBeCloseTo(anew, 9);
      expect(Math.round(cost.contextTokens)).toBe(even);
    });

    test("is decided for the cheaper side", () => {
      const session = { contextTokens, cacheTtlSeconds: 300, idleSeconds: cachedShare ? 10 : 3000 };
      expect(chooseMemory({ session, fresh, price, pastVisits: [requests] }).use).toBe(
        resume < anew ? "resume" : "brief",
      );
    });
  },
);

const session = { idleSeconds: 10, contextTokens: 40_000, cacheTtlSeconds: 300 };
const answer = (question) => {
  const { use, reasons } = chooseMemory({ ...question, session: { ...session, ...question.session } });
  return [use, ...reasons.map(({ code }) => code)].join(" ");
};

test.each([
  [{}, "resume cheaper-warm"],
  [{ session: { idleSeconds: 301 } }, "resume cheaper-cold"],
  [{ session: { contextTokens: 400_000 } }, "brief dearer"],
  [{ session: { contextTokens: 0 } }, "resume cost-unknown"],
  [{ session: { windowTokens: 50_000 } }, "resume cheaper-warm"],
  [{ session: { windowTokens: 49_999 } }, "brief too-full"],
  [{ session: { idleSeconds: 86_401 } }, "brief too-old"],
  [{ maxAgeSeconds: 5 }, "brief too-old"],
  [{ flags: { filesChanged: [], refuted: [], failedFixes: 1 } }, "resume cheaper-warm"],
  [
    { flags: { filesChanged: ["a"], refuted: ["b"], reversed: ["c"], failedFixes: 2 } },
    "brief files-changed refuted reversed stuck",
  ],
])("%j gives %s", (question, expected) => expect(answer(question)).toBe(expected));

test("long visits make a context dearer to carry", () => {
  const question = { session: { contextTokens: 110_000 } };
  expect(answer({ ...question, pastVisits: Array(20).fill(2) })).toBe("resume cheaper-warm");
  expect(answer({ ...question, pastVisits: Array(20).fill(60) })).toBe("brief dearer");
});

test("a figure that is no number is refused by name", () => {
  expect(() => answer({ session: { idleSeconds: Number.NaN } })).toThrow("session.idleSeconds");
});

test("figures that are left out take their defaults, but the session's own are needed", () => {
  expect(answer({ price: { read: 0.1 }, fresh: { briefTokens: 500 } })).toBe("resume cheaper-warm");
  expect(() => answer({ session: { idleSeconds: undefined } })).toThrow("session.idleSeconds");
});
