// Peak memory of a run whose one task changes 50 MB of text, which the gate scans and the reviewer is given.
import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { instantProject } from "../instant.mjs";
import { memory, peakOf } from "../peak.mjs";

const [BYTES, TARGET_MB] = [50e6, 200];
const SHAPES = [
  { title: "1,900 files", files: 1900, lineBytes: 60 },
  { title: "11 files", files: 11, lineBytes: 60 },
  { title: "11 files that were there before", files: 11, lineBytes: 60, existing: true },
  { title: "11 files of one line each", files: 11, lineBytes: BYTES / 11 },
];

function textOf(file, { files, lineBytes }) {
  const line = (_, n) => `export const value${file}_${n} = "`.padEnd(lineBytes - 3, "lorem ipsum ");
  return `${Array.from({ length: Math.ceil(BYTES / files / lineBytes) }, line).join('";\n')}";\n`;
}

export function measure(scratch) {
  return SHAPES.flatMap((shape, index) => {
    const source = join(scratch.home, `work-${index}`);
    mkdirSync(source);
    for (let file = 0; file < shape.files; file++)
      writeFileSync(join(source, `part-${file}.js`), textOf(file, shape));
    const project = instantProject(scratch, 1, {
      before: `[ "$LINEAGE_STEP" = build ] && cp ${source}/* src`,
    });
    if (shape.existing) {
      for (let file = 0; file < shape.files; file++)
        writeFileSync(join(project.root, `src/part-${file}.js`), textOf("Old", shape));
      project.run("git", ["add", "-A"]);
      project.run("git", ["commit", "-qm", "Old parts"]);
    }
    const peak = peakOf(scratch, project, ["run"]);
    assert.equal(project.run("git", ["ls-files", "src/part-*"]).trim().split("\n").length, shape.files);
    const run = memory(`Peak memory of a run with a 50 MB diff in ${shape.title}`, peak, TARGET_MB);
    if (index > 0) return run;
    const exported = peakOf(scratch, project, ["ui", "--export", join(scratch.home, "page.html")]);
    return [run, memory("The page's export of that task", exported, TARGET_MB)];
  });
}
