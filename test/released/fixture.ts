// A project as plain files with no path of its machine in them, and back again.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { PACKAGE, Project } from "../support/project.ts";
import { withAgent } from "./scenario.ts";

export const RELEASED = join(PACKAGE, "test/released");

/** Records name commits that no branch holds. These refs carry them through the export. */
const LOOSE = "refs/loose";

export const recordsOf = ({ root }) => join(root, ".git/lineage");

/** Spelt out here, because a release must look for worktrees where the last one left them. */
export function stateOf({ home, root }) {
  const id = createHash("sha256").update(join(root, ".git")).digest("hex").slice(0, 10);
  return join(home, ".local/state/lineage", `repo-${id}`);
}

export function filesIn(folder) {
  const paths = existsSync(folder) ? readdirSync(folder, { recursive: true }) : [];
  return paths.filter((path) => statSync(join(folder, path)).isFile()).toSorted();
}

function copy(from, to, paths, edit) {
  for (const path of paths) {
    mkdirSync(dirname(join(to, path)), { recursive: true });
    writeFileSync(join(to, path), edit(readFileSync(join(from, path), "utf8")));
  }
}

export function save(project, folder, facts) {
  const state = stateOf(project);
  const neutral = (text) =>
    text
      .replaceAll(state, "{{state}}")
      .replaceAll(project.scratch, "{{scratch}}")
      .replace(/"boot":"[^"]*"/g, '"boot":"an earlier one"');
  rmSync(folder, { recursive: true, force: true });
  copy(recordsOf(project), join(folder, "records"), filesIn(recordsOf(project)), neutral);

  const worktrees = {};
  for (const slot of readdirSync(state).filter((name) => /^\d+$/.test(name))) {
    const git = (...args) => project.git("-C", join(state, slot), ...args);
    worktrees[slot] = git("branch", "--show-current") || git("rev-parse", "HEAD");
    const uncommitted = git("ls-files", "--modified", "--others").split("\n").filter(Boolean);
    copy(
      state,
      join(folder, "state"),
      [`${slot}.json`, ...uncommitted.map((path) => join(slot, path))],
      neutral,
    );
  }

  const objects = project.git("cat-file", "--batch-all-objects", "--batch-check");
  for (const [, commit] of objects.matchAll(/^(\w+) commit/gm))
    project.git("update-ref", `${LOOSE}/${commit}`, commit);
  writeFileSync(join(folder, "history.txt"), `${project.git("fast-export", "--all")}\n`);
  const manifest = { savedAt: new Date().toISOString(), worktrees, ...facts };
  writeFileSync(join(folder, "manifest.json"), `${JSON.stringify(manifest, null, 2)}\n`);
}

/** The command's clock stands a minute after the project was saved. */
export function restore(folder) {
  const project = withAgent(new Project());
  const manifest = JSON.parse(readFileSync(join(folder, "manifest.json"), "utf8"));
  project.secondsAhead = (Date.parse(manifest.savedAt) - Date.now()) / 1000 + 60;

  const { root: cwd, env } = project;
  const input = readFileSync(join(folder, "history.txt"));
  execFileSync("git", ["fast-import", "--quiet", "--force"], { cwd, env, input });
  const loose = project.git("for-each-ref", "--format=delete %(refname)", LOOSE);
  execFileSync("git", ["update-ref", "--stdin"], { cwd, env, input: `${loose}\n` });
  project.git("reset", "-q", "--hard");

  const state = stateOf(project);
  for (const [slot, head] of Object.entries(manifest.worktrees))
    project.git("worktree", "add", "-q", join(state, slot), head);
  const placed = (text) => text.replaceAll("{{state}}", state).replaceAll("{{scratch}}", project.scratch);
  for (const [name, to] of Object.entries({ records: recordsOf(project), state }))
    copy(join(folder, name), to, filesIn(join(folder, name)), placed);
  return { project, manifest };
}
