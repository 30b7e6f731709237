import { expect } from "vitest";
import { slowTest } from "../support/full.ts";
import { Project } from "../support/project.ts";
import { eventually, Machine, publish, shownOnFailure, startTemporal } from "./support.ts";

const ids = Array.from({ length: 20 }, (_, index) => `item-${index + 1}`);

slowTest(
  "20 tasks land once each, through a killed worker, a frozen one and a restart of the server",
  async (context) => {
    const server = await startTemporal(context);
    const project = new Project({
      tasks: ids,
      config: {
        // The first landing of item-6 waits here, with its commit made and its turn in the queue taken.
        test: "sh test.sh",
        steps: { build: {}, land: {} },
      },
      agent: async ({ task, n, write, mark, until }) => {
        if (process.env.TEMPORAL_NAMESPACE) throw new Error("The server's settings reached an agent");
        if (task !== "item-2" || n > 1) return;
        write("src/half-done.txt", "BROKEN");
        mark("building");
        await until("killed");
      },
    });
    const [landing, thawed] = ["landing", "thawed"].map((name) => `${project.scratch}/${name}`);
    project.commit({
      "test.sh": `if grep -q '.x. item-6' TODO.md && [ ! -e ${landing} ]; then
  echo $$ > ${landing}; while [ ! -e ${thawed} ] && [ -e ${landing} ]; do sleep 0.1; done
fi
! grep -rn BROKEN src
`,
    });
    const remote = publish(project);
    const onRemote = (...args) => project.git("-C", remote, ...args);
    const landed = () =>
      onRemote("log", "--format=%(trailers:key=Lineage-Task,valueonly)", "main").split("\n").filter(Boolean);
    const machines = await Promise.all([1, 2, 3].map(() => new Machine(remote).work(server.address)));
    const builderOf = (id) =>
      machines.find((machine) => machine.ran(project.turns().findLast(({ task }) => task === id)));
    const run = shownOnFailure(
      project.start(["run", "--temporal", server.address, "--worker-timeout", "4", "--json"]),
    );

    await project.marked("building");
    await eventually(() => run.soFar.stderr.includes("[item-2] build"));
    const killed = builderOf("item-2");
    killed.worker.child.kill("SIGKILL");

    await project.marked("landing");
    const frozen = builderOf("item-6");
    frozen.worker.child.kill("SIGSTOP");
    await eventually(() => landed().includes("item-6"));
    project.mark("thawed");
    project.mark("killed");
    frozen.worker.child.kill("SIGCONT");

    const before = landed().length;
    await eventually(() => landed().length > before);
    await server.kill();
    expect(landed().length).toBeLessThan(20);
    await server.start();

    const { code, stdout, stderr } = await run.done;
    expect(code, stderr).toBe(0);
    expect(JSON.parse(stdout).tasks.map(({ state }) => state)).toEqual(ids.map(() => "done"));
    expect(landed().toSorted()).toEqual(ids.toSorted());
    expect(project.git("rev-parse", "main")).toBe(onRemote("rev-parse", "main"));
    expect(project.entries()).toHaveLength(20);
    expect(project.read("TODO.md")).not.toContain("[ ]");
    project.expectEveryCommitGreen();
    expect(onRemote("for-each-ref", "--format=%(refname)").split("\n")).toEqual([
      "refs/heads/lineage/_fleet",
      "refs/heads/main",
      "refs/lineage/fleet",
    ]);

    const second = project.turns().filter(({ task }) => task === "item-2")[1];
    expect(killed.ran(second)).toBe(false);
    expect(second.start).toBe("new");
    const { memory } = (await project.visits("build")).find(({ task }) => task === "item-2");
    expect(memory).toMatchObject({ used: "brief", reasons: [{ code: "unavailable" }] });
    // What had been pushed was not built again, and the worker that thawed went back to work.
    expect(project.turns().filter(({ task }) => task === "item-6")).toHaveLength(1);
    expect(frozen.worker.soFar.stderr.split("[item-6]").at(-1)).toMatch(/\[item-\d+\]/);
  },
  600_000,
);
