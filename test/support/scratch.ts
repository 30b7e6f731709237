// Folders for tests. A test that needs only these imports them from here, and so stays among the fast tests.
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const PACKAGE = fileURLToPath(new URL("../..", import.meta.url));

export function scratchFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "lineage-test-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}
