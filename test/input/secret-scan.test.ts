import { expect, test } from "vitest";
import { Secrets } from "../../src/system/secrets/secrets.ts";

// The scanner's profiler searches all earlier marks for each new one. It is switched off only while
// the scanner and Lineage load the same copy of it.
test("a scan leaves no timing marks, which would slow every later one", async () => {
  await new Secrets().mask("some text");
  expect(performance.getEntriesByType("mark")).toEqual([]);
});
