/** The places that a sandbox closes, and the caches that it opens in place of the user's own. */
import { createHash } from "node:crypto";
import { existsSync, lstatSync, mkdirSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";

export const MAC = process.platform === "darwin";

const inHome = (paths: string): string[] => paths.split(/\s+/).map((path) => join(homedir(), path));
const named = (variables: string): string[] =>
  variables.split(/\s+/).flatMap((name) => (process.env[name]?.startsWith("/") ? process.env[name] : []));

/** Where keys and logins are usually kept. `~/.npmrc` and its like are left readable, since installs need them. */
export function credentials(): string[] {
  return [
    ...inHome(`.ssh .gnupg .aws .azure .kube .docker .oci .config/gcloud .config/gh .config/hub .config/glab-cli
      .config/doctl .config/op .config/rclone .config/sops .config/git/credentials .git-credentials .netrc .pgpass
      .pypirc .vault-token .terraform.d/credentials.tfrc.json .cargo/credentials .cargo/credentials.toml
      .gem/credentials .password-store .local/share/keyrings .config/temporalio .mozilla .config/google-chrome
      .config/chromium .bash_history .zsh_history Library/Cookies`),
    ...named(`GNUPGHOME GH_CONFIG_DIR GLAB_CONFIG_DIR CLOUDSDK_CONFIG AZURE_CONFIG_DIR DOCKER_CONFIG KUBECONFIG
      AWS_SHARED_CREDENTIALS_FILE GOOGLE_APPLICATION_CREDENTIALS`),
    ...named("XDG_CONFIG_HOME").flatMap((folder) =>
      ["gh", "glab-cli", "git/credentials"].map((name) => join(folder, name)),
    ),
  ];
}

/** Sockets whose owners sign or run whatever they are asked to, outside any sandbox. */
export function sockets(): string[] {
  return [
    ..."/run/user /run/docker.sock /run/containerd /run/podman /run/dbus /run/systemd/private /run/screen /run/snapd.socket".split(
      " ",
    ),
    ...inHome(".colima .lima .orbstack .rd .1password .cache/git/credential .git-credential-cache"),
    ...named("SSH_AUTH_SOCK XDG_RUNTIME_DIR"),
    ...(/^unix:\/\/(\/.+)/.exec(process.env.DOCKER_HOST ?? "")?.slice(1) ?? []),
  ];
}

/** Agents' logins and sessions. Each agent is shown its own. */
export function agentFolders(): string[] {
  return [
    ...inHome(".claude .claude.json .codex .gemini .local/share/opencode"),
    ...named("CLAUDE_CONFIG_DIR CODEX_HOME"),
  ];
}

/** What a shell or git reads, or runs, outside the sandbox. */
export function startUpFiles(): string[] {
  return inHome(`.profile .bashrc .bash_profile .bash_login .zshrc .zshenv .zprofile .zlogin .gitconfig .config/git
    .config/fish .config/systemd .config/autostart .local/bin bin Library/LaunchAgents`);
}

/** A missing path under `write` is made as a folder, unless it is named like this. */
export const looksLikeFile = (path: string): boolean => /(?:[^/]\.[a-z]{2,6}|rc|history)$/.test(path);

/** Where the temporary folder of this name really is. A Mac cannot show it as /tmp, and a socket's path must be short. */
export function temporaryFolder(name: string): string {
  return MAC ? `/private/tmp/lineage-${createHash("sha256").update(name).digest("hex").slice(0, 12)}` : name;
}

export const cacheIn = (state: string): string => join(state, "cache");

const BUILD_CACHES = ["GOCACHE"];
const DOWNLOADS =
  `npm_config_cache YARN_GLOBAL_FOLDER BUN_INSTALL_CACHE_DIR PIP_CACHE_DIR UV_CACHE_DIR GOPATH GOMODCACHE
  CARGO_HOME GRADLE_USER_HOME MAVEN_USER_HOME HEX_HOME COMPOSER_CACHE_DIR`.split(/\s+/);
/** The user's settings that a tool looks for beside its cache. In Lineage's sandbox, a link to a hidden one leads nowhere. */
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

/** Points the caches that need no network to fill into `folder`. */
export function useBuildCaches(folder: string): Record<string, string> {
  mkdirSync(folder, { recursive: true });
  return Object.fromEntries(BUILD_CACHES.map((name) => [name, join(folder, name)]));
}

/** Points package managers' caches there too. What an agent puts in one must not reach the user's own builds. */
export function useCaches(folder: string): Record<string, string> {
  for (const [name, paths] of Object.entries(SETTINGS)) {
    const found = inHome(paths).filter((path) => existsSync(path));
    // Only into a folder that is new, since an agent may have made the old one a link.
    if (found.length > 0 && !lstatSync(join(folder, name), { throwIfNoEntry: false })) {
      mkdirSync(join(folder, name), { recursive: true });
      for (const path of found) symlinkSync(path, join(folder, name, basename(path)));
    }
  }
  return {
    ...useBuildCaches(folder),
    ...Object.fromEntries(DOWNLOADS.map((name) => [name, join(folder, name)])),
    MAVEN_OPTS: `${process.env.MAVEN_OPTS ?? ""} -Dmaven.repo.local=${join(folder, "maven")}`.trim(),
  };
}

/** As `useCaches`, for when all of the project's commands are confined alike. */
export function useStores(folder: string, directory: string): Record<string, string> {
  const browsers = join(homedir(), MAC ? "Library/Caches" : ".cache", "ms-playwright");
  // Left to itself, pnpm would put its store in the project. npm warns of this variable, so only pnpm's projects get it.
  const store =
    existsSync(join(directory, "pnpm-lock.yaml")) || existsSync(join(directory, "pnpm-workspace.yaml"));
  return {
    ...useCaches(folder),
    ...Object.fromEntries(STORES.map((name) => [name, join(folder, name)])),
    pnpm_config_store_dir: join(folder, "pnpm"),
    ...(store && { npm_config_store_dir: join(folder, "pnpm") }),
    ...(existsSync(browsers) &&
      !process.env.PLAYWRIGHT_BROWSERS_PATH && { PLAYWRIGHT_BROWSERS_PATH: browsers }),
    // Chromium does not start without a place for its crash reports.
    CHROME_CONFIG_HOME: join(folder, "chromium"),
  };
}
