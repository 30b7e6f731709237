// A run is killed just after each of its writes has arrived, and before it has heard so.
import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { projectWith } from "../github/host.ts";
import { FULL } from "../support/full.ts";
import { HOSTS } from "./both.ts";

test.for(FULL ? HOSTS : HOSTS.slice(0, 1))(
  "on $name, a kill at each step repeats no push, comment or turn",
  { timeout: 240_000 },
  async (on, context) => {
    on.require(context);
    const project = projectWith({
      config: { backlog: { [on.name]: { label: "lineage" } }, via: "pr", feedback: true },
      agent: ({ n, write }) => {
        if (n === 1) return { outcome: "blocked", why_stopped: "Which colour?" };
        write("src/one.txt", `${n}\n`);
        return { replies: ["F2", "F3"].map((id) => ({ id, text: `Did ${id}.` })) };
      },
    });
    const host = await on.open(project);
    host.issue("One");
    const [pid, pushes, hook] = [
      join(project.scratch, "pid"),
      join(project.scratch, "pushes"),
      join(host.bare, "hooks/post-receive"),
    ];
    writeFileSync(
      hook,
      `#!/bin/sh\nif grep lineage/1 | grep -v ' 00000000' >> ${pushes}; then kill -9 $(cat ${pid}); fi\n`,
    );
    chmodSync(hook, 0o755);

    const kills = [];
    /** Runs until a run ends by itself. It is also killed once as it prints each of `lines`. */
    const runThroughKills = async (...lines) => {
      for (;;) {
        const run = project.start(["run"]);
        let cause = "push";
        const kill = (why) => run.child.kill("SIGKILL") && (cause = why);
        writeFileSync(pid, String(run.child.pid));
        host.onWrite = (kind) => kill(kind) && 502;
        run.child.stderr.on(
          "data",
          () => lines.length > 0 && run.soFar.stderr.includes(lines[0]) && kill(lines.shift()),
        );
        const { code } = await run.done;
        if (code !== null) return code;
        kills.push(cause);
      }
    };

    expect(await runThroughKills()).toBe(1);
    await project.exits(0, "answer", "1", "Blue");
    expect(await runThroughKills()).toBe(3);
    host.check("lineage/1", "lint", "failed", "error: no");
    for (const line of [1, 2]) host.comment("lineage/1", { body: "Change it", file: "src/one.txt", line });
    expect(await runThroughKills("Its pull request has", "gate: clean")).toBe(3);
    const posted = host.posted("lineage/1").map(({ body }) => body.split("\n")[0]);
    host.merge("lineage/1");
    expect(await runThroughKills()).toBe(0);

    expect(kills.join(", ")).toBe(
      "issue-comment, push, pull, Its pull request has, gate: clean, push, pull, comment, comment, issue-comment",
    );
    expect(posted).toEqual(["Did F2.", "Did F3."]);
    expect(host.issueComments(1)).toEqual([
      expect.stringContaining("Which colour?"),
      expect.stringContaining("landed"),
    ]);
    expect(readFileSync(pushes, "utf8").trim().split("\n")).toHaveLength(2);
    expect(project.turns()).toHaveLength(3);
  },
);
