/**
 * The program that holds @anthropic-ai/sandbox-runtime for Lineage. The library keeps one configuration, handles
 * signals, and leaves placeholder files in its working folder. Here none of that touches a project, or a
 * program that embeds Lineage. It ends when its parent does, even by `kill -9`.
 */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { SandboxManager, type SandboxRuntimeConfig } from "@anthropic-ai/sandbox-runtime";
import { messageOf } from "../input-error.ts";
import { packageFile } from "../package-file.ts";

export interface HostOptions {
  /** Null leaves the network open. */
  hosts: readonly string[] | null;
  /** Full paths. Both are for Linux only. */
  bwrap?: string;
  socat?: string;
}

export interface Question {
  id: string;
  filesystem: SandboxRuntimeConfig["filesystem"];
}

export type Answer =
  /** `line` is a shell line. `network` is a process whose network the command must join. */
  | { id: string; line: string; network?: number }
  | { id: string; error: string }
  /** The command that was asked for under this id has tried to reach a host that is not listed. */
  | { id: string; refused: string };

/** Where the library tells a command on Linux that its proxies are. */
const PROXY_PORTS = [3128, 1080];

const { hosts, bwrap, socat } = JSON.parse(process.argv[2] ?? "{}") as HostOptions;
const tell = (answer: Answer): void => void process.send?.(answer, () => {});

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
  // It would search this program's folder for files to protect, and npm's for a filter that is not used.
  ripgrep: { command: "/bin/sh", args: ["-c", ":"] },
  seccomp: { argv0: "unused" },
  javaAgentJarPath: packageFile("dist/sandbox/srt-proxy-agent.jar"),
} as SandboxRuntimeConfig;

/** On Linux with a list of hosts, returns the process that holds the network. */
async function start(): Promise<number | undefined> {
  SandboxManager.updateConfig(config);
  if (!hosts) return undefined;
  await SandboxManager.initialize(config);
  SandboxManager.getSandboxViolationStore().subscribe((violations) => {
    const { line = "", command } = violations.at(-1) ?? {};
    const refused = /^deny network-outbound (\S+)/.exec(line)?.[1];
    if (refused && command) tell({ id: command, refused });
  });
  return bwrap && socat ? holdNetwork(bwrap, socat) : undefined;
}

/**
 * The library gives each command a network of its own, in which a test could not reach the app that `start`
 * began. So one is made here for all to share. It has the proxies, and each listed port of this machine.
 */
async function holdNetwork(program: string, relay: string): Promise<number> {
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
  let said = "";
  await new Promise<void>((resolve, reject) => {
    const hear = (chunk: Buffer): void => {
      said += chunk.toString();
      if (said.split("listening on").length <= relays.length) return;
      holder.stderr.off("data", hear).resume();
      resolve();
    };
    holder.stderr.on("data", hear);
    holder.once("close", () => reject(new Error(said)));
  });
  return Number(/"child-pid": (\d+)/.exec(String(await info))?.[1]);
}

const started = start();
started.catch(() => {});

async function answerTo({ id, filesystem }: Question): Promise<Answer> {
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

process.on("message", (question: Question) => void answerTo(question).then(tell));
process.on("disconnect", () => void SandboxManager.reset().finally(() => process.exit()));
