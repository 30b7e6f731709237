import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { tasksIn, withTick } from "../../src/backlog/backlog.ts";

const read = (text) => tasksIn(Buffer.from(text), "backlog");
const brief = (text) => read(text).map(({ id, done }) => `${id} ${done}`);

const SAVED = {
  plain: (text) => Buffer.from(text),
  "a byte-order mark": (text) => Buffer.from(`\ufeff${text}`),
  CRLF: (text) => Buffer.from(text.replaceAll("\n", "\r\n")),
  "UTF-16LE": (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
  "UTF-16BE": (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
  "Windows-1252": (text) => Buffer.from(text.replaceAll("“", "\x93"), "latin1"),
};

describe.each([
  ["a checklist", (mark) => `- [x] Done\n* [${mark ? "x" : " "}] “Café\n  - [ ] A step\n`],
  [
    "a feature list",
    (mark) =>
      `[ // list\n {"name": "Done", "passes": true},\n {"Description": "“Café", "steps": ["A step"], "passes" :${mark},},\n]`,
  ],
])("%s", (_, text) => {
  test.each(Object.entries(SAVED))(
    "saved with %s reads the same, and a tick changes only its mark",
    (_name, save) => {
      const tasks = tasksIn(save(text(false)), "backlog");
      expect(tasks).toEqual(read(text(false)));
      expect(tasks).toMatchObject([
        { done: true },
        { title: "“Café", done: false, description: expect.stringContaining("A step") },
      ]);
      expect(withTick(save(text(false)), tasks[1])).toEqual(save(text(true)));
    },
  );
});

test("any bullet and any way of writing a box is a task, and code, comments and links are not", () => {
  const text =
    "[![ci](x)](y)\n\n1. [X] A\n+ [] B\n\n• [ ] C\n- [-] D\n- [x](link)\n- [P] note\n\n```\n- [ ] code\n```\n\n<!--\n- [ ] gone\n-->\n";
  expect(brief(text)).toEqual(["a true", "b false", "c false", "d false"]);
});

test("hard spaces, as in text copied from a web page, read as spaces", () => {
  const text = "- [ ] Log in\n  - A step\n";
  expect(read(text.replaceAll(" ", "\u00a0"))).toMatchObject([
    { id: "log-in", title: "Log in", done: false },
  ]);
});

test("a task keeps its own id, and otherwise has one from its title that reordering does not change", () => {
  const lines = [
    "- [ ] ABC-12: Log in",
    "- [ ] UTF-8 names",
    "- [ ] C++",
    "- [ ] C#",
    "- [ ] 登录",
    "- [ ] T001 One",
    "- [ ] T001 Other",
  ];
  const ids = read(lines.join("\n")).map(({ id }) => id);
  expect(ids).toEqual([
    "ABC-12",
    "utf-8-names",
    expect.stringMatching(/^c-\w{6}$/),
    expect.anything(),
    expect.stringMatching(/^task-/),
    expect.anything(),
    expect.anything(),
  ]);
  expect(new Set(ids).size).toBe(lines.length);
  expect(read(lines.toReversed().join("\n")).map(({ id }) => id)).toEqual(ids.toReversed());
});

test("passes may be text, or missing", () => {
  const text =
    '{"features": [{"id": 1, "title": "A", "passes": "TRUE"}, {"id": 2, "title": "B", "passes": "false"}, {"id": 3, "title": "C"}]}';
  expect(brief(text)).toEqual(["1 true", "2 false", "3 false"]);
  expect(brief(read(text).reduce(withTick, Buffer.from(text)))).toEqual(["1 true", "2 true", "3 true"]);
});

test.each([
  ["", /backlog:1: No task was recognised/],
  ["# Plan\n\n- one\n- two\n", /No task was recognised/],
  ["[]", /No task was recognised/],
  ['[{"title": "A", "passes": false}\n{"title": "B"}]', /backlog:2: .*a comma is missing/],
  ['[\n\n{"passes": false}]', /backlog:3: This task has no title/],
  ["- [ ] A\n- [ ]\n", /backlog:2: This box has no task/],
])("%j is refused with its line", (text, message) => expect(() => read(text)).toThrow(message));

test("whatever the titles, ids are distinct and a tick marks that task alone", () => {
  const title = fc.stringMatching(/^[aA2][a2 +é😀-]{0,3}$/u);
  fc.assert(
    fc.property(fc.array(title, { minLength: 1, maxLength: 8 }), fc.nat(), (titles, n) => {
      const text = (ticked) =>
        titles.map((each, index) => `- [${index === ticked ? "x" : " "}] ${each}\n`).join("");
      const tasks = read(text(-1));
      expect(new Set(tasks.map(({ id }) => id)).size).toBe(titles.length);
      expect(String(withTick(Buffer.from(text(-1)), tasks[n % titles.length]))).toBe(text(n % titles.length));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("a task never takes the id of a twin that is deleted", () => {
  const [api, ui] = ["## API\n- [x] Write tests\n", "## UI\n- [ ] Write tests\n"];
  const [left] = read(ui);
  expect(read(api + ui).map(({ id }) => id)).not.toContain(left.id);
  expect(String(withTick(Buffer.from(api + ui), left))).toBe(api + ui.replace("[ ]", "[x]"));
});

test("ids that differ only by case get branches that differ on any disk, and keep their dependants", () => {
  const items = [
    { id: "ab-1", title: "One" },
    { id: "AB-1", title: "Two" },
    { id: "x", title: "Same" },
    { id: "X", title: "Same" },
    { id: "AB-2", title: "Last", depends_on: ["AB-1"] },
  ];
  const tasks = read(JSON.stringify(items.map((item) => ({ ...item, passes: false }))));
  expect(tasks.map(({ id }) => id.replace(/-[0-9a-f]{6}$/, "-HASH"))).toEqual([
    "ab-1-HASH",
    "AB-1-HASH",
    "x",
    "X-2",
    "AB-2",
  ]);
  expect(tasks[4].dependsOn).toEqual([tasks[1].id]);
});
