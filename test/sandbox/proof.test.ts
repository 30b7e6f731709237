import { expect, test } from "vitest";
import { HALF, SUM } from "../proof/support.ts";
import { boxed } from "./support.ts";

const write = (files) =>
  Object.entries(files)
    .map(([path, text]) => `cat > ${path} <<'END'\n${text}END`)
    .join("\n");
const claim = (command) =>
  `cat > "$LINEAGE_REPORT" <<'END'\n${JSON.stringify({ outcome: "done", state: "Did it.", verified: [{ fact: "The command halves", command }] })}\nEND`;

test("in the sandbox a change is proved, a claim is run on the commit, and the agent cannot reach where that happens", async (context) => {
  const project = boxed(context, {
    files: { ...SUM, ".gitignore": "cli.mjs\n" },
    config: { test: "node --test", proof: "require" },
    // The first turn's claim rests on a file that git ignores.
    build: `${write({ ...HALF, "cli.mjs": 'import { half } from "./lib/sum.mjs";\nconsole.log("half of 8 is", half(8));\n' })}
touch ../clean/$LINEAGE_SLOT/planted && exit 1
if [ $LINEAGE_START = resume ]; then mv cli.mjs half.mjs; fi
${claim('node $(ls cli.mjs half.mjs 2>/dev/null || echo none) && ! touch "$HOME/escaped"')}`,
  });
  await project.exits(0, "run");
  const { stdout: prompts } = await project.exits(0, "logs", "--prompts");
  expect(prompts).toContain('A report claims "The command halves", but in a clean checkout');
  expect(prompts).toMatch(
    /<proof>\nproved: 1 new test fails[\s\S]*The author claims: The command halves[\s\S]*half of 8 is 4[\s\S]*<\/proof>/,
  );
  expect(project.entries()[0]).toMatch(/Claim: The command halves\. .* passed \([\s\S]*half of 8 is 4/);
  expect(project.has("../home/escaped")).toBe(false);
});

test("a second try does not get what the first left in a temporary file of set-up's", async (context) => {
  const config = {
    setup: "echo empty > /tmp/db",
    test: "grep -q seeded /tmp/db || { echo seeded > /tmp/db; false; }",
  };
  expect((await boxed(context, { config }).exits(1, "run")).stderr).toContain("The base is red");
});
