// Each folder here was written by a release. A failure is fixed in the code, and never in the folder.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { PACKAGE } from "../support/project.ts";
import { carryOn, readingOf } from "./carry-on.ts";
import { filesIn, RELEASED, restore } from "./fixture.ts";

const releases = readdirSync(RELEASED).filter((name) => /^\d/.test(name));

test("this version has its folder", () => {
  const { version } = JSON.parse(readFileSync(join(PACKAGE, "package.json"), "utf8"));
  expect(releases, "run `npm run fixtures`").toContain(version);
});

describe.each(releases)("release %s", (release) => {
  const folder = join(RELEASED, release);
  const read = (path) => readFileSync(join(folder, path), "utf8");
  const interfaces = read("interfaces.txt").trimEnd().split("\n");

  test("its project reads the same, its work is finished, and its interfaces hold", {
    timeout: 300_000,
  }, async () => {
    const { project, manifest } = restore(folder);
    const [entries, journal] = [project.entries(), project.read(".git/lineage/journal.jsonl")];
    expect(await readingOf(project)).toMatchObject(manifest.reading);

    const today = new Set(await carryOn(project));
    expect(
      interfaces.filter((line) => !today.has(line)),
      "lost since this release",
    ).toEqual([]);

    expect(project.landed().toSorted()).toEqual(manifest.reading.tasks.map(({ id }) => id).toSorted());
    project.expectEveryCommitGreen();
    expect(project.read("src/begun.txt")).toBe("Written before the kill\n");
    // What had been built was not paid for again.
    const built = new Set(project.turns("build").map(({ task }) => task));
    expect([...built].toSorted()).toEqual(["half-done", "later", "parked"]);
    expect(project.entries()).toEqual(expect.arrayContaining(entries));
    expect(project.read(".git/lineage/journal.jsonl").slice(0, journal.length)).toBe(journal);
    expect(project.read("progress.md").match(/The old column/g)).toHaveLength(1);
  });

  test("every command that had --json has its fields on record", () => {
    const commands = interfaces.flatMap((line) => /^command (\S+) \[--json]/.exec(line)?.[1] ?? []);
    expect(commands.length).toBeGreaterThan(15);
    expect(commands.filter((name) => !interfaces.includes(`json ${name} .version: number`))).toEqual([]);
  });

  test("it holds no path of the machine that wrote it", () => {
    const absolute = /(?<![\w}.])\/(tmp|home|Users|root|work|var|private|usr|opt)\/\S*/g;
    expect(filesIn(folder).flatMap((path) => read(path).match(absolute) ?? [])).toEqual([]);
  });
});
