// The Seatbelt profile that the library writes for a Mac. It is only read here: this proves nothing of what macOS does.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { SandboxManager } from "@anthropic-ai/sandbox-runtime";
import { expect, test, vi } from "vitest";
import { confine } from "../../src/system/sandbox/confine.ts";
import { SandboxRuntime, wordsOf } from "../../src/system/sandbox/runtime.ts";
import { scratchFolder } from "../support/project.ts";

vi.hoisted(() => Object.defineProperty(process, "platform", { value: "darwin" }));
vi.mock("../../src/system/sandbox/known-paths.ts", async (original) => ({
  ...(await original()),
  temporaryFolder: (name) => name,
}));

test("a command may write its clone, and may not read another, a key or the agent's other sessions", async () => {
  const home = scratchFolder();
  vi.stubEnv("HOME", home);
  const [root, state, claude] = ["shop", "state/lineage/shop-1", ".claude"].map((path) => join(home, path));
  const [own, other, sessions] = [join(state, "0"), join(state, "1"), join(claude, "projects/own")];
  for (const folder of [own, other, sessions, join(root, ".git/lineage"), join(home, ".ssh")])
    mkdirSync(folder, { recursive: true });
  vi.spyOn(SandboxRuntime, "for").mockReturnValue({
    requestPrefix: async (filesystem) => ({
      words: wordsOf(await SandboxManager.wrapWithSandbox(":", "/bin/sh", { filesystem })),
    }),
  });

  const { prefix } = await confine(
    { sandbox: { write: [], read: [], hide: [], network: null, root, gitFolder: join(root, ".git"), state } },
    {
      directory: own,
      write: [own],
      temporary: join(home, "tmp"),
      home: { folder: claude, kept: [sessions], scratch: ["todos"], closed: ["projects"] },
    },
  );

  const at = prefix.indexOf("/usr/bin/sandbox-exec");
  expect([prefix[0], prefix[at + 1], prefix[at + 3]]).toEqual(["/usr/bin/env", "-p", "env"]);
  const pathsIn = (rule) =>
    [
      ...prefix[at + 2]
        .split(`(${rule}\n`)[1]
        .split("(with message")[0]
        .matchAll(/subpath "(.*?)"/g),
    ]
      .map(([, path]) => path)
      .filter((path) => path.startsWith(home));
  expect(pathsIn("deny file-read*")).toEqual([
    join(home, ".ssh"),
    join(root, ".git/lineage"),
    other,
    join(claude, "projects"),
  ]);
  expect(pathsIn("allow file-read*")).toEqual([sessions]);
  expect(pathsIn("allow file-write*")).toEqual(
    expect.arrayContaining([own, join(home, "tmp"), sessions, join(claude, "todos")]),
  );
  expect(pathsIn("allow file-write*").filter((path) => [home, root, claude, other].includes(path))).toEqual(
    [],
  );
});
