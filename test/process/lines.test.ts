import { appendFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { LineSplitter, readLinesFrom, TextLineSplitter } from "../../src/system/lines.ts";
import { scratchFolder } from "../support/project.ts";

test("wherever the chunks end, lines come out whole, and those over the limit are counted", () => {
  const chunks = fc.array(fc.string({ unit: fc.constantFrom("a", "b", "c", "\n") }));
  const property = fc.property(chunks, fc.integer({ min: 1, max: 6 }), (texts, firstSize) => {
    const seen = [];
    const onLine = (bytes, start, end) => seen.push(bytes.toString("utf8", start, end));
    const splitter = new LineSplitter(Buffer.alloc(firstSize), onLine, 6);
    for (const text of texts) {
      const chunk = Buffer.from(text);
      splitter.add(chunk);
      chunk.fill(0);
    }
    splitter.flush();
    const lines = texts.join("").split("\n").filter(Boolean);
    expect(seen).toEqual(lines.filter((line) => line.length <= 5));
    expect(splitter.oversized).toBe(lines.length - seen.length);
  });
  fc.assert(property, { seed: 8, numRuns: 500 });
});

test("a growing file's last line is given only once it has ended", () => {
  const path = join(scratchFolder(), "session");
  const seen = [];
  const lines = new TextLineSplitter((line) => seen.push(line));
  expect(readLinesFrom(path, 0, lines)).toBe(0);
  appendFileSync(path, "one\ntw");
  const offset = readLinesFrom(path, 0, lines);
  expect(seen).toEqual(["one"]);
  appendFileSync(path, "o\n");
  readLinesFrom(path, offset, lines);
  expect(seen).toEqual(["one", "two"]);
});
