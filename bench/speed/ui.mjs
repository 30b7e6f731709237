// The first view is timed in a real Chromium until the task list is drawn: from typing `lineage ui`,
// with nothing yet read, and again on a reload.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { browserPath, launch, NO_BROWSER } from "../../test/web/browser.mjs";
import { grownProject } from "../instant.mjs";
import { MAIN } from "../scratch.mjs";
import { median, ratio } from "../timing.mjs";

const MAX_SCRIPT_KB = 150;
const ROUNDS = 5;

function scriptSize() {
  const size = gzipSync(readFileSync(new URL("../../dist/web/page/page.js", import.meta.url))).length / 1000;
  return {
    text: `The page's script: ${size.toFixed(0)} KB gzipped (target under ${MAX_SCRIPT_KB})`,
    met: size < MAX_SCRIPT_KB,
  };
}

async function timeViews(browser, { root, tasks }, env) {
  const page = await browser.newPage();
  const drawn = (began) =>
    page
      .waitForFunction(
        (size) => document.querySelector(".task-row") && document.body.innerText.includes(`${size} done`),
        tasks,
      )
      .then(() => performance.now() - began);
  const began = performance.now();
  const server = spawn(process.execPath, [MAIN, "ui"], {
    cwd: root,
    env,
    stdio: ["ignore", "pipe", "ignore"],
  });
  try {
    const [link] = await once(server.stdout, "data", { signal: AbortSignal.timeout(60_000) });
    await page.goto(String(link).trim());
    const first = await drawn(began);
    const again = performance.now();
    await page.reload();
    return { first, reload: await drawn(again) };
  } finally {
    server.kill();
    await page.close();
  }
}

export async function measure(scratch) {
  if (!browserPath) return [scriptSize(), { text: `The first view was not timed: ${NO_BROWSER}` }];
  const [large, small] = [1000, 100].map((size) => grownProject(scratch, () => size));
  const browser = await launch(scratch.home);
  const rounds = [];
  try {
    for (let round = 0; round <= ROUNDS; round++)
      rounds.push([
        await timeViews(browser, large, scratch.env),
        await timeViews(browser, small, scratch.env),
      ]);
  } finally {
    await browser.close();
  }
  // The first round only warms the file cache.
  const medians = (view) => [0, 1].map((side) => median(rounds.slice(1).map((round) => round[side][view])));
  return [
    scriptSize(),
    ratio("ui, first view of 1,000 tasks from the command's start, against 100", ...medians("first"), 3),
    ratio("ui, a reload of 1,000 tasks, against 100", ...medians("reload"), 3),
  ];
}
