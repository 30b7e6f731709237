import fc from "fast-check";
import { expect, test } from "vitest";
import { decode } from "../../src/system/text-file.ts";

const hex = (digits) => Buffer.from(digits.replaceAll(" ", ""), "hex");

// Task ids are made from the text and are stored, so these values must never change.
test.each([
  ["nothing", "", "", "e282ac"],
  ["UTF-8", "61 c3a9 0d0a 0d", "aé\r\n\r", "e282ac"],
  ["UTF-8 with a mark", "efbbbf 61", "a", "e282ac"],
  ["UTF-8 with two marks", "efbbbf efbbbf 61", "a", "e282ac"],
  ["UTF-16LE", "6100 e900", "aé", "ac20"],
  ["UTF-16LE with a mark", "fffe 7b76", "登", "ac20"],
  ["UTF-16BE", "0061 00e9", "aé", "20ac"],
  ["UTF-16BE with a mark", "feff 767b", "登", "20ac"],
  ["UTF-16 with half a pair", "fffe 3dd8 6100", "\ud83da", "ac20"],
  ["UTF-16 that is cut short", "fffe 61", "ÿþa", "80"],
  ["Windows-1252", "93 e9 94", "“é”", "80"],
  [
    "Windows-1252 where it is not Latin-1",
    "808182838485868788898a8b8c8d8e8f 909192939495969798999a9b9c9d9e9f",
    "€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ",
    "80",
  ],
  ["UTF-8 mixed with Windows-1252", "c3a9 20 e9", "Ã© é", "80"],
])("%s is read, and takes a euro sign in its own encoding", (_, saved, expected, euro) => {
  const { text, encode } = decode(hex(saved));
  expect(text).toBe(expected);
  expect(encode(`${text}€`)).toEqual(hex(saved + euro));
});

test("a character that Windows-1252 lacks is written as one question mark", () => {
  expect(decode(hex("e9")).encode("é登😀")).toEqual(hex("e9 3f 3f"));
});

test("any bytes are written back as they were", () => {
  const start = fc.constantFrom("", "00", "6100", "fffe", "feff", "efbbbf");
  const property = fc.property(start, fc.uint8Array(), (first, rest) => {
    const bytes = Buffer.concat([hex(first), rest]);
    const { text, encode } = decode(bytes);
    expect(encode(text)).toEqual(bytes);
  });
  fc.assert(property, { seed: 8, numRuns: 500 });
});
