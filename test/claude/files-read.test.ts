// The real programs read files and stop half-way. The next session's brief lists what they read.
import { expect, test } from "vitest";
import { filesReadIn } from "../../src/runner/actions/files-read.ts";
import { codex, DONE, opencode, projectOf, WORK } from "../support/agents.ts";
import { BUILDING, claudeProject, REVIEWING } from "../support/claude.ts";
import { slowTest } from "../support/full.ts";
import { bash, report, use, writeFile } from "../support/model.ts";

const PARTIAL = { outcome: "partial", why_stopped: "Out of room", next: ["The rest"] };
const names = Array.from({ length: 14 }, (_, index) => `lib/${index}.txt`);
const files = Object.fromEntries(names.map((name) => [name, "text\n"]));
const readIn = ({ prompt }) => /^Read by earlier sessions.*: (.*)/m.exec(prompt)?.[1].split(", ");

test("Claude Code's last twelve are listed, without those that it changed, and a cold reviewer sees none", async () => {
  const read = (file_path) => use("Read", { file_path });
  const { project, model } = await claudeProject({ files }, ({ prompt }) =>
    prompt.includes(BUILDING) && !prompt.includes("<brief>")
      ? [
          bash(`cat ${names.join(" ")} TODO.md .git/HEAD; ls lib`),
          ...["lib/0.txt", "src/app.txt", "src/none.txt"].map(read),
          writeFile("src/app.txt", "changed\n"),
          report(PARTIAL),
        ]
      : [report()],
  );
  await project.exits(0, "run");

  expect(readIn(model.openings("<brief>")[0])).toEqual(["lib/0.txt", ...names.slice(3).toReversed()]);
  expect(model.openings(REVIEWING)[0].body).not.toMatch(/lib\/\d+\.txt/);
});

async function expectListed(subject, reading) {
  const { project, model } = await projectOf(
    subject,
    { files, steps: { build: {}, land: {} } },
    ({ prompt }) => (prompt.includes("<brief>") ? [DONE] : [...reading, WORK, { report: PARTIAL }]),
  );
  await project.exits(0, "run");
  expect(readIn(model.requests.at(-1))).toEqual(["lib/2.txt", "lib/1.txt"]);
}

test("Codex's are those that its commands name", () =>
  expectListed(codex, [{ shell: "sed -n 1,9p lib/1.txt" }, { shell: "cd lib && cat 2.txt" }]));

slowTest("an ACP agent's are those of its reads and its commands", () =>
  expectListed(opencode, [
    { call: { name: "read", input: { filePath: "lib/1.txt" } } },
    { shell: "cat lib/2.txt" },
  ]),
);

test("a `command` agent's are its `files_read`, as are those of an older journal", () => {
  const turns = [
    { trace: {}, filesRead: ["a", "b", "changed"] },
    { trace: {}, filesRead: null },
    { trace: { read: ["c", "a"] }, filesRead: ["a", "c", "written"] },
  ];
  expect(filesReadIn([{ turns }], ["changed"])).toEqual(["b", "c", "a"]);
});
