// A real Chromium, for the page's tests and its benchmark.
import { findProgram } from "../../build/system/process/environment.js";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

export const NO_BROWSER =
  "no Chromium was found. Put `chromium` on PATH, or give its path in LINEAGE_TEST_BROWSER.";

export const browserPath = (process.env.LINEAGE_TEST_BROWSER ? [process.env.LINEAGE_TEST_BROWSER] : NAMES)
  .map((name) => findProgram(name, process.cwd()))
  .find(Boolean);

/** It keeps its own files in `home`. */
export async function launch(home) {
  if (!browserPath) throw new Error(`The page cannot be opened: ${NO_BROWSER}`);
  const { chromium } = await import("playwright-core");
  return chromium.launch({
    executablePath: browserPath,
    env: { PATH: process.env.PATH, HOME: home },
    args: ["--disable-gpu", "--disable-quic"],
  });
}
