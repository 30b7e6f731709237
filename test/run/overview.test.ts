import { rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Project } from "../support/project.ts";

test("`status` keeps its answer, and drops it at a change to anything that it rests on", async () => {
  const project = new Project({
    tasks: ["One", "Two"],
    agent: ({ task }) => (task === "two" ? { outcome: "blocked", why_stopped: "No key." } : undefined),
  });
  const kept = join(project.root, ".git/lineage/overview.json");
  const states = async () => (await project.json("status")).tasks.map(({ state }) => state).join(" ");
  await project.exits(1, "run");

  const first = (await project.exits(0, "status")).stdout;
  const { ino } = statSync(kept);
  expect((await project.exits(0, "status")).stdout).toBe(first);
  expect(statSync(kept).ino).toBe(ino);

  await project.exits(2, "retry");
  expect((await project.json("retry", "--all")).tasks).toEqual(["two"]);
  expect(await states()).toBe("done open");
  project.write({ "TODO.md": "- [x] One\n- [x] Two\n" });
  expect(await states()).toBe("done done");
  project.write({ "TODO.md": "- [ ] One\n- [ ] Two\n" });
  expect(await states()).toBe("done open");
  project.git("update-ref", "refs/heads/main", "HEAD~2");
  expect(await states()).toBe("open open");
  writeFileSync(kept, '{"stamp');
  expect(await states()).toBe("open open");
  rmSync(join(project.root, "lineage.yaml"));
  await project.exits(2, "status");
});
