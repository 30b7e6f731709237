// Answering, approving and watching the cost, in a real browser against real runs.
import { expect, onTestFinished, vi } from "vitest";
import { formatUsd } from "../../src/core/text.ts";
import { claudeProject } from "../support/claude.ts";
import { bash } from "../support/model.ts";
import { Project } from "../support/project.ts";
import { inBrowser, serve, shows } from "./support.ts";

const { test, open } = inBrowser();

const ANSWER = "Use `<b>Adyen</b>` $(touch ran) {{ x }}";
const button = (within, name) => within.getByRole("button", { name, exact: true });

test("a question is answered, and an approval counts only for the work that was shown", async () => {
  const project = new Project({
    tasks: ["Pay", "Ask"],
    config: { steps: { build: null, ok: { do: "approve", on_fail: "build" }, land: null } },
    agent: ({ task, n, write }) => {
      if (task === "ask") return { outcome: "blocked", why_stopped: "Which provider?" };
      write("src/same.txt", "same\n");
      write("src/pay.txt", `version ${n}\n`);
      return { state: `Wrote version ${n}.` };
    },
  });
  const [server] = await Promise.all([serve(project), project.exits(1, "run")]);
  const [page, frozen] = [await open(server.link), await open(`${server.link}#task?id=pay`)];
  const [main, approval] = [page.getByRole("main"), page.getByRole("region", { name: "Approval" })];
  // This one hears of no change, as if its owner clicked just before the next poll.
  await shows(frozen.getByRole("main"), "+version 1");
  await frozen.route("**/api/pulse", () => {});

  await button(page, "Answer…").click();
  await page.keyboard.type(ANSWER);
  await page.getByRole("link", { name: "Pay", exact: true }).click();
  await shows(approval, "+version 1", /2 files\s+\+2 −0/, "Wrote version 1.", "unproved");
  await page.goBack();
  expect(await page.locator("textarea").inputValue()).toBe(ANSWER);
  await button(page, "Send answer").click();
  await shows(main, `${ANSWER} No run has acted on this yet. To go on: lineage run`);
  await button(page, "Undo").click();
  await shows(main, /^2 tasks need you.*Which provider\?/s);
  await button(page, "Answer…").click();
  await page.keyboard.type(ANSWER);
  await page.keyboard.press("Control+Enter");
  await shows(main, /^1 task needs you/);

  await page.goForward();
  await shows(approval, "+version 1");
  await button(approval, "Approve").focus();
  await page.keyboard.press("Tab");
  const diff = await page.locator(".diff:focus").boundingBox();
  expect(diff.y).toBeLessThan(page.viewportSize().height / 2);
  await button(approval, "Reject…").click();
  await page.keyboard.type("Wrong version");
  await button(approval, "Send back").click();
  await shows(main, "You rejected it.", /ok\s+rejected/);
  await project.exits(1, "run");
  expect(project.turns().findLast(({ task }) => task === "ask").prompt).toContain(ANSWER);

  await button(frozen, "Approve").click();
  await shows(frozen.getByRole("alert"), /its work is now \w+, not the \w+ that you were shown/);
  await shows(main, "The task has been worked on since you opened it");
  expect(await button(page, "Approve").count()).toBe(0);
  await button(page, "Read the new work").click();
  await button(approval, "Since I rejected it").click();
  await shows(approval, /1 file\s+\+1 −1/, "-version 1\n+version 2", "Wrong version");
  await button(approval, "Approve").click();
  await shows(main, "You approved it.");

  await page.goto(`${server.link}#task?id=ask`);
  await shows(
    page.getByRole("region", { name: "Answers" }),
    /^Answers\s+heard\s+Asked: Which provider\?/,
    ANSWER,
  );
  expect(await page.locator("main b").count()).toBe(0);
});

test("Claude Code's cost and activity show in mid-turn, it can be steered, and a kill is told as one", async () => {
  const steps = { build: { model: "claude-sonnet-4-5" }, land: null };
  const { project, model } = await claudeProject({ config: { steps } }, () => [
    { ...bash("ls src"), padding: 100_000 },
    { hang: true },
  ]);
  const run = project.start(["run"]);
  onTestFinished(() => project.lineage("stop"));
  const page = await open((await serve(project)).link);
  const [main, running] = [page.getByRole("main"), page.getByRole("region", { name: "Running" })];
  const requests = (count) => vi.waitUntil(() => model.requests.length === count, { timeout: 60_000 });
  await requests(2);
  await shows(running, /build\s+One\s+[\d.]+\w+ · \$0\.\d\d · Bash ls src/);

  await button(running, "Answer…").click();
  await page.keyboard.type(ANSWER);
  await page.keyboard.press("Control+Enter");
  await requests(4);
  expect(model.requests[2].prompt).toContain(ANSWER);
  const ended = (await project.json("status")).usage.usd;
  const shown = async () => Number(/\$([\d.]+) spent/.exec(await page.locator(".thirds").innerText())[1]);
  await expect.poll(shown, { timeout: 30_000 }).toBeGreaterThan(1.5 * ended);
  const spent = `${formatUsd(await shown())} spent`;

  run.child.kill("SIGKILL");
  await shows(main, "1 program that it started is still going", 'killed during a turn at "build"', spent);
  await shows(page.getByRole("banner"), "The run was killed");
  await button(page, "Stop it").click();
  await shows(page.getByRole("banner"), "No run is going");
  await shows(main, /^1 task needs you.*The last run was killed/s, spent);
  expect((await project.json("stop")).leftovers).toBe(0);
});
