// Lineage beside three other harnesses, on the same twenty items. The others are given a stand-in for
// `claude`, and no agent program is on PATH. Each agent logs its own time, which is taken off the total.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { findProgram } from "../../build/system/process/environment.js";
import { checklist, instantProject, timeRun, titles } from "../instant.mjs";
import { peer } from "../peers.mjs";
import { median, ratio, time } from "../timing.mjs";

const ITEMS = 20;
const ROUNDS = 3;
const TOOLS = "git sh bash env cat grep sed head which uname cp rm mkdir".split(" ");

const timed = (log) => `began=$EPOCHREALTIME; trap 'echo "$began $EPOCHREALTIME" >> "${log}"' EXIT`;

const standIn = (log) => `#!/usr/bin/env bash
[ "$1" = --version ] && { echo "2.1.0 (Claude Code)"; exit; }
${timed(log)}
prompt="$*"
[[ $prompt =~ Item\\ [0-9]+|Review ]] || prompt=$(cat)
if [[ $* == *--json-schema* ]]; then
  verdict=',"structured_output":{"step":1,"reason":"ok"}'
elif [[ $prompt != *"Review the work"* && $prompt =~ Item\\ ([0-9]+) ]]; then
  n=\${BASH_REMATCH[1]}
  echo "$n" > "src/item-$n.txt"
  [ -f TODO.md ] && sed -i.old "s/\\[ \\] Item $n\\$/[x] Item $n/" TODO.md && rm TODO.md.old
  [[ $PWD == *takt* ]] || { git add -A && git commit -qm "Item $n"; } >/dev/null
fi
text='Done. <promise>COMPLETE</promise>'
echo '{"type":"system","subtype":"init","session_id":"s'$$'"}'
echo '{"type":"assistant","session_id":"s'$$'","message":{"content":[{"type":"text","text":"'"$text"'"}]}}'
echo '{"type":"result","subtype":"success","is_error":false,"session_id":"s'$$'","result":"'"$text"'"'$verdict'}'
`;

const SANDCASTLE_LOOP = (folder) => `
import { claudeCode, run } from "${pathToFileURL(join(folder, "dist/index.js"))}";
import { noSandbox } from "${pathToFileURL(join(folder, "dist/sandboxes/no-sandbox.js"))}";
const step = (promptFile) => run({
  agent: claudeCode("model", { captureSessions: false }), sandbox: noSandbox(),
  branchStrategy: { type: "merge-to-head" }, maxIterations: 1, promptFile,
});
for (let item = 0; item < ${ITEMS}; item++) { await step("build.md"); await step("review.md"); }
`;

const taktStep = (name, instruction, next, more) => ({
  name,
  instruction,
  rules: [
    { condition: "ok", next },
    { condition: "not ok", next: "ABORT" },
  ],
  ...more,
});

/** Each makes its project and returns the command that works it. */
const PEERS = {
  sandcastle: ({ repository }) => ({
    ...repository({
      "src/app.txt": "app\n",
      ".gitignore": ".sandcastle/\n",
      "TODO.md": checklist(ITEMS),
      "build.md": "Build this: !`grep -m1 '\\[ \\]' TODO.md`\n",
      "review.md": "Review the work.\n",
      "loop.mjs": SANDCASTLE_LOOP(join(peer("@ai-hero/sandcastle"), "node_modules/@ai-hero/sandcastle")),
    }),
    command: ["loop.mjs"],
  }),
  takt({ repository, home }) {
    // It names its clones by the minute, so the last round's would be in the way.
    rmSync(join(home, "takt-worktrees"), { recursive: true, force: true });
    mkdirSync(join(home, ".takt"), { recursive: true });
    const settings = { provider: "claude", language: "en", claude_cli_path: join(home, "bin/claude") };
    writeFileSync(join(home, ".takt/config.yaml"), JSON.stringify(settings));
    const steps = [
      taktStep("build", "Build it.", "review", { edit: true }),
      taktStep("review", "Review the work.", "COMPLETE", { edit: false, session: "refresh" }),
    ];
    const tasks = titles(ITEMS).map((content, index) => ({
      name: `item-${index + 1}`,
      slug: `item-${index + 1}`,
      status: "pending",
      content,
      workflow: "line",
      worktree: true,
      created_at: new Date().toISOString(),
      started_at: null,
      completed_at: null,
    }));
    const project = repository({
      "src/app.txt": "app\n",
      ".takt/workflows/line.yaml": JSON.stringify({ name: "line", initial_step: "build", steps }),
    });
    writeFileSync(join(project.root, ".takt/tasks.yaml"), JSON.stringify({ tasks }));
    return { ...project, command: [join(peer("takt"), "node_modules/.bin/takt"), "run"] };
  },
  ralphy: ({ repository }) => ({
    ...repository({ "src/app.txt": "app\n", "PRD.md": checklist(ITEMS) }),
    command: [join(peer("ralphy-cli"), "node_modules/ralphy-cli/bin.js")],
  }),
};

export function measure(scratch) {
  const { home } = scratch;
  const [bin, log] = [join(home, "bin"), join(home, "times/agent")];
  for (const folder of [bin, dirname(log)]) mkdirSync(folder);
  for (const tool of TOOLS) symlinkSync(findProgram(tool, home), join(bin, tool));
  symlinkSync(process.execPath, join(bin, "node"));
  writeFileSync(join(bin, "claude"), standIn(log), { mode: 0o755 });
  const env = { ...scratch.env, PATH: bin, NO_UPDATE_NOTIFIER: "1" };

  /** Milliseconds an item, less the agent's own. */
  function harnessTime(work) {
    rmSync(log, { force: true });
    const total = work();
    const turns = readFileSync(log, "utf8").trim().split("\n");
    const agent = turns
      .map((turn) => turn.split(" "))
      .reduce((sum, [from, to]) => sum + (to - from) * 1000, 0);
    return (total - agent) / ITEMS;
  }
  function timePeer(name) {
    const { root, run, command } = PEERS[name](scratch);
    const took = time(() => execFileSync(process.execPath, command, { cwd: root, env, stdio: "pipe" }));
    const built = run("git", ["log", "--all", "--format=", "--name-only", "--", "src/item-*"]);
    assert.equal(new Set(built.split("\n").filter(Boolean)).size, ITEMS, `${name} did not build every item`);
    return took;
  }
  const ours = (sandbox) => () =>
    timeRun(instantProject(scratch, ITEMS, { before: timed(log), sandbox }), ITEMS);

  const names = Object.keys(PEERS);
  const works = [ours(), ours({ write: [dirname(log)] }), ...names.map((name) => () => timePeer(name))];
  const rounds = Array.from({ length: ROUNDS }, () => works.map(harnessTime));
  const [lineage, sandboxed, sandcastle, ...others] = works.map((_, index) =>
    median(rounds.map((round) => round[index])),
  );
  return [
    ratio("Harness time a task, against sandcastle", lineage, sandcastle, 0.5),
    ratio("The same in the sandbox", sandboxed, sandcastle, 1),
    ...others.map((theirs, index) => ({
      text: `Against ${names[index + 1]}: ${theirs.toFixed(0)} ms, ${(lineage / theirs).toFixed(2)}×`,
    })),
  ];
}
