/** The places that a sandbox closes, and the caches that it opens in place of the user's own. */
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";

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

export const cacheIn = (state: string): string => join(state, "cache");

/** Each tool's variable, and the user's settings that it looks for in the same folder. */
const CACHES: Record<string, string | undefined> = {
  npm_config_cache: undefined,
  YARN_GLOBAL_FOLDER: undefined,
  BUN_INSTALL_CACHE_DIR: undefined,
  PIP_CACHE_DIR: undefined,
  UV_CACHE_DIR: undefined,
  GOCACHE: undefined,
  GOPATH: undefined,
  GOMODCACHE: undefined,
  CARGO_HOME: ".cargo/config.toml",
  GRADLE_USER_HOME: ".gradle/gradle.properties",
  MAVEN_USER_HOME: undefined,
  HEX_HOME: ".hex/hex.config",
  COMPOSER_CACHE_DIR: undefined,
};

/** These hold what `setup` installs, and so must be the same for `setup` and for the agent. */
const STORES =
  "XDG_CACHE_HOME POETRY_CACHE_DIR PNPM_HOME COREPACK_HOME DENO_DIR NUGET_PACKAGES DOTNET_CLI_HOME".split(
    " ",
  );

/** Points package managers' caches into `folder`. What an agent puts in one must not reach the user's own builds. */
export function useCaches(folder: string): Record<string, string> {
  const { GOFLAGS = "", MAVEN_OPTS = "" } = process.env;
  mkdirSync(folder, { recursive: true });
  for (const [name, settings] of Object.entries(CACHES))
    if (settings) link(join(homedir(), settings), folder, name);
  return {
    ...Object.fromEntries(Object.keys(CACHES).map((name) => [name, join(folder, name)])),
    // Go would make its modules read-only, and `lineage clean` could not remove them.
    GOFLAGS: `${GOFLAGS} -modcacherw`.trim(),
    MAVEN_OPTS: `${MAVEN_OPTS} -Dmaven.repo.local=${join(folder, "maven")}`.trim(),
  };
}

function link(settings: string, folder: string, name: string): void {
  const own = join(folder, name);
  // Only into a folder that is new, since an agent may have made the old one a link.
  if (existsSync(settings) && mkdirSync(own, { recursive: true }) !== undefined)
    symlinkSync(settings, join(own, settings.slice(dirname(settings).length)));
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
