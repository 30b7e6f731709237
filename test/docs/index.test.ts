import { join } from "node:path";
import { expect, test } from "vitest";
import { PAGES, read } from "./support.ts";

const INDEX = "docs/README.md";

test("the manual's index lists every page", () => {
  const listed = [...read(INDEX).matchAll(/\]\(([^)#]+)\)/g)].map(([, path]) => join("docs", path));
  expect(PAGES.filter((page) => ![INDEX, "README.md", ...listed].includes(page))).toEqual([]);
});

test("the tutorial, the guides and the concepts together stay under 13,000 words", () => {
  const pages = PAGES.filter((page) => /^docs\/(tutorial\.md|guides\/|concepts\/)/.test(page));
  // A table's rules and a drawing's lines are no words.
  const words = pages.flatMap((page) => read(page).split(/\s+/)).filter((word) => /\w/.test(word));
  expect(pages).toContain("docs/tutorial.md");
  expect(words.length).toBeLessThan(13_000);
});
