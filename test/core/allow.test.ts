import { expect, test } from "vitest";
import { allowEntriesFor, permissionFor } from "../../src/agents/acp/policy.ts";
import { ruleFor } from "../../src/agents/claude/rules.ts";
import { denialAdvice as adviceOn } from "../../src/core/allow.ts";
import { scratchFolder } from "../support/scratch.ts";

const denialAdvice = (denied, allow) => adviceOn([{ denied }], allow);
const suggested = (advice) => JSON.parse(/allow: (\[.*\])$/.exec(advice)?.[1] ?? "null");

test.each([
  ["go test ./pkg -run 'X|(Y)' -v", ["go test"]],
  ["TOKEN=abc A='b c' go test ./pkg", ["go test", "TOKEN=* A=* go test"]],
  ["cd /work/0/web && timeout 60 npx vitest run a.test.ts 2>&1 | tail -5", ["npx vitest"]],
  ["npm run lint -- --fix; git status; cargo fmt --all", ["npm run lint", "cargo fmt"]],
  ["uv run --with x pytest", ["uv run"]],
  [".venv/bin/python -m pytest tests", [".venv/bin/python -m pytest"]],
  ["pytest tests > out.txt", ["pytest"]],
  ['node -e "console.log(1); f()"', ["node"]],
  ["python3 - <<'EOF'\nfor x in f(): print($x)\nEOF\ngit add -A", ["python3", "git add"]],
  [`git commit -m "$(cat <<'EOF'\nMend f()\nEOF\n)"`, ["git commit"]],
  ["npx eslint .vscode/a.js", ["npx eslint"]],
  ["git -C sub log --oneline", ["git -C sub log"]],
  ["make -j4 lint", ["make -j4 lint"]],
  ["make -j 4 -C web lint V=1", ["make -j 4 -C web lint"]],
  ["pnpm --filter web run lint --fix", ["pnpm --filter web run lint"]],
  ["npx -y prettier .", ["npx -y prettier"]],
  ["cargo --version", ["cargo --version"]],
  ["bash -x build.sh now", ["bash -x build.sh"]],
  ["Rscript a.R", ["Rscript *"]],
  [ruleFor("Bash", "Rscript"), ["Rscript *"]],
  ["npx eslint . \\\n  --fix", ["npx eslint"]],
  ["WebFetch", ["WebFetch"]],
  ["Read(//opt/a.txt)", ["Read(//opt/a.txt)"]],
])("%j is cured by %j", (call, entries) => {
  expect(suggested(denialAdvice([call], []))).toEqual(entries);
});

test.each([
  ["Edit(//work/0/.npmrc)", "protects .npmrc"],
  ["Edit(//work/0/.vscode/settings.json)", "protects .vscode"],
  ["echo a >> .husky/pre-commit", "protects .husky"],
  ["mkdir -p .cargo", "protects .cargo"],
  ["go test $(go list ./...)", "`Bash`"],
  ['go test "$PACKAGE"', "`Bash`"],
  ["for f in a b; do gofmt a; done", "`Bash`"],
  ["cd src && git add .", "`Bash`"],
  ["go test > /tmp/out", "`Bash`"],
  ["bash -c 'make lint'", "`Bash`"],
  ["make && /bin/sh -e -lc true", "`Bash`"],
  ["git -c 'http.extraHeader=Token: abc' fetch", "`Bash`"],
  ["cat /etc/hostname", "`Bash`"],
])("%j gets no line that could not work", (call, words) => {
  const advice = denialAdvice([call], []);
  expect(suggested(advice)).toBeNull();
  expect(advice).toContain(words);
  expect(advice).toContain("`sandbox: true`");
});

test("the line keeps what was there, and adds nothing twice", () => {
  const denied = ["npm run a && go vet ./a", "go vet ./b", "Edit(//work/0/.npmrc)"];
  expect(suggested(denialAdvice(denied, ["npm", "WebFetch"]))).toEqual(["npm", "WebFetch", "go vet"]);
});

test("where the setting is not known, no line is given that would replace it", () => {
  expect(denialAdvice(["go vet ./a"], undefined)).toMatch(/add to the list under `allow`.*: "go vet"$/);
  expect(denialAdvice([], undefined)).toBe("");
});

const shell = (command) => ({ kind: "execute", rawInput: { command } });

test.each([
  [{ title: "Save memory" }, ["Save memory"]],
  [{ title: "lookup (docs MCP Server)" }, ["lookup (docs MCP Server)"]],
  [{ kind: "fetch" }, ["WebFetch"]],
  [shell("go test ./a -v"), ["go test"]],
  [shell("Rscript a.R"), ["Rscript *"]],
  [shell("go test $(go list ./...)"), ["go test $(go list ./...)"]],
  [shell("pytest > out.txt"), ["pytest > out.txt"]],
  [shell("echo a >> .npmrc"), ["echo a >> .npmrc"]],
  [shell("bash -c 'make lint'"), ["bash -c 'make lint'"]],
  [{ kind: "execute", rawInput: { command: "make", cwd: "/elsewhere" } }, null],
])("an ACP agent's %j is cured by %j", (call, entries) => {
  const [directory, scratch] = [scratchFolder(), scratchFolder()];
  const policy = { access: "edit", allow: [], directory, scratch, hidden: [], mcp: {} };
  const { rule } = permissionFor(call, policy);
  const advice = adviceOn([{ denied: [rule], cures: allowEntriesFor(call, rule, policy) }], []);
  expect(suggested(advice)).toEqual(entries);
  expect(advice).not.toContain("Claude Code");
});
