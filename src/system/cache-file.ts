/**
 * Files that only save time. One that is missing, damaged or written by another build of Lineage counts as none, so
 * its content needs no version and no validation. Whether it is stale is for its reader to check.
 */
import { readFileSync, statSync } from "node:fs";
import { crc32 } from "node:zlib";
import { packageFile } from "./package-file.ts";
import { replaceFile } from "./text-file.ts";

function headerOf(content: Buffer): string {
  const build = statSync(packageFile("dist/cli/main.js"), { throwIfNoEntry: false });
  return `${build?.ino} ${build?.ctimeMs} ${crc32(content)}\n`;
}

export function readCache<Value>(file: string): Value | undefined {
  try {
    const bytes = readFileSync(file);
    const start = bytes.indexOf(10) + 1;
    const content = bytes.subarray(start);
    return bytes.toString("latin1", 0, start) === headerOf(content)
      ? (JSON.parse(content.toString()) as Value)
      : undefined;
  } catch {
    return undefined;
  }
}

export function writeCache(file: string, value: object): void {
  try {
    const content = Buffer.from(JSON.stringify(value));
    replaceFile(file, Buffer.concat([Buffer.from(headerOf(content)), content]), { mode: 0o600 });
  } catch {
    // A full or read-only disk only makes the next command slower.
  }
}
