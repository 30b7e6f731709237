import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/project.ts";
import { sourceOf, ticket } from "./support.ts";

function scripted(script, options = {}) {
  const directory = scratchFolder();
  const path = (name) => join(directory, name);
  writeFileSync(path("tracker.sh"), script);
  // As a block in YAML gives it.
  return { path, source: sourceOf("sh tracker.sh\n", { directory, ...options }) };
}

test("a line of 5 MB is read, past a BOM and a warning, and is kept until it is refreshed", async () => {
  const { path, source } = scripted('echo "$1" >> calls; echo A warning >&2; cat tasks.json');
  const tasks = JSON.stringify([{ id: 1, title: "Café", padding: "x".repeat(5_000_000) }]);
  writeFileSync(path("tasks.json"), `\ufeff${tasks}\r\n`);
  expect(await source.list()).toMatchObject([{ id: "1", title: "Café" }]);
  await source.list();
  source.refresh();
  await source.list();
  expect(readFileSync(path("calls"), "utf8")).toBe("list\nlist\n");
});

test.each([
  ["echo []; echo No login >&2; exit 3", 60, "sh tracker.sh list: It exited with code 3: No login"],
  ["sleep 60", 0.2, "It gave no answer in 0.2 seconds."],
  ["cat /dev/zero", 60, "It printed more than 20 MB"],
  ["echo Hello", 60, "sh tracker.sh list: Its output is not JSON"],
])("`%s` is no listing", async (script, timeoutSeconds, message) => {
  await expect(scripted(script, { timeoutSeconds }).source.list()).rejects.toThrow(message);
});

test("a report is one object on stdin, masked, and none of it reaches the shell", async () => {
  const { path, source } = scripted('echo "$@" > words; cat > report.json');
  const task = { ...ticket("$(touch ran)"), title: "`touch ran`" };
  const token = `ghp_${"a1B2c3".repeat(6)}`;
  await source.tell(task, {
    key: "k.1",
    event: "proposed",
    text: `Use ${token}`,
    url: "https://example.com/1",
  });
  expect(JSON.parse(readFileSync(path("report.json"), "utf8"))).toEqual({
    version: 1,
    key: "k.1",
    event: "proposed",
    task: { id: task.id, title: task.title },
    text: expect.not.stringContaining(token),
    url: "https://example.com/1",
    commit: null,
  });
  expect([readFileSync(path("words"), "utf8"), existsSync(path("ran"))]).toEqual(["report\n", false]);
});
