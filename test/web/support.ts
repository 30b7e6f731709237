import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { browserPath, launch, NO_BROWSER } from "./browser.mjs";

/** Starts `lineage ui`, and waits for its link. */
export async function serve(project, ...flags) {
  const server = project.start(["ui", ...flags]);
  const [link] = await vi.waitUntil(() => /http:\S+(?=\n)/.exec(server.soFar.stdout), { timeout: 60_000 });
  return { ...server, link, url: new URL(link) };
}

/** Tests that share one browser. Without one they are skipped aloud, except in CI, where they fail. */
export function inBrowser() {
  const skipped = !browserPath && !process.env.CI;
  if (skipped) process.stderr.write(`\nSkipped the browser tests of \`lineage ui\`: ${NO_BROWSER}\n`);
  let [home, launched] = [];
  afterAll(async () => {
    await (await launched?.catch(() => undefined))?.close();
    if (home) rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  });

  /** Whatever the test does, the page must raise no error or dialog, and ask nothing of any other address. */
  async function open(link, options = {}) {
    launched ??= launch((home ??= mkdtempSync(join(tmpdir(), "lineage-browser-"))));
    const page = await (await launched).newPage(options);
    const own = link.startsWith("file:") ? link : new URL(link).origin;
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("dialog", (dialog) => faults.push(dialog.message()));
    page.on("console", (message) => /Failed to load/.test(message.text()) || faults.push(message.text()));
    page.on("request", (request) => request.url().startsWith(own) || faults.push(request.url()));
    onTestFinished(async () => {
      await page.close();
      expect(faults).toEqual([]);
    });
    await page.goto(link);
    return page;
  }
  return { test: test.skipIf(skipped), open };
}

/** Waits until the element's text has, or matches, each of these. */
export async function shows(locator, ...wanted) {
  for (const each of wanted) await expect.poll(() => locator.innerText(), { timeout: 30_000 }).toMatch(each);
}
