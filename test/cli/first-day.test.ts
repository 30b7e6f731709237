// Output that new users misread on their first day.
import { expect, test } from "vitest";
import { describeJoinedTitles } from "../../src/backlog/joined-titles.ts";
import { parseBacklog } from "../../src/backlog/parse.ts";
import { wrap } from "../../src/frontends/cli/wrap.ts";
import { Project } from "../support/project.ts";

const AS_TERMINAL = `--import=${new URL("../support/terminal.mjs", import.meta.url)}`;
const DESCRIBED = 'Fix Ordinal for negative numbers\n  Ordinal(-1) gives "-1th". It should give "-1st".';

test.each([
  [`- [ ] ${DESCRIBED}`, true],
  ["- [ ] Fix the parser\n  parse() drops the last line.", true],
  [`- [x] ${DESCRIBED}`, false],
  [`- [ ] ${DESCRIBED.replace("\n", "\n\n")}`, false],
  ["- [ ] Refuse a card whose title is blank, or whose column is not one of\n  the board's", false],
])("a description that was read as a title is pointed out: %j", (text, isNoted) => {
  const { tasks } = parseBacklog(Buffer.from(`${text}\n`), undefined);
  expect(describeJoinedTitles(tasks) !== undefined).toBe(isNoted);
});

test.each([
  ["one two three four five six", "one two three four\nfive six"],
  ["  one two three four five", "  one two three four\n  five"],
  ["Then run `lineage retry one`.", "Then run\n`lineage retry one`."],
  ["Try again:  lineage retry one && lineage run", "Try again:\nlineage retry one && lineage run"],
  ["Type this\n  git config user.name Ana", "Type this\n  git config user.name Ana"],
  ["\u{f0000}bold\u{f0001}one two\u{f0002} three four", "\u{f0000}bold\u{f0001}one two\u{f0002} three four"],
])("prose is wrapped at words, and a command never: %j", (text, expected) => {
  expect(wrap(text, 20)).toBe(expected);
});

test("a joined title is explained, a terminal's lines fit, and the logs name the commit", async () => {
  const project = new Project({ tasks: [DESCRIBED] });
  for (const command of [["tasks"], ["doctor"], ["run", "--dry-run"]])
    expect((await project.exits(0, ...command)).stdout).toContain("put a blank line above it");
  expect((await project.exits(2, "log")).stderr).toContain("lineage search");

  project.env.NODE_OPTIONS = AS_TERMINAL;
  const shown = [(await project.exits(0, "tasks")).stdout];
  const { stdout, stderr } = await project.exits(0, "run");
  expect(stderr).toMatch(/\[fix-ordinal\S*\]/);
  shown.push(stdout, (await project.exits(0, "tree")).stdout);
  shown.push((await project.exits(2, "tasks", "lineage.yaml")).stderr);
  expect(shown.flatMap((text) => text.split("\n")).filter(({ length }) => length > 80)).toEqual([]);
  const commit = project.git("rev-parse", "HEAD").slice(0, 7);
  expect((await project.exits(0, "logs")).stdout).toContain(`landed as ${commit}`);
});

test("init names a backlog that is yet to be committed, and the page about other agents", async () => {
  const project = new Project();
  project.write({ "PLAN.md": "- [ ] One\n" });
  const { stdout, stderr } = await project.exits(0, "init", "--force", "--backlog", "PLAN.md");
  expect(stdout).toContain("Commit both files, and PLAN.md too.");
  expect(stderr).toContain('"Any program" in the manual\'s docs/reference/agents.md');
});
