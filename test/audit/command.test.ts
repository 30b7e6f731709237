import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { auditTranscripts } from "../../src/cost/audit/audit.ts";
import { Repository } from "../../src/repo/repository.ts";
import { worktreesFolder } from "../../src/repo/worktree/folder.ts";
import { Project, Sandbox } from "../support/project.ts";
import { answer, iso, rollout, SONNET, START, save, scratchHome, tokenCount, user } from "./support.ts";

const filed = (home, cwd, id, lines) =>
  save(join(home, "projects", cwd.replace(/[^A-Za-z0-9]/g, "-"), `${id}.jsonl`), lines);

test("a project's transcripts are those of its folders and worktrees, and not its neighbours'", async () => {
  const { root } = new Project({ config: { prices: { "house-model": { input: 2, output: 10 } } } });
  const home = scratchHome();
  vi.stubEnv("CLAUDE_CONFIG_DIR", join(home, "c"));
  vi.stubEnv("CODEX_HOME", join(home, "x"));
  const worktree = join(worktreesFolder(await Repository.open(root)), "0");
  const folders = { root, sub: join(root, "src"), worktree, neighbour: `${root}-src`, elsewhere: home };
  for (const [id, cwd] of Object.entries(folders)) {
    filed(join(home, "c"), cwd, id, [answer(id, { cwd, sessionId: id, model: "house-model" })]);
    const meta = rollout(0, "session_meta", { id: `codex-${id}`, cwd });
    save(join(home, `x/sessions/2026/03/02/rollout-${id}.jsonl`), [meta, tokenCount(9, [10, 0, 1])]);
  }
  const ids = async (options) =>
    (await auditTranscripts(folders.sub, options)).sessions.map(({ id }) => id).sort();
  expect(await ids({})).toEqual(["codex-root", "codex-sub", "codex-worktree", "root", "sub", "worktree"]);
  expect(await ids({ all: true })).toHaveLength(10);
  expect(await ids({ since: START + 5000 })).toEqual(["codex-root", "codex-sub", "codex-worktree"]);
  expect((await auditTranscripts(root)).priced_usd).toBe(0.003);
});

test("audit needs no repository, says what to do when it finds nothing, and ends with what would save most", async () => {
  const box = new Sandbox();
  expect((await box.exits(0, "audit")).stdout).toMatch(/No request .* for this project.*--all/s);

  const here = { cwd: box.root, sessionId: "s1\u001b[2J" };
  filed(join(box.home, ".claude"), box.root, "s1", [
    answer("a", { write: 150_000, ...here }),
    answer("b", { at: 7200, write: 150_000, ...here }),
    '{"cut',
  ]);
  const { stdout } = await box.exits(0, "audit");
  expect(stdout).toContain("$0.56 went to rewriting expired caches: 1 time, 50% of input cost");
  expect(stdout).toMatch(/is an estimate\n.*\n {2}s1 +2h +150k +\$0\.56 +1 +\$0\.56 +~\$0\.38\n/);
  expect(stdout).toMatch(
    /Skipped: 1 cut-off or corrupt line\.\n\nWhat would save most.*\n.*start from a brief/,
  );
  expect(stdout).not.toContain("\u001b");
  expect(await box.json("audit", "--since", iso(60))).toMatchObject({
    version: 1,
    usage: { input: 0, cache_write: 150_000, cache_read: 0, output: 100, usd: 0.564 },
    sessions: [{ models: [SONNET], rewrites: { count: 1 } }],
  });
  expect((await box.exits(0, "audit", "--csv")).stdout.trimEnd().split("\n")).toHaveLength(2);
  expect((await box.exits(2, "audit", "nowhere")).stderr).toContain("nowhere: There is no such file");
});

test("an audit large enough for several threads loses no file", async () => {
  const box = new Sandbox();
  const padding = JSON.stringify(user("x".repeat(1_000_000)));
  mkdirSync(join(box.root, "big"));
  for (let n = 0; n < 26; n++)
    save(join(box.root, `big/${n}.jsonl`), [answer(`a${n}`, { output: n + 1 }), ...Array(4).fill(padding)]);
  expect(await box.json("audit", "big")).toMatchObject({ transcripts: 26, usage: { output: 351 } });
});
