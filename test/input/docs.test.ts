import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { parseConfig } from "../../src/config/config.ts";
import { configSchema, STEP_KEYS } from "../../src/config/schema.ts";
import { PACKAGE } from "../support/project.ts";

const pages = ["README.md", ...readdirSync(join(PACKAGE, "docs")).map((name) => `docs/${name}`)].filter(
  (path) => path.endsWith(".md"),
);
const read = (page) => readFileSync(join(PACKAGE, page), "utf8");

test("every configuration that the docs show loads", () => {
  const shown = pages.flatMap((page) =>
    [...read(page).matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) => text),
  );
  const whole = shown.filter((text) => /^test:/m.test(text));
  expect(whole.length).toBeGreaterThan(4);
  for (const text of whole) expect(() => parseConfig(text, PACKAGE), text).not.toThrow();
});

test("every setting is in the docs", () => {
  const missing = (keys, page) => keys.filter((key) => !new RegExp(`\`${key}[\`:]`).test(read(page)));
  expect(missing(Object.keys(configSchema.shape), "docs/configuration.md")).toEqual([]);
  const stepKeys = Object.values(STEP_KEYS)
    .flat()
    .filter((key) => !(key in configSchema.shape));
  expect(missing(stepKeys, "docs/line.md")).toEqual([]);
});

test.each(pages)("the links in %s lead somewhere", (page) => {
  const targets = [...read(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, path]) =>
    join(PACKAGE, dirname(page), path),
  );
  expect(targets.filter((path) => !existsSync(path))).toEqual([]);
});
