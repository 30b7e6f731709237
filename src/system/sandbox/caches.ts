/**
 * Gives confined commands caches of their own, by setting each tool's variable. What an agent puts in a cache
 * must not reach the user's own builds.
 */
import { existsSync, lstatSync, mkdirSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { inHome, MAC } from "./known-paths.ts";

export const cacheFolderIn = (state: string): string => join(state, "cache");

const BUILD_CACHES = ["GOCACHE"];
const DOWNLOADS =
  `npm_config_cache YARN_GLOBAL_FOLDER BUN_INSTALL_CACHE_DIR PIP_CACHE_DIR UV_CACHE_DIR GOPATH GOMODCACHE
  CARGO_HOME GRADLE_USER_HOME MAVEN_USER_HOME HEX_HOME COMPOSER_CACHE_DIR`.split(/\s+/);
/**
 * The user's settings that a tool looks for in its cache folder, and that are linked into the new one. Lineage's
 * sandbox still hides those that hold a login.
 */
const SETTINGS = {
  CARGO_HOME: ".cargo/config.toml .cargo/credentials.toml",
  GRADLE_USER_HOME: ".gradle/gradle.properties .gradle/init.gradle .gradle/init.d",
  HEX_HOME: ".hex/hex.config",
};

/** These hold what `setup` installs, and so must be the same for `setup` and for the agent. */
const STORES =
  "XDG_CACHE_HOME POETRY_CACHE_DIR PNPM_HOME COREPACK_HOME DENO_DIR NUGET_PACKAGES DOTNET_CLI_HOME".split(
    " ",
  );

/** The variables that put build caches, which need no network to fill, in `folder`. */
export function prepareBuildCaches(folder: string): Record<string, string> {
  mkdirSync(folder, { recursive: true });
  return Object.fromEntries(BUILD_CACHES.map((name) => [name, join(folder, name)]));
}

/** As `prepareBuildCaches`, with package managers' download caches too. */
export function prepareCaches(folder: string): Record<string, string> {
  for (const [name, paths] of Object.entries(SETTINGS)) {
    const found = inHome(paths).filter((path) => existsSync(path));
    // Link only into a new folder, since an agent may have replaced an existing one with a link.
    if (found.length > 0 && !lstatSync(join(folder, name), { throwIfNoEntry: false })) {
      mkdirSync(join(folder, name), { recursive: true });
      for (const path of found) symlinkSync(path, join(folder, name, basename(path)));
    }
  }
  return {
    ...prepareBuildCaches(folder),
    ...Object.fromEntries(DOWNLOADS.map((name) => [name, join(folder, name)])),
    MAVEN_OPTS: `${process.env.MAVEN_OPTS ?? ""} -Dmaven.repo.local=${join(folder, "maven")}`.trim(),
  };
}

/**
 * As `prepareCaches`, with the stores of installed packages too. Use it only when `setup` is confined as the
 * agent is.
 */
export function prepareStores(folder: string, directory: string): Record<string, string> {
  const browsers = join(homedir(), MAC ? "Library/Caches" : ".cache", "ms-playwright");
  // Left to itself, pnpm would put its store in the project. npm warns of this variable, so only pnpm's projects get it.
  const store =
    existsSync(join(directory, "pnpm-lock.yaml")) || existsSync(join(directory, "pnpm-workspace.yaml"));
  return {
    ...prepareCaches(folder),
    ...Object.fromEntries(STORES.map((name) => [name, join(folder, name)])),
    pnpm_config_store_dir: join(folder, "pnpm"),
    ...(store && { npm_config_store_dir: join(folder, "pnpm") }),
    ...(existsSync(browsers) &&
      !process.env.PLAYWRIGHT_BROWSERS_PATH && { PLAYWRIGHT_BROWSERS_PATH: browsers }),
    // Chromium does not start without a place for its crash reports.
    CHROME_CONFIG_HOME: join(folder, "chromium"),
  };
}

/** The folders that hold only what a registry sent, and nothing that was built from the project. */
const REGISTRY_COPIES =
  "npm_config_cache pnpm COREPACK_HOME YARN_GLOBAL_FOLDER BUN_INSTALL_CACHE_DIR PIP_CACHE_DIR GOMODCACHE".split(
    " ",
  );

/** Makes a new cache folder keep those downloads in `shared`, which its commands must be allowed to write. */
export function shareDownloads(folder: string, shared: string): void {
  mkdirSync(folder, { recursive: true });
  for (const name of REGISTRY_COPIES) {
    mkdirSync(join(shared, name), { recursive: true });
    symlinkSync(join(shared, name), join(folder, name));
  }
}
