// The proof of logged work, as a clone with no journal shows it: in `status`, `pickup` and the page.
import { join } from "node:path";
import { expect } from "vitest";
import { entryPath, entryWithoutVisits } from "../../src/core/log/entry.ts";
import { entryText } from "../../src/core/log/entry-text.ts";
import { shortProof } from "../../src/core/proof/shorten.ts";
import { saveRedBase } from "../../src/project/journal/red-base.ts";
import { CLAIM, HOSTILE, PROVED, PROVED_LINE, UNPROVED } from "../core/proof/samples.ts";
import { checkOf, report, time } from "../core/support.ts";
import { Project } from "../support/project.ts";
import { inBrowser, serve, shows } from "./support.ts";

const { test, open } = inBrowser();

function landedWith(id, proof) {
  const fields = { at: time(0), kind: "landed", task: { id, title: `Task ${id}` }, report: report() };
  const entry = {
    ...entryWithoutVisits(fields, [checkOf("passed")]),
    proof: shortProof(proof),
    claims: [CLAIM],
  };
  return { [entryPath(entry)]: entryText(entry) };
}

test("a fresh clone shows each task's proof as text, and a red base offers known_failures", async () => {
  const tasks = ["a", "b", "c"].map((id) => ({ id, description: `Task ${id}`, passes: id !== "c" }));
  const project = new Project({
    config: { backlog: "tasks.json" },
    files: {
      "tasks.json": JSON.stringify(tasks),
      ...landedWith("a", PROVED),
      ...landedWith("b", { ...UNPROVED, broken: ["rounds \u001b[2Jdown"] }),
    },
  });
  const red = { commit: "abcdef12", cause: "`npm test` failed", output: "", advice: "", repairable: true };
  saveRedBase(join(project.root, ".git/lineage"), { ...red, failingTests: 3 });

  // The second answer comes from the cache.
  for (const _ of [1, 2]) {
    const { stdout } = await project.exits(0, "status");
    expect(stdout).toContain(PROVED_LINE);
    expect(stdout).toContain("1 old test breaks (rounds down)");
    expect(stdout).toMatch(/--repair\n.*3 tests failing.*known_failures: true/);
  }
  expect((await project.json("status")).tasks).toMatchObject([
    { proof: PROVED },
    { proof: { verdict: "unproved", broken: ["rounds down"] } },
    { proof: null },
  ]);
  expect((await project.exits(0, "pickup", "a")).stdout).toContain(PROVED_LINE);

  const page = await open((await serve(project)).link);
  await shows(page.getByRole("region", { name: "Red base" }), "--repair", "known_failures: true");
  expect(await page.locator(".proof-sign").allTextContents()).toEqual(["proved", "unproved", ""]);

  const proof = page.getByRole("region", { name: "Proof" });
  await page.locator(".task-row", { hasText: "Task a" }).click();
  await shows(proof, PROVED_LINE, "1 claim, run by Lineage");
  expect(await proof.innerText()).not.toContain("sum: 3");
  await proof.locator("summary").click();
  await shows(proof, "node cli.js 1 2", "sum: 3");

  await page.goBack();
  await page.locator(".task-row", { hasText: "Task b" }).click();
  await shows(proof, "The author's reason: The task asks", HOSTILE.split("`").at(-1), "<b>bold</b>");
  expect(await proof.locator("img, a, b").count()).toBe(0);
});
