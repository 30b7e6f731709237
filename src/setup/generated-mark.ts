/** Marks the work log as generated in `.gitattributes`, so that GitHub and GitLab fold its entries in a diff. */
import { appendFileSync, lstatSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { LOG_FOLDER } from "../core/log/entry.ts";
import type { Repository } from "../repo/repository.ts";
import { readBytes } from "../system/text-file.ts";

export const ATTRIBUTES_FILE = ".gitattributes";
const ATTRIBUTES = ["linguist-generated", "gitlab-generated"];

/** The line that `.gitattributes` lacks. Null when the project has set or unset both attributes already. */
export async function findMissingMark({ git }: Repository): Promise<string | null> {
  // The user's global attributes do not reach the host.
  const check = ["-c", `core.attributesFile=${devNull}`, "check-attr", ...ATTRIBUTES];
  const answers = await git.run([...check, "--", `${LOG_FOLDER}/entry.md`]);
  const missing = ATTRIBUTES.filter((name) => answers.includes(`${name}: unspecified`));
  return missing.length > 0 ? `${LOG_FOLDER}/** ${missing.join(" ")}` : null;
}

/** Adds the line after what the file has. Returns false if it cannot, as when the file is a link, which git ignores. */
export function addMark({ root }: Repository, line: string): boolean {
  const path = join(root, ATTRIBUTES_FILE);
  if (lstatSync(path, { throwIfNoEntry: false })?.isFile() === false) return false;
  try {
    const before = readBytes(path, ATTRIBUTES_FILE)?.toString() ?? "";
    const eol = before.includes("\r\n") ? "\r\n" : "\n";
    appendFileSync(path, `${before === "" || before.endsWith("\n") ? "" : eol}${line}${eol}`);
    return true;
  } catch {
    return false;
  }
}
