import { describe, expect, test } from "vitest";
import { tasksIn, withTasks, withTick } from "../../src/backlog/backlog.ts";
import { parseBacklog } from "../../src/backlog/parse.ts";
import { withoutTick } from "../../src/backlog/untick.ts";

const bytesOf = (file) => Buffer.from(typeof file === "string" ? file : JSON.stringify(file));
const parsed = (file, readAs) => parseBacklog(bytesOf(file), readAs);
const read = (file, readAs) => tasksIn(bytesOf(file), "backlog", readAs);
const column = (file, field, readAs) => read(file, readAs).map((task) => task[field]);
const ways = (file, readAs) => parsed(file, readAs).readings.map(({ name }) => name);
const ticked = (file, index, readAs) => String(withTick(bytesOf(file), read(file, readAs)[index], readAs));
const lines = (...records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");
const task = (id, more) => ({ id, title: `Do ${id}`, status: "pending", ...more });

describe("typed edges", () => {
  const withEdges = (...dependencies) => [task("a"), task("b"), task("c", { dependencies })];

  test.each([
    [
      { id: "a", dependency_type: "blocks" },
      { id: "b", dependency_type: "related" },
    ],
    [
      { id: "a", type: "hard" },
      { id: "b", type: "relates_to" },
    ],
    [
      { depends_on_id: "a", type: "blocks" },
      { depends_on_id: "b", type: "inspired-by" },
    ],
    [{ id: "a" }, { id: "missing", issue_type: "bug", dependency_type: "inspired-by" }],
  ])("%j holds a task up and %j does not, under a key or not", (...edges) => {
    for (const file of [withEdges(...edges), { issues: withEdges(...edges) }])
      expect(read(file)[2]).toMatchObject({ dependsOn: ["a"], onHold: undefined, description: "" });
  });

  test("a parent comes after its child, whose wording stays its own", () => {
    const [parent, , child] = read(withEdges({ id: "a", dependency_type: "parent-child" }));
    expect(parent.dependsOn).toEqual(["c"]);
    expect(child).toMatchObject({ dependsOn: undefined, description: "", background: "Listed under: Do a" });
  });
});

describe("a record that was written twice", () => {
  const bead = (status, day, more) =>
    task("b-1", { status, issue_type: "task", updated_at: `2026-01-0${day}T00:00:00Z`, ...more });

  test("is its latest version, wherever that is", () => {
    expect(column(lines(bead("closed", 2), bead("open", 1)), "done")).toEqual([true]);
    expect(column(lines(bead("open", 2), bead("closed", 1)), "done")).toEqual([false]);
    expect(column(lines(bead("closed", 1), bead("open", 1)), "done")).toEqual([true]);
    expect(parsed(lines(bead("open", 1), bead("tombstone", 2))).tasks).toEqual([]);
  });

  test("takes one tick, and an untick opens it", () => {
    expect(ticked(lines(bead("open", 2), bead("open", 1)), 0)).toBe(
      lines(bead("closed", 2), bead("open", 1)),
    );
    const both = lines(bead("closed", 1), bead("closed", 1));
    expect(column(String(withoutTick(bytesOf(both), read(both)[0], null)), "done")).toEqual([false]);
  });

  test("is still twins on request, which is offered only while one is open", () => {
    const text = lines(bead("open", 1), bead("closed", 2));
    expect(ways(text)).toEqual(["latest", "records"]);
    expect(column(text, "id", "records")).toEqual(["b-1", "b-1-2"]);
    expect(ways(lines(bead("closed", 1), bead("closed", 2)))).toEqual(["latest"]);
  });

  test("is told from another task with its id by when each was created", () => {
    const pair = (created_at) =>
      lines(bead("open", 1, { created_at: "2025-05-05" }), bead("open", 2, { created_at, title: "Other" }));
    expect(column(pair("2025-05-05"), "title")).toEqual(["Other"]);
    expect(column(pair("2025-06-06"), "title")).toEqual(["Do b-1", "Other"]);
  });
});

describe("Task Master", () => {
  const parent = (id, ...needs) =>
    task(id, { subtasks: needs.map((dependencies, at) => task(at + 1, { dependencies })) });
  const order = (...tasks) => column({ master: { tasks } }, "dependsOn").map((ids) => ids ?? []);

  test("a subtask's dependency orders its parent, unless it is on a sibling or on finished work", () => {
    expect(order(parent(1, ["2.1"]), parent(2, []))).toEqual([["2"], []]);
    expect(order(parent(1, [2], ["1.1"]), parent(2, [], [1]))).toEqual([[], []]);
    expect(order(parent(1, ["2.1"]), task(2, { subtasks: [task(1, { status: "done" })] }))).toEqual([[], []]);
  });

  test("subtasks that take turns make no cycle, and a task that waits for them still does", () => {
    expect(order(parent(1, [], ["2.1"]), parent(2, ["1.1"]), parent(3, ["2.1"]))).toEqual([[], [], ["2"]]);
  });

  test("nothing waits for a cancelled task, as it does for a deferred one", () => {
    const others = [task(1, { status: "cancelled" }), task(2, { status: "deferred" })];
    expect(order(...others, task(3, { dependencies: [1, 2] }))[2]).toEqual(["2"]);
  });

  test("each tag with tasks is a reading, and a tick stays in its tag", () => {
    const tag = (title, status = "pending") => ({ tasks: [task(1, { title, status })] });
    const file = { search: tag("Search"), master: tag("Old"), fresh: { tasks: [] } };
    expect([ways(file), ways(file, "gone"), ways(file, "search")]).toEqual([
      ["master", "search"],
      ["master", "search"],
      ["search", "master"],
    ]);
    expect(JSON.parse(ticked(file, 0, "search"))).toEqual({ ...file, search: tag("Search", "done") });
    expect(() => read(file, "fresh")).toThrow(/only the tag "fresh" is read/);
    expect(column({ ...file, master: { tasks: [] } }, "title", "master")).toEqual(["Search"]);
  });
});

describe("phases", () => {
  const step = (id, status = "pending") => ({ id, description: `Do ${id}`, status });
  const phase = (id, subtasks, more) => ({ id, name: `Part ${id}`, subtasks, ...more });
  const plan = {
    feature: "Cart",
    phases: [
      phase("phase-1-model", [step("a"), step("b", "blocked"), step("c")], {
        description: "Store it",
        depends_on: [],
      }),
      phase("phase-2-page", [step("d"), step("e")], { depends_on: [1], parallel_safe: true }),
      phase("phase-3-docs", [step("f")], { depends_on: [] }),
    ],
    qa_signoff: { issues: [{ title: "A finding", status: "open" }] },
  };
  const order = (file) => read(file).map(({ id, dependsOn = [] }) => [id, ...dependsOn].join(" "));

  test("subtasks are the tasks, in the order that their phases give, and with their phase's text", () => {
    expect(order(plan)).toEqual(["a", "b", "c a", "d a b c", "e a b c", "f"]);
    expect(read(plan)[0].background).toBe(
      "Feature: Cart\n\nIt is one step of: Part phase-1-model\n\nStore it",
    );
    expect(ticked(plan, 0)).toBe(JSON.stringify(plan).replace("pending", "completed"));
  });

  test("the phases can be read instead", () => {
    const file = { phases: plan.phases.with(1, { ...plan.phases[1], depends_on: ["phase-1-model"] }) };
    expect([ways(file), ways(file, "phases")]).toEqual([
      ["subtasks", "phases"],
      ["phases", "subtasks"],
    ]);
    expect(column(file, "id", "phases")).toEqual(["phase-1-model", "phase-2-page", "phase-3-docs"]);
  });

  test("where no phase names another they go in turn, and numbers that start again get the phase's", () => {
    const phases = [phase(1, [step(1), step(2)]), phase(2, [step(1), step(2), { ...step(3), needs: [1] }])];
    expect(order({ phases })).toEqual(["1.1", "1.2 1.1", "2.1 1.1 1.2", "2.2 2.1", "2.3 2.1 2.2"]);
  });

  test("a phase's stale status decides nothing, but one that was built whole is not built again", () => {
    const phases = [
      phase(1, [step("a", "completed")], { status: "pending" }),
      phase(2, [step("b")], { passes: true }),
      phase(3, [step("c")], { depends_on: [2] }),
    ];
    expect(read({ phases })).toMatchObject([
      { done: true },
      { done: false, onHold: "in a phase that is finished" },
      { onHold: undefined, dependsOn: undefined },
    ]);
  });

  test("chunks have one reading and keep their wording, and give way to subtasks beside them", () => {
    const chunks = [step("a"), step("b")];
    const old = { phases: [{ phase: 1, name: "Base", chunks }] };
    expect([ways(old), order(old)]).toEqual([["subtasks"], ["a", "b a"]]);
    expect(column(old, "description")[0]).toBe("Listed under: Base");
    const both = { phases: [{ ...old.phases[0], subtasks: [step("a", "completed"), step("b")] }] };
    expect([ways(both), column(both, "done")]).toEqual([
      ["subtasks", "records"],
      [true, false],
    ]);
  });

  test("any record is a phase if its subtasks have a status and it has none", () => {
    const tasks = [phase("x", [step("a", "done")]), phase("y", [step("b")])];
    expect([ways({ tasks }), column({ tasks }, "done")]).toEqual([
      ["subtasks", "records"],
      [true, false],
    ]);
    expect(column({ tasks: tasks.with(0, { ...tasks[0], status: "done" }) }, "id")).toEqual(["x", "y"]);
  });

  test("new tasks join the last phase", () => {
    const newTasks = [{ title: "New", description: "", steps: [], after: [] }];
    const { added } = withTasks(bytesOf({ phases: [phase(1, [step("s-1")])] }), "backlog", { newTasks });
    expect(added).toMatchObject([{ id: "s-2", title: "New", dependsOn: ["s-1"] }]);
  });
});

describe("BMAD", () => {
  const text = `# Story 1.1 is done
story_location: {project-root}/docs/stories
development_status:
  epic-1: in-progress
  1-1-add-totals: done
  1-2-add-tax: backlog # by region
  1-2a-round-tax: "ready-for-dev"
  1-3-hold-a-retrospective: review
  epic-1-retrospective: optional

  epic-2.5: deferred
  2.5-1-pay: drafted
  spike-cache: backlog
action_items:
  - action: Review: sooner
`;

  test("stories are the tasks, in BMAD's order, and the other keys are named", () => {
    expect(
      read(text).map(({ id, title, done, onHold, stage }) => [id, title, done || onHold, stage]),
    ).toEqual([
      ["1-1-add-totals", "Add totals", true, 1],
      ["1-2-add-tax", "Add tax", undefined, 5],
      ["1-2a-round-tax", "Round tax", undefined, 3],
      ["1-3-hold-a-retrospective", "Hold a retrospective", "review", 2],
      ["2.5-1-pay", "Pay", "in an epic that is deferred", 4],
    ]);
    expect(parsed(text).leftOut.map((each) => each.text)).toEqual([
      "epic-1",
      "epic-1-retrospective",
      "epic-2.5",
      "spike-cache",
    ]);
    expect(ways(text)).toEqual(["stories"]);
  });

  test("a story points at its file, and a tick changes only its status", () => {
    expect(read(text)[1]).toMatchObject({
      description: expect.stringMatching(/^Story 1\.2 .*`docs\/stories\/1-2-add-tax\.md`.*epics\.md/),
      background: expect.stringContaining("by region"),
    });
    expect(read(text.replace("{project-root}", "/elsewhere"))[1].description).not.toContain("elsewhere");
    expect(ticked(text, 2)).toBe(text.replace('"ready-for-dev"', '"done"'));
    expect(column(ticked(text, 1), "description")).toEqual(column(text, "description"));
  });

  test("a fence around the whole file changes nothing", () => {
    expect(read(`\`\`\`yaml\n${text}\`\`\`\n`)).toEqual(read(text));
  });

  test("stories may be nested under their epic, and a file that only quotes them is Markdown", () => {
    const nested =
      "development_status:\n  epic-1:\n    status: backlog\n    stories:\n      1-1-pay: backlog\n";
    expect(ticked(nested, 0)).toBe(nested.replace("pay: backlog", "pay: done"));
    expect(column(`# Story\n\n- [ ] Track it\n\n~~~\n${nested}~~~\n`, "title")).toEqual(["Track it"]);
  });
});
