// One scene for the landing queue, which a local run and a fleet must play alike.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { Project } from "./project.ts";

const GREEN = "! { test -f src/one.txt && test -f src/two.txt && ! test -f src/adapter.txt; }";

/** Three tasks, of which two are red together. No landing's tests end before three of them have begun. */
export function clashingProject() {
  const project = new Project({
    tasks: ["One", "Two", "Three"],
    config: { test: "sh suite.sh", steps: { build: {}, land: {} } },
    agent: ({ step, write }) => {
      if (step !== "land") return;
      write("src/adapter.txt", "x");
      return {};
    },
  });
  const tested = join(project.scratch, "tested");
  const suite = `if grep -q '\\[x\\]' TODO.md; then
  git rev-parse HEAD >> ${tested}
  until [ "$(wc -l < ${tested})" -ge 3 ]; do sleep 0.1; done
fi
${GREEN}
`;
  project.commit({ "suite.sh": suite });
  return project;
}

export function expectTestedSideBySide(project) {
  const tested = readFileSync(join(project.scratch, "tested"), "utf8").trim().split("\n");
  const landed = project.git("rev-list", "--first-parent", "main~3..main").split("\n");
  expect(project.landed().toSorted()).toEqual(["one", "three", "two"]);
  expect(tested).toEqual(expect.arrayContaining(landed));
  // Only the later of the two is blamed, and the third task does not wait for its repair.
  const blamed = project.turns("land").map(({ task }) => task);
  expect(blamed).toEqual([project.landed().findLast((task) => task !== "three")]);
  expect(project.landed().at(-1)).toBe(blamed[0]);
  expect(project.read("TODO.md")).toBe("- [x] One\n- [x] Two\n- [x] Three\n");
  project.expectEveryCommitGreen(GREEN);
}
