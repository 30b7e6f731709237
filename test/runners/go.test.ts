import { expect, test } from "vitest";
import { runnerProject } from "./support.ts";

const MODULE = { "go.mod": "module example.com/sum\ngo 1.19\n" };
const source = (imports, text) =>
  `package p\nimport (${imports.map((name) => `"${name}"`).join(";")})\n${text}\n`;
const PASSES = source(["testing"], "func TestA(t *testing.T) {}");

test("names each test with its file, in packages that pass, fail, panic and do not build", async (context) => {
  const { collect } = runnerProject(context, ["go"], {
    ...MODULE,
    "a/one_test.go": source(
      ["testing", "fmt", "os", "strings"],
      `func TestTable(t *testing.T) {
        t.Run("adds up", func(t *testing.T) { t.Log("quiet") })
        t.Run("fails", func(t *testing.T) { t.Errorf("got <41>, want \\"42\\"") })
        t.Run("waits", func(t *testing.T) { t.Skip() })
      }
      func TestOwn(t *testing.T) { t.Run("child", func(t *testing.T) {}); t.Fail() }
      func TestPrints(t *testing.T) {
        if strings.Contains(fmt.Sprint(os.Environ()), "scratch") { t.Fail() }
        fmt.Println("=== RUN   TestFake\\n--- PASS: TestFake (0.00s)")
      }`,
    ),
    "a/two_test.go": `//go:build extra\n\n${PASSES}`,
    "a/other_test.go": `//go:build !extra\n\n${PASSES}`,
    "b/one_test.go": source(["testing"], "func TestB(t *testing.T) { absent() }"),
    "b/two_test.go": PASSES,
    "c/c_test.go": source(
      ["testing"],
      'func TestC(t *testing.T) { t.Run("panics", func(t *testing.T) { panic("boom") }) }',
    ),
    "d/d.go": "package d",
  });
  const run = await collect("go test -vet=off -tags extra ./...");
  expect(run.lines).toEqual([
    "failed a/one_test.go: TestOwn",
    "failed a/one_test.go: TestTable > fails",
    "failed c/c_test.go: TestC > panics",
    "passed a/one_test.go: TestOwn > child",
    "passed a/one_test.go: TestPrints",
    "passed a/one_test.go: TestTable > adds_up",
    "passed a/two_test.go: TestA",
    "skipped a/one_test.go: TestTable > waits",
    "unloaded b/one_test.go:",
    "unloaded b/two_test.go:",
  ]);
  expect(run.code).not.toBe(0);
  const failure = 'one_test.go:5: got <41>, want "42"';
  expect(run.messageOf("TestTable > fails")).toBe(failure);
  expect(run.messageOf("TestC > panics")).toContain("boom");
  expect(run.messageOf("b/two_test.go")).toContain("undefined: absent");
  for (const part of [failure, "FAIL\texample.com/sum/a", "panic: boom"]) expect(run.stdout).toContain(part);
  expect(run.stdout).not.toMatch(/quiet|"Action"/);
  expect(run.stderr).toContain("undefined: absent");
});

test("prints what the user asked for, and leaves other commands alone", async (context) => {
  const { collect } = runnerProject(context, ["go"], { ...MODULE, "a/a_test.go": PASSES });
  const passed = { code: 0, lines: ["passed a/a_test.go: TestA"] };
  for (const [line, printed] of [
    ["cd a && go test -vet=off -v", "=== RUN   TestA\n--- PASS: TestA"],
    ["go test -vet=off -json a/a_test.go", '"Action":"pass"'],
  ])
    expect(await collect(line)).toMatchObject({ ...passed, stdout: expect.stringContaining(printed) });
  expect(await collect("go version")).toMatchObject({ code: 0, lines: { kind: "unnamed" } });
});

test("a test binary that is killed cannot be read", async (context) => {
  const kills = source(
    ["testing", "syscall"],
    "func TestA(t *testing.T) { syscall.Kill(syscall.Getpid(), 9); select {} }",
  );
  const run = await runnerProject(context, ["go"], { ...MODULE, "a_test.go": kills }).collect(
    "go test -vet=off .",
  );
  expect(run).toMatchObject({
    code: 1,
    results: { kind: "unreadable", cause: expect.stringContaining("TestA") },
  });
});
