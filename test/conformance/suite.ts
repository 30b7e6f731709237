// What every agent must do, through its real program. Each agent runs this from a file of its own.

import { describe, expect, test, vi } from "vitest";
import type { AgentProfile } from "../../src/agents/agent.ts";
import { buildOnly, DONE, projectOf, type Subject, WORK } from "../support/agents.ts";
import { BUILDING, PLANNING, RETURNING, REVIEWING } from "../support/claude.ts";
import { slowTest } from "../support/full.ts";
import { billed } from "../support/openai-model.ts";
import { TEST } from "../support/project.ts";

const FINDING = { severity: "major", file: "src/one.txt", line: 1, text: "The second half is missing" };
const FIX = { write: ["src/two.txt", "second half\n"] };
const THOUGHT = "PRIVATE-THOUGHT";

const verdictOn = (prompt) => ({ report: prompt.includes("+second half") ? {} : { findings: [FINDING] } });
const sentFor = (model, text) => model.requests.filter(({ prompt }) => prompt.includes(text));

export function conformance(subject: Subject, profile: AgentProfile, { isSlow = false } = {}) {
  // For an agent that is slow to start, `npm test` has only the whole task.
  const unlessSlow = isSlow ? slowTest : test;
  describe(`${profile.title} conforms`, { timeout: 300_000 }, () => {
    test("a task goes through build, failed review, resumed fix and landing, and costs what was billed", async () => {
      const [named, served] = subject.model;
      const steps = {
        build: { model: named },
        review: { on_fail: { to: "build", memory: "resume" } },
        land: {},
      };
      const { project, model } = await projectOf(subject, { steps }, ({ prompt }) => {
        if (prompt.includes(REVIEWING)) return [{ write: ["src/meddling.txt", "x\n"] }, verdictOn(prompt)];
        if (prompt.includes(RETURNING)) return [FIX, DONE];
        return [{ ...WORK, say: THOUGHT }, { shell: TEST }, DONE];
      });

      await project.exits(0, "run");

      expect(project.landed()).toEqual(["one"]);
      expect(project.git("ls-files", "src")).toBe("src/app.txt\nsrc/one.txt\nsrc/two.txt");
      const [built, fixed, reviewed] = [BUILDING, RETURNING, REVIEWING].map((text) => sentFor(model, text));
      expect(fixed[0]).toMatchObject({ session: built[0].session, model: served });
      expect(fixed[0].body).toContain(THOUGHT);
      for (const { body, model: used } of reviewed) {
        expect(body).not.toContain(THOUGHT);
        expect(used).not.toBe(served);
      }

      // A reviewer whose write had gone through would have voided its verdict, and added a visit.
      const visits = await project.visits();
      expect(visits.map(({ memory }) => memory?.used)).toEqual([
        "fresh",
        "cold",
        "resume",
        "cold",
        undefined,
      ]);
      expect(visits[1].sealed).toBe(profile.sealed);
      expect(visits[0].usage).toMatchObject(billed(built));
      expect(visits[2].usage).toMatchObject(billed(fixed));
      expect((await project.json("status")).usage).toMatchObject(billed(model.requests));

      const { stdout } = await project.exits(0, "logs", "one", "--step", "build");
      expect(stdout).toContain(THOUGHT);
      expect(stdout).toMatch(/^> .*grep -rn BROKEN src/m);
    });

    slowTest("a fork knows what its source knew, and is not charged for it", async () => {
      const steps = { plan: {}, ...buildOnly({ memory: "fork", from: "plan" }) };
      const { project, model } = await projectOf(subject, { steps }, ({ prompt }) =>
        prompt.includes(PLANNING) ? [DONE] : [WORK, DONE],
      );

      await project.exits(0, "run");

      const [planned, built] = [sentFor(model, PLANNING), sentFor(model, BUILDING)];
      expect(built[0].body).toContain(PLANNING);
      expect(built[0].session).not.toBe(planned[0].session);
      const [plan, build] = await project.visits();
      expect(build).toMatchObject({ parent: plan.session, memory: { used: "fork" }, usage: billed(built) });
    });

    slowTest(
      "each approach of a race works in its own worktree, as a fork only where a session can move",
      async () => {
        const race = { from: "plan", approaches: ["WAY-1", "WAY-2"], score: "cat src/way.txt" };
        const { project } = await projectOf(
          subject,
          { steps: { plan: {}, race, land: {} } },
          ({ prompt }) => {
            const way = /WAY-(\d)/.exec(prompt)?.[1];
            return way ? [{ write: ["src/way.txt", `${way}\n`] }, DONE] : [DONE];
          },
        );

        await project.exits(0, "run");

        expect(project.read("src/way.txt")).toBe("2\n");
        const expected = profile.abilities.move
          ? { used: "fork" }
          : {
              used: "brief",
              reasons: [{ code: "unavailable", text: expect.stringMatching(/another directory/) }],
            };
        expect(await project.visits("race")).toMatchObject([{ memory: expected }, { memory: expected }]);
      },
    );

    slowTest("a session that is gone gives way to a brief, and the visit says so", async () => {
      const check = { run: `rm -rf "$HOME/${subject.sessions}"; test -f src/two.txt`, on_fail: "build" };
      const { project } = await projectOf(
        subject,
        { steps: { build: { memory: "resume" }, check, land: {} } },
        ({ prompt }) => [prompt.includes("<brief>") ? FIX : WORK, DONE],
      );

      await project.exits(0, "run");

      expect((await project.visits("build"))[1].memory).toMatchObject({
        asked: "resume",
        used: "brief",
        reasons: [{ code: "unavailable" }],
      });
    });

    slowTest("an invalid report goes back to the same session", async () => {
      const { project, model } = await projectOf(subject, { steps: buildOnly() }, ({ prompt }) =>
        prompt.includes(BUILDING) ? [WORK, { report: { outcome: "partial" } }] : [DONE],
      );

      await project.exits(0, "run");

      expect(model.requests.at(-1).prompt).toContain("a partial outcome needs why_stopped");
      expect(new Set(model.requests.map(({ session }) => session)).size).toBe(1);
    });

    slowTest("a spent budget stops the turn, and buys one more that asks for the report", async () => {
      const steps = buildOnly({ budget: { turns: 2 }, max_visits: 1 });
      const { project } = await projectOf(subject, { steps }, ({ prompt }) =>
        prompt.includes(BUILDING)
          ? [WORK, { shell: TEST }, { hang: true }]
          : [{ report: { outcome: "partial", why_stopped: "Half of it is left" } }],
      );

      await project.exits(1, "run");

      expect((await project.task("one")).reason).toMatch(/budget of 2 turns.*Half of it is left/);
    });

    slowTest(
      "an interrupted run carries on in the same session, and loses no request from the bill",
      async () => {
        let hung = false;
        const { project, model } = await projectOf(subject, { steps: buildOnly() }, () =>
          hung ? [DONE] : [WORK, { hang: true, before: () => (hung = true) }],
        );
        const { child, done } = project.start(["run"]);
        await vi.waitUntil(() => hung, { timeout: 90_000 });
        child.kill("SIGINT");
        expect((await done).code).toBe(130);

        await project.exits(0, "run");

        expect(project.read("src/one.txt")).toBe("one\n");
        expect(new Set(model.requests.map(({ session }) => session)).size).toBe(1);
        const { input, cache_read } = billed(model.requests);
        expect((await project.json("status")).usage).toMatchObject({ input, cache_read });
      },
    );

    unlessSlow("an answer arrives in the middle of a turn, once, in the same session", async () => {
      const STEER = "Use Adyen, @src/app.txt and $(id)";
      const { project, model } = await projectOf(
        subject,
        { steps: buildOnly(), allow: ["sleep"] },
        ({ prompt }) => (prompt.includes(STEER) ? [FIX, DONE] : [WORK, { shell: "sleep 200" }, DONE]),
      );
      const { done } = project.start(["run"]);
      await vi.waitUntil(() => model.requests.length === 2, { timeout: 90_000 });

      await project.exits(0, "answer", "one", STEER);

      expect((await done).code).toBe(0);
      // The very next request has it, with what the session had done so far, and not the whole agenda again.
      expect(model.requests[2].prompt).toContain(STEER);
      expect(model.requests[2].prompt).not.toContain(BUILDING);
      expect(model.requests.at(-1).body.split(STEER)).toHaveLength(2);
      expect(new Set(model.requests.map(({ session }) => session)).size).toBe(1);
      expect(project.git("ls-files", "src/one.txt", "src/two.txt")).toBe("src/one.txt\nsrc/two.txt");
      expect(await project.visits("build")).toHaveLength(1);
    });

    slowTest("a refused key pauses the run, and spends no visit", async () => {
      let refusing = true;
      const { project } = await projectOf(subject, { steps: buildOnly() }, () =>
        refusing ? [{ refuse: { status: 401, error: { message: "Invalid API key" } } }] : [WORK, DONE],
      );

      await project.exits(3, "run");
      expect((await project.task("one")).reason).toContain(`${profile.title} is not logged in`);
      refusing = false;
      await project.exits(0, "run");

      expect(await project.visits("build")).toHaveLength(1);
    });
  });
}
