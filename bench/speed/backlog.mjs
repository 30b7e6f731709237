// Ten times the tasks should take about ten times as long. Quadratic work would take a hundred.
import assert from "node:assert/strict";
import { tasksIn, withTick } from "../../build/backlog/backlog.js";
import { parseFolder } from "../../build/backlog/folder.js";
import { inTurns, ratio } from "../timing.mjs";

const [FEW, MANY] = [500, 5000];
const TARGET = 15;
const ROUNDS = 9;

const record = (n) => ({
  id: n,
  title: `Task ${n}`,
  steps: ["One", "Two"],
  dependencies: n > 1 ? [n - 1] : [],
});
const edges = (n) => (n > 1 ? [{ depends_on_id: `b-${n - 1}`, type: "blocks" }] : []);

const FORMATS = {
  checklist: (all) => all.map((n) => `- [ ] Task ${n}\n  - One\n  - Two\n`).join(""),
  "Spec Kit": (all) =>
    all.map((n) => `- [ ] T${n} [P] Task ${n}${n > 1 ? ` (depends on T${n - 1})` : ""}\n`).join(""),
  Kiro: (all) => all.map((n) => `- [ ] ${n}. Task ${n}\n- [ ] ${n}.1 One\n  - _Requirements: 1_\n`).join(""),
  "Spec Kit with tests first": (all) =>
    `# Tasks: X\n## Phase 1: Tests First\n${all.map((n) => `- [ ] T${n}a Contract test GET /r${n}\n`).join("")}## Phase 2: Core\n${all.map((n) => `- [ ] T${n} GET /r${n} endpoint\n`).join("")}`,
  "Task headings": (all) =>
    `# Plan\n\nThe goal.\n\n${all.map((n) => `### Task ${n}: Part ${n}\n\n- [ ] One\n\n~~~\ncode\n~~~\n\n- [ ] Two\n\n`).join("")}`,
  "headings with a status": (all) => all.map((n) => `## Part ${n}\n- **passes:** false\n\n`).join(""),
  "GSD roadmap": (all) =>
    `## Phases\n${all.map((n) => `- [ ] **Phase ${n}: Part** - more\n`).join("")}## Phase Details\n${all.map((n) => `### Phase ${n}: Part\n**Depends on**: ${n > 1 ? `Phase ${n - 1}` : "Nothing"}\n**Plans**: TBD\n`).join("")}`,
  "BMAD story": (all) =>
    `# Story 1.1: X\n## Tasks / Subtasks\n${all.map((n) => `- [ ] Task ${n}\n  - [ ] One\n`).join("")}## Dev Notes\nNotes.\n`,
  "feature list": (all) =>
    JSON.stringify(
      all.map((n) => ({ ...record(n), passes: false })),
      null,
      2,
    ),
  "Task Master": (all) =>
    JSON.stringify({ master: { tasks: all.map((n) => ({ ...record(n), status: "pending" })) } }, null, 2),
  YAML: (all) => `tasks:\n${all.map((n) => `  - title: Task ${n}\n    completed: false\n`).join("")}`,
  "Auto-Claude": (all) => {
    const subtasks = all.map((n) => ({ id: `s-${n}`, description: `Task ${n}`, status: "pending" }));
    const halves = [subtasks.slice(0, all.length / 2), subtasks.slice(all.length / 2)];
    const phases = halves.map((half, id) => ({
      id,
      name: `Phase ${id}`,
      depends_on: id ? [0] : [],
      parallel_safe: true,
      subtasks: half,
    }));
    return JSON.stringify({ phases }, null, 2);
  },
  BMAD: (all) => `development_status:\n${all.map((n) => `  1-${n}-do-it: backlog # later\n`).join("")}`,
  "a fence for each task": (all) =>
    all
      .map((n) => `## Part ${n}\n\n~~~json\n${JSON.stringify({ ...record(n), passes: false })}\n~~~\n`)
      .join(""),
  "Markdown table": (all) =>
    `| ID | Task | Status | Depends on |\n|-|-|-|-|\n${all.map((n) => `| T${n} | Do thing ${n} | todo | ${n > 1 ? `T${n - 1}` : ""} |\n`).join("")}`,
  "Jira CSV": (all) =>
    `Summary,Issue key,Status,Description,Inward issue link (Blocks)\n${all.map((n) => `Do thing ${n},J-${n},To Do,"One,\nTwo",${n > 1 ? `J-${n - 1}` : ""}\n`).join("")}`,
  Beads: (all) =>
    all
      .map((n) =>
        JSON.stringify({
          id: `b-${n}`,
          title: `Task ${n}`,
          status: "open",
          issue_type: "task",
          dependencies: edges(n),
        }),
      )
      .join("\n"),
};

/** Each round adds a newline, since the parser caches its result for equal bytes. */
function readAndTick(write, size) {
  const text = write(Array.from({ length: size }, (_, n) => n + 1));
  let round = 0;
  return () => {
    const bytes = Buffer.from(text + "\n".repeat(++round));
    const tasks = tasksIn(bytes, "backlog");
    assert.equal(tasks.length, size);
    assert.ok(tasksIn(withTick(bytes, tasks.at(-1)), "backlog").at(-1).done);
  };
}

function readAndTickFolder(size) {
  const files = Array.from({ length: size }, (_, n) => ({
    path: `tasks/task-${n + 1}.md`,
    bytes: Buffer.from(
      `---\nid: T-${n + 1}\ntitle: Task ${n + 1}\nstatus: To Do\ndependencies: [${n ? `T-${n}` : ""}]\n---\n\n- [ ] One\n`,
    ),
  }));
  return () => {
    const { tasks } = parseFolder(files);
    assert.equal(tasks.length, size);
    const last = { ...files.at(-1), bytes: withTick(files.at(-1).bytes, tasks.at(-1), "file") };
    assert.ok(parseFolder(files.with(-1, last)).tasks.at(-1).done);
  };
}

export function measure() {
  const families = Object.entries(FORMATS).map(([format, write]) => [
    format,
    (size) => readAndTick(write, size),
  ]);
  return [...families, ["a folder", readAndTickFolder]].map(([format, prepare]) => {
    const [many, few] = inTurns([prepare(MANY), prepare(FEW)], ROUNDS);
    return ratio(
      `Reading, ticking and reading again, ${MANY} tasks against ${FEW}, ${format}`,
      many,
      few,
      TARGET,
    );
  });
}
