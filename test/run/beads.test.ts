import { expect, onTestFinished, test, vi } from "vitest";
import { openFileSource } from "../../src/backlog/source-file.ts";
import { Project, Sandbox } from "../support/project.ts";

function enter({ env }) {
  for (const name of Object.keys({ ...process.env, ...env })) vi.stubEnv(name, env[name]);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    vi.useRealTimers();
  });
}

/** As Beads' source has it: `show --json` prints a list, and version 0.49 exits with 0 when it refuses to close. */
const BD = `#!/bin/sh
echo "$*" >> "$BEADS_DIR/calls"
case "$1" in
  show) printf '[\\n  {"id": "shop-1", "status": "%s"}\\n]\\n' "$(cat "$BEADS_DIR/beads.db")" ;;
  close) if [ -e blocked ]; then echo "cannot close shop-1: blocked by open issues" >&2; else printf closed > "$BEADS_DIR/beads.db"; fi ;;
  reopen) printf open > "$BEADS_DIR/beads.db" ;;
esac
`;

test("a bead is closed and reopened through bd, once, and only where bd has a database", async () => {
  const box = new Sandbox();
  box.write({ "../bin/bd": BD, ".beads/issues.jsonl": "" });
  enter(box);
  const source = () => openFileSource(box.root, ".beads/issues.jsonl");
  const close = (id) => source().close({ id });
  expect(source().close).toBeUndefined();

  box.write({ ".beads/beads.db": "open" });
  await expect(close("shop")).rejects.toThrow("bd does not show shop");
  await close("shop-1");
  await close("shop-1");
  expect(box.read(".beads/calls").match(/^close.*/gm)).toEqual([
    "close --reason Landed by Lineage -- shop-1",
  ]);

  await source().reopen({ id: "shop-1" });
  expect(box.read(".beads/beads.db")).toBe("open");

  box.write({ blocked: "" });
  await expect(close("shop-1")).rejects.toThrow("blocked by open issues");

  box.write({ "../bin/bd": `#!/bin/sh\necho '{"data": [{"id": "shop-1", "status": "open"}]}'\n` });
  await expect(close("shop-1")).rejects.toThrow("bd left shop-1 open");
  box.write({ "../bin/bd": '#!/bin/sh\necho "$1" >> unknown-shape\n' });
  await close("shop-1");
  expect(box.read("unknown-shape")).toContain("close");
});

test("a bead whose branch is merged is closed by the next run, and not before", async () => {
  const repo = new Project({
    config: { backlog: ".beads/issues.jsonl", via: "branch", steps: { build: {}, land: {} } },
    files: { ".beads/issues.jsonl": '{"id":"shop-1","title":"One","status":"open","issue_type":"task"}\n' },
  });
  repo.write({ "../bin/bd": BD, ".beads/beads.db": "open" });
  await repo.exits(3, "run");
  expect(repo.read(".beads/beads.db")).toBe("open");
  repo.git("merge", "-q", "lineage/shop-1");
  await repo.exits(0, "run");
  expect(repo.read(".beads/beads.db")).toBe("closed");
});
