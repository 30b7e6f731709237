/** The stamps of the kept files, by which the hook after each tool knows, without reading the log, that none has changed. */
import { join } from "node:path";
import { findCommonGitFolder } from "../../project/config/wrap.ts";
import type { HookCall } from "./call.ts";
import { type Place, readStamp } from "./place.ts";
import { readSessionFile, sessionFile, writeSessionFile } from "./session-files.ts";

/** Each costs every tool a look at the disk. An edit to any further one is found at the turn's stop. */
const MAX_WATCHED = 1000;

export interface KeepWatch {
  /** The stamp of the log from which the files were listed. */
  log: string;
  stamps: Record<string, string>;
}

/** It changes when an entry is added, in the checkout or on the log's branch. */
export function readLogStamp({ root }: Place): string {
  const refs = ["refs/heads/lineage/log", "reftable"].map((name) => join(findCommonGitFolder(root), name));
  return [join(root, ".lineage/log"), ...refs].map(readStamp).join();
}

export function readKeepWatch({ place, event }: HookCall): KeepWatch | null {
  return readSessionFile(sessionFile(place, event.session, "keeps"));
}

export function watchFiles({ place, event }: HookCall, log: string, files: readonly string[]): void {
  const stamps = files.slice(0, MAX_WATCHED).map((path) => [path, readStamp(join(place.root, path))]);
  writeSessionFile(sessionFile(place, event.session, "keeps"), { log, stamps: Object.fromEntries(stamps) });
}

export function hasChanged({ root }: Place, watch: KeepWatch | null, path: string): boolean {
  return watch?.stamps[path] !== readStamp(join(root, path));
}

/** True as well when the log may have other keeps than those that are watched. */
export function haveKeptFilesChanged(call: HookCall): boolean {
  const watch = readKeepWatch(call);
  if (watch?.log !== readLogStamp(call.place)) return true;
  return Object.keys(watch.stamps).some((path) => hasChanged(call.place, watch, path));
}

/** Takes the kept files as they are now, so that the user's edits between turns are not put down to the agent. */
export function acceptKeptFiles(call: HookCall): void {
  const watch = readKeepWatch(call);
  const files = Object.keys(watch?.stamps ?? {});
  if (watch && files.some((path) => hasChanged(call.place, watch, path))) watchFiles(call, watch.log, files);
}
