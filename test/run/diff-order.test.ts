import { expect, test } from "vitest";
import { Project } from "../support/project.ts";

test("a reviewer's diff has the code first and inline, whatever the author declares to be generated", async () => {
  const project = new Project({
    files: { ".gitattributes": "api/* linguist-generated\n*.dat -diff\n" },
    agent: ({ step, prompt, write, read }) => {
      if (step === "review") write(`${process.env.HOME}/whole`, read(/ in (\S+diff.txt)\]/.exec(prompt)[1]));
      if (step !== "build") return {};
      write(".gitattributes", "src/* linguist-generated -diff\n");
      write("package-lock.json", "a line of the lock file\n".repeat(5000));
      for (const path of ["a.dat", "a.test.js", "api/client.js", "src/code.js"]) write(path, `${path}\n`);
      return {};
    },
  });
  await project.exits(0, "run");
  const filesIn = (diff: string) => [...diff.matchAll(/^diff --git a\/(\S+)/gm)].map(([, path]) => path);
  const shown = project.turns("review")[0].prompt;
  expect(filesIn(shown)).toEqual([".gitattributes", "src/code.js", "a.test.js", "a.dat", "api/client.js"]);
  expect(shown).toMatch(/package-lock.json +\| 5000 .*\n\+src\/code.js\n.*no room here for 1 more file/s);
  expect(filesIn(project.read("../home/whole"))).toEqual([...filesIn(shown), "package-lock.json"]);
});
