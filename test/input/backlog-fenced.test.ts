import { expect, test } from "vitest";
import { tasksIn, withTasks, withTick } from "../../src/backlog/backlog.ts";
import { parseBacklog } from "../../src/backlog/parse.ts";

const read = (text, readAs) => tasksIn(Buffer.from(text), "backlog", readAs);
const titles = (text, readAs) => read(text, readAs).map(({ title }) => title);
const ways = (text) => parseBacklog(Buffer.from(text)).readings?.map(({ name }) => name) ?? [];
const fence = (body, language = "json") => `\`\`\`${language}\n${body}\n\`\`\`\n`;
const [A, B] = ['{"description": "A", "passes": true}', '{"description": "B", "passes": false}'];
const LIST = fence(`[\n  ${A},\n  ${B}\n]`);
const YAML = fence("tasks:\n  - {title: A, done: true}\n  - title: B\n    done: false", "yaml");

test.each([
  ["only a fence", LIST],
  ["a fence with no language that is left open", `\`\`\`\n[${A}, ${B}]\n`],
  ["a list among prose", `# Plan\n\nStatus: begun\n\n## Task List\n\n${LIST}\n## Rules\n\nSet \`passes\`.\n`],
  ["a list for each phase", `# Plan\n## Base\n${fence(`[${A}]`)}## Top\n${fence(`[${B}]`)}`],
  ["an object for each task", `# Plan\n### Task 1: Format it\n${fence(A)}### Task 2: Sample it\n${fence(B)}`],
  ["YAML", `Owner: me\n\n# Plan\n\nThe work.\n\n${YAML}`],
  ["other JSON beside it", `## Tasks\n${LIST}## Setup\n${fence('{"name": "db", "state": "running"}')}`],
  ["an example beside it", `## Tasks\n${LIST}## Rules\nAdd one like this:\n${fence(A)}`],
  ["a closing checklist", `## Tasks\n${LIST}## Success criteria\n- [ ] X\n- [ ] Y\n- [ ] Z\n`],
])("%s is read, and ticked in place", (_, lf) => {
  for (const text of [lf, lf.replaceAll("\n", "\r\n")]) {
    const tasks = read(text);
    expect(tasks.map(({ title, done }) => `${title} ${done}`)).toEqual(["A true", "B false"]);
    expect(String(withTick(Buffer.from(text), tasks[1]))).toBe(text.replace("false", "true"));
  }
});

test.each([
  ["under a box", `## Tasks\n\n- [ ] X\n\n${LIST}`],
  ["before the boxes", `## Tasks\n\n${LIST}\n- [ ] X\n`],
  ["under a heading of its own", `- [ ] X\n\n## Example file\n\n${LIST}`],
  ["that the prose calls one", `- [ ] X\n\n## Notes\n\nFor example:\n\n${LIST}`],
  ["of an answer", `- [ ] X\n\n## API\n\n${fence('{"tasks": [{"name": "A", "status": "open"}]}')}`],
  ["in a comment", `- [ ] X\n\n## Tasks\n<!--\n${LIST}-->\n`],
  ["in a longer fence", `- [ ] X\n\n## Tasks\n\`\`\`\`md\n${LIST}\`\`\`\`\n`],
])("a checklist with an example %s has no other reading", (_, text) => {
  expect(titles(text)).toEqual(["X"]);
  expect(ways(text)).not.toContain("fence");
});

test("under Task headings, blocks are the tasks only if each heading has one", () => {
  const plan = (...blocks) =>
    blocks.map((block, n) => `## Task ${n + 1}: Part\n\nBuild it.\n\n${block}`).join("");
  const block = (id, status) => fence(JSON.stringify({ id, title: `Do ${id}`, status }));
  expect(read(plan(block(1, "done"), block(2, "todo"))).map(({ done }) => done)).toEqual([true, false]);
  expect(titles(plan(block(7, "active"), "", ""))).toHaveLength(3);
});

test("a document that only shows some JSON has no tasks", () => {
  const text = `# Design\n\nThe server answers\n\n${fence('[{"name": "db", "status": "active"}]')}`;
  expect(() => read(text)).toThrow(/No task was recognised/);
});

test("where either could be the plan, both are offered and either can be chosen", () => {
  const likely = `## Tasks\n${LIST}## Before you leave\n- [ ] X\n`;
  expect([ways(likely), titles(likely, "boxes")]).toEqual([["fence", "boxes"], ["X"]]);
  const unlikely = `- [ ] X\n\n## Notes\n${fence(B)}`;
  expect([ways(unlikely), titles(unlikely, "fence")]).toEqual([["boxes", "fence"], ["B"]]);
});

test("a broken block is refused with its line if it is the plan, and otherwise does no harm", () => {
  const broken = fence(`[\n${A}\n${B}]`);
  expect(() => read(`## Tasks\n${broken}## Done when\n- [ ] X\n`)).toThrow(/backlog:5: .*a comma is missing/);
  expect(() => read(`# Plan\n${fence("tasks:\n  - title: A: B", "yaml")}`)).toThrow(
    /backlog:4: .*not valid YAML/,
  );
  expect(titles(`- [ ] X\n\n## Notes\n${fence('{"passes": false, ...}')}`)).toEqual(["X"]);
});

test("the prose around a task's block is its background", () => {
  const [a, b] = read(`## Cart\nSum it.\n${fence(A)}## Tax\n${fence(B)}By region.\n`);
  expect([a.background, b.background]).toEqual([
    "Under the heading: Cart\n\nSum it.",
    "Under the heading: Tax\n\nBy region.",
  ]);
});

test.each([LIST, YAML])("new tasks go inside the block", (block) => {
  const newTasks = [{ title: "C", description: "", steps: [], after: [] }];
  const { bytes } = withTasks(Buffer.from(`## Tasks\n${block}\nThe end.\n`), "backlog", { newTasks });
  expect(titles(bytes)).toEqual(["A", "B", "C"]);
  expect(String(bytes)).toMatch(/```\n\nThe end\.\n$/);
});
