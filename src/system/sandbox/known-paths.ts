/** The well-known paths that a sandbox hides or protects. */
import { createHash } from "node:crypto";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";

export const MAC = process.platform === "darwin";

/** Full paths for a list of names in the home folder, separated by white space. */
export const inHome = (paths: string): string[] => paths.split(/\s+/).map((path) => join(homedir(), path));
/** The values of those of these variables that hold a full path. */
const fromVariables = (variables: string): string[] =>
  variables.split(/\s+/).flatMap((name) => (process.env[name]?.startsWith("/") ? process.env[name] : []));

/** Where keys and logins are usually kept. `~/.npmrc` and its like are left readable, since installs need them. */
export function credentialPaths(): string[] {
  return [
    ...inHome(`.ssh .gnupg .aws .azure .kube .docker .oci .config/gcloud .config/gh .config/hub .config/glab-cli
      .config/doctl .config/op .config/rclone .config/sops .config/git/credentials .git-credentials .netrc .pgpass
      .pypirc .vault-token .terraform.d/credentials.tfrc.json .cargo/credentials .cargo/credentials.toml
      .gem/credentials .password-store .local/share/keyrings .config/temporalio .mozilla .config/google-chrome
      .config/chromium .bash_history .zsh_history Library/Cookies`),
    ...fromVariables(`GNUPGHOME GH_CONFIG_DIR GLAB_CONFIG_DIR CLOUDSDK_CONFIG AZURE_CONFIG_DIR DOCKER_CONFIG KUBECONFIG
      AWS_SHARED_CREDENTIALS_FILE GOOGLE_APPLICATION_CREDENTIALS`),
    ...fromVariables("XDG_CONFIG_HOME").flatMap((folder) =>
      ["gh", "glab-cli", "git/credentials"].map((name) => join(folder, name)),
    ),
  ];
}

/** Sockets whose owners sign or run whatever they are asked to, outside any sandbox. */
export function socketPaths(): string[] {
  return [
    ..."/run/user /run/docker.sock /run/containerd /run/podman /run/dbus /run/systemd/private /run/screen /run/snapd.socket".split(
      " ",
    ),
    ...inHome(".colima .lima .orbstack .rd .1password .cache/git/credential .git-credential-cache"),
    ...fromVariables("SSH_AUTH_SOCK XDG_RUNTIME_DIR"),
    ...(/^unix:\/\/(\/.+)/.exec(process.env.DOCKER_HOST ?? "")?.slice(1) ?? []),
  ];
}

/** Agents' logins and sessions. Each agent is shown its own. */
export function agentFolders(): string[] {
  return [
    ...inHome(".claude .claude.json .codex .gemini .local/share/opencode"),
    ...fromVariables("CLAUDE_CONFIG_DIR CODEX_HOME"),
    sessionStoresFolder(),
  ];
}

/** Where the sessions of experiments in the sandbox are kept, each in a folder of its own. */
export function sessionStoresFolder(): string {
  const configured = process.env.XDG_STATE_HOME;
  const state = configured && isAbsolute(configured) ? configured : join(homedir(), ".local", "state");
  return join(state, "lineage-sessions");
}

/** What a shell or git reads, or runs, outside the sandbox. */
export function startUpFiles(): string[] {
  return inHome(`.profile .bashrc .bash_profile .bash_login .zshrc .zshenv .zprofile .zlogin .gitconfig .config/git
    .config/fish .config/systemd .config/autostart .local/bin bin Library/LaunchAgents`);
}

/** The entry of `sandbox.network` for "host:port". The port is kept only for this machine, where ports are allowed one by one. */
export function hostEntry(address: string): string {
  return /^(?:localhost|127\.0\.0\.1):/.test(address) ? address : address.replace(/:\d+$/, "");
}

/** A missing path under `write` is made as a folder, unless it is named like this. */
export const looksLikeFile = (path: string): boolean => /(?:[^/]\.[a-z]{2,6}|rc|history)$/.test(path);

/**
 * The real path of a command's temporary folder. On a Mac it cannot be mounted as /tmp, so it gets a short path
 * under /private/tmp, since a socket's path has a length limit.
 */
export function temporaryFolder(name: string): string {
  return MAC ? `/private/tmp/lineage-${createHash("sha256").update(name).digest("hex").slice(0, 12)}` : name;
}
