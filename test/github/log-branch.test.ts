import { beforeEach, expect, test } from "vitest";
import { Host, projectWith, requireGh, states } from "./host.ts";

beforeEach(requireGh);

test("with log: branch, a pull request has only its work, and other clones learn of it, of a park and of the merge", async () => {
  const repo = projectWith({
    config: { backlog: { github: { label: "lineage" } }, via: "pr", log: "branch" },
    agent: ({ task, write }) => {
      if (task === "3") return { outcome: "blocked", why_stopped: `Is ${process.env.SHOP_TOKEN} the key?` };
      write(`src/${task}.txt`, "made\n");
      return {
        state: `Built ${task}.`,
        keep: [{ what: `File ${task}`, why: "In use", paths: [`src/${task}.txt`] }],
      };
    },
  });
  repo.env.SHOP_TOKEN = "a1b2c3d4e5f6g7h8";
  const host = await Host.withGh(repo);
  for (const title of ["Merged", "Declined", "Stuck"]) host.issue(title);
  await repo.exits(1, "run");
  expect(host.git("diff", "--name-only", "main", "lineage/1")).toBe("src/1.txt");
  expect(host.pulls[0].body).toMatch(/Built 1\.[^]*File 1/);
  expect(host.git("log", "-p", "lineage/log")).toMatch(/^(?![^]*a1b2c3)[^]*Is \[masked\] the key/);
  expect(repo.git("status", "--porcelain")).toBe("");

  const colleague = host.clone();
  host.logIn(colleague);
  const seen = async () => {
    colleague.git("pull", "-q", "--prune");
    const keeps = (await colleague.json("pickup")).keep.map(({ what }) => what);
    return { ...states(await colleague.json("status")), keeps };
  };
  expect(await seen()).toEqual({ 1: "waiting", 2: "waiting", 3: "parked", keeps: ["File 1", "File 2"] });

  // The base moves, so both commits are made anew. Then only the host knows what its squash is of.
  colleague.commit({ "src/other.txt": "other\n" });
  colleague.git("push", "-q");
  await repo.exits(1, "run");
  expect(host.git("rev-parse", "lineage/1~")).toBe(host.git("rev-parse", "main"));
  colleague.git("fetch", "-q");
  colleague.git("switch", "-q", "lineage/1");
  colleague.commit({ "src/1.txt": "polished\n" });
  colleague.git("push", "-q");
  colleague.git("switch", "-q", "main");
  colleague.git("branch", "-q", "-D", "lineage/1");
  host.merge("lineage/1");
  host.pulls[0].merge_commit_sha = host.git("rev-parse", "main");
  host.pulls[1].state = "closed";
  expect(states(await repo.json("run"))).toEqual({ 1: "done", 2: "parked", 3: "parked" });
  host.issues[0].state = "open";
  // A parked task's keeps hold, as they do on the base.
  expect(await seen()).toEqual({ 1: "done", 2: "parked", 3: "parked", keeps: ["File 1", "File 2"] });
  expect(host.git("ls-tree", "--name-only", "lineage/log:.lineage/log").match(/\d-landed/g)).toEqual([
    "1-landed",
  ]);
  expect((await colleague.json("pickup", "1")).drift.from).toBe(host.git("rev-parse", "main"));
  expect(repo.turns()).toHaveLength(3);
});
