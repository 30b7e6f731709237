import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PROFILES } from "../../src/agents/registry.ts";
import { BUILT_IN_AGENTS } from "../../src/project/config/agents.ts";
import { PACKAGE } from "../support/scratch.ts";

const yes = (can: boolean) => (can ? "yes" : "no");

// On a failure, the expected text is the table to put in the page.
test("the table of abilities in the docs is what the adapters declare", () => {
  const head = [
    "Agent",
    "Tested at",
    "Resume",
    "Fork",
    "In another clone",
    "Cold seal",
    "Confined by",
    "Usage from",
  ];
  const rows = [...PROFILES].map(([name, { title, tested, abilities, sealed, confinedBy, usageFrom }]) => [
    `${title} (\`${name}\`)`,
    tested,
    ...[abilities.resume, abilities.fork, abilities.move].map(yes),
    sealed,
    confinedBy,
    usageFrom,
  ]);
  const table = [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |\n`).join("");

  const page = readFileSync(join(PACKAGE, "docs/reference/agents.md"), "utf8");
  const unpadded = page.replace(/ +\|/g, " |").replace(/-{4,}/g, "---");
  expect(/^\| Agent \|.*\n(\|.*\n)*/m.exec(unpadded)?.[0]).toBe(table);
});

test("every agent that works by name has a profile", () => {
  expect(Object.keys(BUILT_IN_AGENTS)).toEqual([...PROFILES.keys()]);
});
