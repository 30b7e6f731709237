import { expect, test } from "vitest";
import { denialAdvice } from "../../src/core/allow.ts";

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
