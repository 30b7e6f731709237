import { expect, test } from "vitest";
import { BUILDING, claudeProject, MERGING, RETURNING, REVIEWING } from "../support/claude.ts";
import { bash, report, use, writeFile } from "../support/model.ts";

const FEATURES = ["add", "move", "search", "draw", "store"];
const TEST = "sh run-tests.sh";
/** Only the builder's conversation ever holds this. */
const thought = (feature) => `PRIVATE-THOUGHT-ON-${feature}`;

test("a drafting session reads the checkout, cannot change it, and its tasks are added as it wrote them", async () => {
  const next = ["Add a login\nIt depends on OAuth-2.\n- It works", "Add a logout\nAfter: 1"];
  const { project, model } = await claudeProject({}, () => [
    use("Read", { file_path: "src/app.txt" }),
    writeFile("src/new.txt", "new\n"),
    report({ next }),
  ]);
  await project.exits(0, "draft", "Let people log in");
  expect(model.requests.flatMap(({ toolResult }) => toolResult?.isError ?? [])).toEqual([false, true]);
  expect(project.git("status", "--porcelain")).toBe(" M TODO.md");
  expect((await project.json("tasks")).tasks.slice(1)).toMatchObject([
    { title: "Add a login", description: "- It depends on OAuth-2.\n- It works", depends_on: [] },
    { title: "Add a logout", depends_on: ["add-a-login"] },
  ]);
});

test("five features go through a failed review, a resumed fix and a conflict, to five green commits", async () => {
  const files = {
    "features.json": JSON.stringify(
      FEATURES.map((id) => ({ id, description: `Build ${id}`, passes: false })),
      null,
      2,
    ),
    "run-tests.sh": "! grep -rnE 'BROKEN|^<<<<<<<' src\n",
    "src/index.txt": "exports:\n",
  };
  const { project, model } = await claudeProject(
    { files, config: { backlog: "features.json", test: TEST } },
    ({ prompt }) => {
      const feature = /\(id: (\w+)\)/.exec(prompt)?.[1];
      if (prompt.includes(REVIEWING)) {
        const findings = [
          { severity: "major", file: "src/move.txt", line: 1, text: "An unknown column is accepted" },
        ];
        return [report(feature === "move" && !prompt.includes("+checks the column") ? { findings } : {})];
      }
      if (prompt.includes(RETURNING)) return [writeFile("src/move.txt", "checks the column\n"), report()];
      if (prompt.includes(MERGING)) {
        return [
          use("Read", { file_path: "src/index.txt" }),
          writeFile("src/index.txt", "exports:\ntheirs\ndraw\n"),
          report(),
        ];
      }
      const overlap = [
        use("Read", { file_path: "src/index.txt" }),
        {
          ...writeFile("src/index.txt", "exports:\ndraw\n"),
          before: () => project.commit({ "src/index.txt": "exports:\ntheirs\n" }),
        },
      ];
      return [
        { ...writeFile(`src/${feature}.txt`, `${feature}\n`), text: thought(feature) },
        ...(feature === "draw" ? overlap : []),
        bash(TEST),
        report({ state: `Built ${feature}.` }),
      ];
    },
  );

  await project.exits(0, "run");

  expect(project.landed()).toEqual(FEATURES);
  expect(project.git("rev-list", "--count", "main")).toBe("7");
  project.expectEveryCommitGreen(TEST);
  expect(project.read("src/index.txt")).toBe("exports:\ntheirs\ndraw\n");
  expect(project.read("src/move.txt")).toBe("checks the column\n");
  expect(JSON.parse(project.read("features.json")).every(({ passes }) => passes)).toBe(true);
  expect(project.git("status", "--porcelain")).toBe("");
  expect(project.git("branch", "--format=%(refname:short)")).toBe("main");
  expect(project.entries()).toHaveLength(5);
  expect(model.requests.filter(({ toolResult }) => toolResult?.isError)).toEqual([]);

  // Nothing was redone, and each builder saw its own task alone.
  const builders = model.openings(BUILDING);
  expect(builders).toHaveLength(5);
  for (const { body } of builders) expect(body).not.toContain("PRIVATE-THOUGHT");

  const fixes = model.openings(RETURNING);
  expect(fixes).toHaveLength(1);
  expect(fixes[0].session).toBe(builders[1].session);
  expect(fixes[0].body).toContain(thought("move"));
  expect(fixes[0].prompt).toContain("An unknown column is accepted");

  const [reviews, merges] = [REVIEWING, MERGING].map((text) =>
    model.requests.filter(({ prompt }) => prompt.includes(text)),
  );
  expect([model.openings(REVIEWING).length, model.openings(MERGING).length]).toEqual([7, 1]);
  for (const { body, session } of [...reviews, ...merges]) {
    expect(body).not.toContain("PRIVATE-THOUGHT");
    expect(body).not.toContain(BUILDING);
    expect(builders.map((builder) => builder.session)).not.toContain(session);
  }
  for (const { body } of reviews) expect(body).not.toMatch(/Built \w+\./);
  expect(reviews[2].prompt).toContain("An unknown column is accepted");

  // Claude Code's totals run on across the resume, and each request is still counted once.
  const { usage } = await project.json("status");
  expect(usage).toMatchObject(model.billed());
  const visits = await project.visits();
  const fix = visits.find(({ memory }) => memory?.used === "resume");
  expect(fix.usage).toMatchObject(
    model.billed(model.requests.filter(({ prompt }) => prompt.includes(RETURNING))),
  );
  expect(fix.usage.usd).toBeGreaterThan(0);
  expect(fix.usage.usd).toBeLessThan(visits[0].usage.usd);

  const [requests, tip] = [model.requests.length, project.git("rev-parse", "main")];
  expect((await project.exits(0, "run")).stdout).toContain("Nothing to do");
  expect([model.requests.length, project.git("rev-parse", "main")]).toEqual([requests, tip]);
});
