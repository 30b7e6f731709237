/**
 * A helper process that hosts @anthropic-ai/sandbox-runtime. That library keeps one global configuration,
 * handles signals, and leaves placeholder files in its working folder. In a process of its own, none of that
 * touches a project or a program that embeds Lineage. It ends when its parent does, even by `kill -9`.
 */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { SandboxManager, type SandboxRuntimeConfig } from "@anthropic-ai/sandbox-runtime";
import { messageOf } from "../input-error.ts";
import { packageFile } from "../package-file.ts";

export interface HostOptions {
  /** Null leaves the network open. */
  hosts: readonly string[] | null;
  /** Whether a host that is not listed is reported and let through. */
  watches?: boolean;
  /** Full paths. Both are for Linux only. */
  bwrap?: string;
  socat?: string;
}

export interface HostRequest {
  id: string;
  filesystem: SandboxRuntimeConfig["filesystem"];
}

export type HostReply =
  /**
   * `line` is the library's shell command. `network` is the id of a process whose network namespace the command
   * must join.
   */
  | { id: string; line: string; network?: number }
  | { id: string; error: string }
  /** The command that was asked for under this id has tried to reach a host that is not listed. */
  | { id: string; refused: string }
  /** With `watches`: some command has been let through to this "host:port". */
  | { reached: string };

/** Where the library tells a command on Linux that its proxies are. */
const PROXY_PORTS = [3128, 1080];

const { hosts, watches, bwrap, socat } = JSON.parse(process.argv[2] ?? "{}") as HostOptions;
const reply = (answer: HostReply): void => void process.send?.(answer, () => {});

const config = {
  filesystem: { denyRead: [], allowWrite: [], denyWrite: [] },
  network: {
    ...(hosts && { allowedDomains: [...hosts] }),
    deniedDomains: [],
    allowAllUnixSockets: true,
    allowLocalBinding: true,
    // On a Mac: watching files, and the system's network settings.
    allowMachLookup: ["com.apple.FSEvents", "com.apple.SystemConfiguration.*"],
  },
  allowPty: true,
  // On a Mac, Go and Rust programs check certificates through the service that this opens.
  enableWeakerNetworkIsolation: true,
  bwrapPath: bwrap,
  socatPath: socat,
  // These two are stubs. The library would otherwise search its working folder for files to protect, and npm's
  // folders for a seccomp filter that is not used.
  ripgrep: { command: "/bin/sh", args: ["-c", ":"] },
  seccomp: { argv0: "unused" },
  javaAgentJarPath: packageFile("dist/sandbox/srt-proxy-agent.jar"),
} as SandboxRuntimeConfig;

async function letThrough({ host, port }: { host: string; port: number | undefined }): Promise<boolean> {
  reply({ reached: `${host}:${port}` });
  return true;
}

/** On Linux with a list of hosts, returns the id of the process that holds the shared network namespace. */
async function start(): Promise<number | undefined> {
  SandboxManager.updateConfig(config);
  if (!hosts) return undefined;
  await SandboxManager.initialize(config, watches ? letThrough : undefined);
  SandboxManager.getSandboxViolationStore().subscribe((violations) => {
    const { line = "", command } = violations.at(-1) ?? {};
    const refused = /^deny network-outbound (\S+)/.exec(line)?.[1];
    if (refused && command) reply({ id: command, refused });
  });
  return bwrap && socat ? createSharedNetwork(bwrap, socat) : undefined;
}

/**
 * The library gives each command its own network namespace, where a test could not reach the app that `start`
 * runs. This makes one for all commands to share, with relays to the proxies and to each listed port of this
 * machine.
 */
async function createSharedNetwork(program: string, relay: string): Promise<number> {
  const listen = (port: number | string, to: string): string =>
    `"$0" -d -d TCP-LISTEN:${port},bind=127.0.0.1,fork,reuseaddr "${to}" &`;
  const login = `proxyport=${PROXY_PORTS[0]},proxyauth=srt:$2`;
  const relays = [
    ...PROXY_PORTS.map((port) => listen(port, "UNIX-CONNECT:$1")),
    ...(hosts ?? []).flatMap((host) => {
      const [, port] = /^(?:localhost|127\.0\.0\.1):(\d+)$/.exec(host) ?? [];
      return port ? listen(port, `PROXY:127.0.0.1:${host},${login}`) : [];
    }),
  ];
  const namespaces = [
    "--unshare-user",
    "--unshare-net",
    "--unshare-pid",
    "--die-with-parent",
    "--info-fd",
    "1",
  ];
  const script = [
    `${relays.join(" ")} wait`,
    relay,
    SandboxManager.getLinuxHttpSocketPath(),
    SandboxManager.getProxyAuthToken(),
  ];
  const holder = spawn(program, [
    "--dev-bind",
    "/",
    "/",
    ...namespaces,
    "/bin/sh",
    "-c",
    ...script.map(String),
  ]);
  const info = once(holder.stdout, "data");
  let stderr = "";
  await new Promise<void>((resolve, reject) => {
    const onStderr = (chunk: Buffer): void => {
      stderr += chunk.toString();
      if (stderr.split("listening on").length <= relays.length) return;
      holder.stderr.off("data", onStderr).resume();
      resolve();
    };
    holder.stderr.on("data", onStderr);
    holder.once("close", () => reject(new Error(stderr)));
  });
  return Number(/"child-pid": (\d+)/.exec(String(await info))?.[1]);
}

const started = start();
started.catch(() => {});

async function handleRequest({ id, filesystem }: HostRequest): Promise<HostReply> {
  try {
    const network = await started;
    const line = await SandboxManager.wrapWithSandbox(":", "/bin/sh", { filesystem }, undefined, {
      commandId: id,
      commandText: id,
    });
    return { id, line, network };
  } catch (error) {
    return { id, error: messageOf(error) };
  }
}

process.on("message", (question: HostRequest) => void handleRequest(question).then(reply));
process.on("disconnect", () => void SandboxManager.reset().finally(() => process.exit()));
