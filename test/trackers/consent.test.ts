// A backlog's command is code from the repository, so only a command that consents may be the first to run it.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hook } from "../handoff/support.ts";
import { callTool } from "../support/mcp-client.ts";
import { Project } from "../support/project.ts";
import { serve } from "../web/support.ts";

const REFUSED = "so it was not run: sh tracker.sh";

function tracked(script) {
  const project = new Project({
    config: { backlog: { command: "sh tracker.sh" } },
    files: { "tracker.sh": `echo "$1" >> ../calls\n${script}\n` },
  });
  const file = join(project.scratch, "calls");
  return { project, calls: () => (existsSync(file) ? readFileSync(file, "utf8").split("\n").length - 1 : 0) };
}

test("nothing that only reads runs a new or changed command, and no other setting takes the consent away", async () => {
  const { project, calls } = tracked(`echo '[{"id": "A-1", "title": "One"}]'`);
  for (const command of ["status", "tasks"])
    expect((await project.exits(2, command)).stderr).toContain(REFUSED);
  for (const tool of ["next_task", "needs_you"]) expect(await callTool(project, tool, {})).toContain(REFUSED);
  expect(JSON.stringify(await hook(project, "SessionStart"))).toContain("Ask the user");
  expect(calls()).toBe(0);

  await project.exits(0, "pickup", "A-1");
  const settings = project.read("lineage.yaml");
  project.write({ "lineage.yaml": `${settings}proof: require\n` });
  expect(await project.task("A-1")).toMatchObject({ state: "open" });
  project.write({ "lineage.yaml": settings.replace("tracker.sh", "tracker.sh --other") });
  expect((await project.exits(2, "status")).stderr).toContain(`${REFUSED} --other`);
  expect(calls()).toBe(2);
});

test("the page waits for consent, and does not ask a tracker that is down at every change", async () => {
  const { project, calls } = tracked("echo It is down >&2; exit 1");
  const { url } = await serve(project);
  const headers = { authorization: `Bearer ${url.searchParams.get("token")}` };
  const overview = async () => (await fetch(new URL("/api/overview", url), { headers })).text();
  expect(await overview()).toContain(REFUSED);
  expect(calls()).toBe(0);

  await project.exits(0, "pickup");
  for (const branch of ["a", "b", "c", "d"]) {
    project.git("branch", branch);
    expect(await overview()).toContain("It is down");
  }
  // The minute may have turned once.
  expect(calls()).toBeLessThanOrEqual(2);
});
