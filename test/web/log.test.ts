// The work log as the server gives it, and as a browser shows it.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { entryText } from "../../src/core/log/entry-text.ts";
import { handOff, KEEP, migrating, STOP } from "../handoff/support.ts";
import { firefoxPath, startFirefox } from "./firefox.ts";
import { entryOn } from "./log-support.ts";
import { inBrowser, serve, shows } from "./support.ts";

const browser = inBrowser();

async function apiOf(project) {
  const { url } = await serve(project);
  const headers = { authorization: `Bearer ${url.searchParams.get("token")}` };
  return async (address) => (await fetch(new URL(`/api/${address}`, url), { headers })).json();
}

/** Thirty finished goals in 2025, but for the third. */
function commitLongLog(project) {
  const stopped = { outcome: "partial", why_stopped: "The queue is full." };
  const entries = Array.from({ length: 30 }, (_, index) => entryOn(index + 1, index === 2 ? stopped : {}));
  project.commit(Object.fromEntries(entries.map((entry) => [entry.path, entryText(entry)])));
}

test("an edited entry has one warning, for just as long as it stays edited", async () => {
  const project = migrating();
  const committed = (await project.json("handoff", ...STOP, "--commit")).entry;
  const uncommitted = (await project.json("handoff", ...STOP)).entry;
  const ask = await apiOf(project);
  const warnings = async () => [...(await ask("overview")).faults, ...(await ask("log?page=1")).faults];
  expect(await warnings()).toEqual([]);

  for (const path of [committed, uncommitted, committed]) {
    const whole = project.read(path);
    project.write({ [path]: whole.replace("A worker writes", "Nobody writes") });
    const warning = expect.stringMatching(`^${path}:\\d+: it was edited by hand`);
    expect([await warnings(), await warnings()]).toEqual([[warning], [warning]]);
    project.write({ [path]: whole });
    expect(await warnings()).toEqual([]);
  }
});

test("drift names the entry that it is measured from, and an older branch shows one log throughout", async () => {
  const project = migrating({ config: { base: "main" } });
  const { entry } = await project.json("handoff", "--goal", "Rename", ...STOP, "--commit");
  project.commit({ "src/app.txt": "later\n" }, "Later");
  project.git("branch", "old");
  await project.exits(0, "handoff", "--keep", KEEP, "--commit");
  const ask = await apiOf(project);
  expect(await ask("log?page=1")).toMatchObject({
    entries: [{ kind: "amendment" }, { path: entry }],
    since: { title: "Rename", later: 1 },
    drift: { files: ["src/app.txt"] },
    keep: [{ what: "The old column" }],
    behind: { entries: 0, keeps: [] },
  });
  expect((await project.exits(0, "pickup")).stdout).toContain(`Newest entry that reports work: ${entry}`);
  expect((await project.exits(0, "pickup", "one")).stdout).toContain(
    "Since the log's newest report of work:",
  );

  project.git("switch", "-q", "old");
  expect(await ask("log?page=1")).toMatchObject({
    entries: [{ path: entry }],
    since: { title: "Rename", later: 0 },
    keep: [],
    behind: { entries: 1, keeps: [{ what: "The old column" }] },
  });
  expect((await project.exits(0, "pickup")).stdout).toContain(`Newest entry: ${entry}`);
});

browser.test(
  "the log is searched and linked to, Reload and Back keep the place, and no keep is ticked",
  async () => {
    const project = migrating();
    commitLongLog(project);
    await handOff(project);
    const [{ id }] = (await project.json("pickup")).keep;
    const page = await browser.open(`${(await serve(project)).link}#log`);
    const [keeps, entries] = ["Open keeps and waits", "Entries"].map((name) =>
      page.getByRole("region", { name }),
    );
    const titles = () => entries.locator(".title > :first-child").allTextContents();
    await shows(keeps, `The old column ${id}`, "Its check deployed is not run here");
    expect(await keeps.locator(".tag").getAttribute("class")).toBe("tag idle");

    await entries.getByRole("button", { name: "Next" }).click();
    await entries.getByText("Goal 3", { exact: true }).first().click();
    await page.reload();
    await shows(entries, "2 of 2");
    await shows(entries.locator("[open]"), /Goal 3.*2025/s);
    const link = await entries.locator("[open]").getByRole("link").getAttribute("href");
    expect(link).toBe("#log?entry=20250103-120000000-handoff");

    await entries.getByRole("button", { name: "unfinished 2" }).click();
    await expect.poll(titles).toEqual(["", "Goal 3"]);
    await page.keyboard.press("/");
    await page.keyboard.type("FULL queue");
    await page.reload();
    await expect.poll(titles).toEqual(["Goal 3"]);
    expect(await entries.getByRole("searchbox").inputValue()).toBe("FULL queue");
    await page.goBack();
    await shows(entries, "2 of 2");
    await page.goBack();
    await shows(entries, "1 of 2");
  },
);

const withoutFirefox = !firefoxPath && !process.env.CI;
if (withoutFirefox)
  process.stderr.write("\nSkipped the test of an export in Firefox: `firefox-esr` is not on PATH.\n");

test.skipIf(withoutFirefox)("an export opens in Firefox, with its tasks and its searchable log", async () => {
  const project = migrating({
    tasks: ["A <b>bold</b> task"],
    agent: ({ write }) => write("src/app.txt", "new\n"),
  });
  commitLongLog(project);
  const file = join(project.scratch, "run.html");
  const exported = project.exits(0, "run").then(() => project.exits(0, "ui", "--export", file));
  const [send] = await Promise.all([startFirefox(), exported]);
  const run = (script) => send("ExecuteScript", { script });
  const find = async (value, using = "css selector") =>
    Object.values(await send("FindElement", { using, value }))[0];
  const click = async (...query) => send("ElementClick", { id: await find(...query) });
  const textOf = (selector) => ({
    innerText: () => run(`return document.querySelector("${selector}")?.innerText ?? ""`),
  });
  const [main, address] = [textOf("main"), pathToFileURL(file).href];

  await send("Navigate", { url: address });
  await shows(main, "1 of 1 task done", /1 thing needs a look.*unproved\s+A <b>bold<\/b> task/s);
  // The content policy lets the style sheet and its typefaces through.
  expect(await run("return getComputedStyle(document.body).backgroundColor")).toBe("rgb(247, 246, 243)");
  const fonts = await run("return document.fonts.ready.then((all) => [...all].map((font) => font.status))");
  expect(fonts).toContain("loaded");
  expect(fonts).not.toContain("error");
  await click(".task-row");
  await click(".visit-row");
  await click("Diff", "link text");
  await shows(textOf("article"), "+new");

  await click("Work log", "link text");
  await send("ElementSendKeys", { id: await find("[type=search]"), text: "queue" });
  await send("Refresh");
  await shows(main, /1 match\s+handoff\s+Goal 3\b/);
  await click("summary");
  await shows(textOf("[open]"), "The report claims");
  expect(await send("GetCurrentURL")).toBe(`${address}#log?entry=20250103-120000000-handoff&search=queue`);
  await send("Navigate", { url: `${address}#log?entry=20250102-120000000-handoff` });
  await shows(main, "2 of 2");
  await shows(textOf("[open]:focus-within"), /^handoff\s+Goal 2\b/);
  await click("//button[contains(., 'unfinished')]", "xpath");
  await shows(main, /unfinished 1\s+handoff\s+Goal 3\b/);
  await send("Back");
  await shows(main, "2 of 2");
});
