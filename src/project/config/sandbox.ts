/** The `sandbox` setting: its shape, and the paths and hosts that it may name. */
import { homedir } from "node:os";
import { resolve } from "node:path";
import { z } from "zod";
import type { Complaint } from "../../system/input-error.ts";
import { resolveLinks } from "../../system/paths.ts";
import { exposedByWriting } from "../../system/sandbox/blocked-access.ts";
import type { Sandbox } from "../../system/sandbox/sandbox.ts";
import type { YamlSource } from "./source.ts";
import { flag, texts } from "./values.ts";

const lists = z.strictObject({
  write: texts.default([]).describe("Further folders that commands may write, such as a tool's own cache"),
  read: texts.default([]).describe("Paths that are hidden by default, and that commands may read after all"),
  hide: texts.default([]).describe("Further files and folders that commands may not read"),
  network: texts
    .optional()
    .describe(
      "The only hosts that commands may reach, such as *.example.com or localhost:5432. Default: all",
    ),
});

export const sandboxSchema = z
  .union([flag, lists], "Expected true, or { write, read, hide, network }")
  .optional()
  .describe(
    "true has the operating system limit what agents, and every command that may run their code, can read and write. Inside the sandbox, an agent may run any command",
  );

const HOST = /^(?:(?:\*\.)?[a-z\d_-]+(?:\.[a-z\d_-]+)*|\[[\da-f:]+\])(?::\d+)?$/i;

/** Null when there is none. Paths start at the repository's root, or at ~. */
export function resolveSandbox(
  raw: z.output<typeof sandboxSchema>,
  project: Pick<Sandbox, "root" | "gitFolder" | "state">,
): Sandbox | null {
  if (!raw) return null;
  const { write, read, hide, network = null } = raw === true ? lists.parse({}) : raw;
  const full = (paths: readonly string[]): string[] =>
    paths.map((path) =>
      resolveLinks(
        resolve(
          project.root,
          path.replace(/^(?:~|\$HOME|\$\{HOME\})(?=\/|$)/, () => homedir()),
        ),
      ),
    );
  return { ...project, write: full(write), read: full(read), hide: full(hide), network };
}

export function sandboxComplaints(sandbox: Sandbox, source: YamlSource): Complaint[] {
  const patterns = (["write", "read", "hide"] as const).flatMap((key) =>
    sandbox[key].flatMap((path, index) =>
      /[*?$]/.test(path.replace(sandbox.root, ""))
        ? source.complaint(
            ["sandbox", key, index],
            `${path} is a pattern or has a variable.`,
            "Give a file or a folder.",
          )
        : [],
    ),
  );
  const opened = sandbox.write.flatMap((path, index) => {
    const fault = exposedByWriting(path, sandbox);
    const fix = "Name only the folder that a tool needs. An agent can always write its own clone.";
    return fault
      ? source.complaint(["sandbox", "write", index], `Writing ${path} would open ${fault} to agents.`, fix)
      : [];
  });
  const hosts = (sandbox.network ?? []).flatMap((host, index) =>
    HOST.test(host)
      ? []
      : source.complaint(
          ["sandbox", "network", index],
          `"${host}" is not a host.`,
          "Give a name such as api.example.com, *.example.com or localhost:5432. For an open network, leave `network` out.",
        ),
  );
  return [...patterns, ...opened, ...hosts];
}
