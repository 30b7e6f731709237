import { expect, test } from "vitest";
import { runnerProject } from "./support.ts";

const PASSES = "def test_a(): pass";
const unreadable = { kind: "unreadable", cause: expect.stringContaining("pytest") };

test("names each test, keeps the user's report, and takes nothing from a pytest that a test starts", async (context) => {
  const { collect, read } = runnerProject(context, ["pytest"], {
    "tests/test_a.py": `import os, pytest
def test_fails():
    assert 40 + 1 == 42
class TestGroup:
    @pytest.mark.parametrize("text", ["a::b", __file__])
    def test_each(self, text): print("PASSED test_fake")
@pytest.mark.skip
def test_skipped(): pass
@pytest.mark.xfail
def test_known(): assert False
@pytest.fixture
def untidy():
    yield
    raise Exception("no clean-up")
def test_untidy(untidy): pass
def test_nests(pytester):
    assert "scratch" not in str(os.environ)
    pytester.makepyfile("def test_inner(): pass")
    pytester.runpytest_inprocess().assert_outcomes(passed=1)
    pytester.runpytest_subprocess().assert_outcomes(passed=1)
`,
  });
  const run = await collect("pytest -p pytester --junitxml=own.xml");
  expect(run.lines).toEqual([
    "failed tests/test_a.py: test_fails",
    "failed tests/test_a.py: test_untidy",
    "passed tests/test_a.py: TestGroup > test_each[a::b]",
    "passed tests/test_a.py: TestGroup > test_each[tests/test_a.py]",
    "passed tests/test_a.py: test_nests",
    "skipped tests/test_a.py: test_known",
    "skipped tests/test_a.py: test_skipped",
  ]);
  expect(run.code).toBe(1);
  expect(run.messageOf("test_fails")).toMatch(/\(40 \+ 1\) == 42.*tests\/test_a.py:3/s);
  expect(read("own.xml")).toContain("test_fails");
});

test.for([
  {
    rule: "a line may replace PYTHONPATH, and have a sitecustomize of its own",
    line: "PYTHONPATH=src pytest && cd src && PYTHONPATH=. python3 -m pytest ../test_a.py",
    files: { "src/sitecustomize.py": "OWN = 1", "test_a.py": `from sitecustomize import OWN\n${PASSES}` },
    gives: ["passed test_a.py: test_a", "passed test_a.py: test_a"],
  },
  {
    rule: "a virtual environment's Python is hooked",
    line: "python3 -m venv --without-pip --system-site-packages .venv && .venv/bin/python -m pytest",
    files: { "test_a.py": PASSES },
    gives: ["passed test_a.py: test_a"],
  },
  {
    rule: "a Python that is out of the hooks' reach runs as ever",
    line: "python3 -I -m pytest",
    files: { "test_a.py": PASSES },
    gives: { kind: "unnamed" },
  },
  {
    rule: "a skipped file is not loaded",
    files: { "test_a.py": PASSES, "test_b.py": "import absent" },
    skip: ["test_b.py"],
    gives: ["passed test_a.py: test_a"],
  },
  {
    rule: "all files may be skipped, even one that the line names",
    line: "pytest test_a.py",
    files: { "test_a.py": "def test_a(): assert False" },
    skip: ["test_a.py"],
    gives: [],
  },
  {
    rule: "a file does not load",
    files: { "test_a.py": "import absent" },
    code: 2,
    gives: ["unloaded test_a.py:"],
  },
  {
    rule: "conftest.py does not load",
    files: { "conftest.py": "import absent" },
    code: 4,
    gives: ["unloaded conftest.py:"],
  },
  {
    rule: "a test ends the process",
    files: { "test_a.py": "import os\ndef test_a(): os._exit(0)" },
    gives: unreadable,
  },
  {
    rule: "conftest.py ends the process",
    files: { "conftest.py": "import os\nos._exit(0)" },
    gives: unreadable,
  },
  {
    rule: "a test tells pytest to exit",
    files: { "test_a.py": 'import pytest\ndef test_a(): pytest.exit("enough", 0)' },
    gives: unreadable,
  },
  {
    rule: "nothing is claimed when no test is to run",
    line: "pytest --version && pytest --collect-only && python3 -c pass",
    files: { "test_a.py": PASSES },
    gives: { kind: "unnamed" },
  },
])("$rule", async ({ line = "pytest", files, skip, code = 0, gives }, context) => {
  const run = await runnerProject(context, ["pytest"], files).collect(line, { skip });
  expect({ code: run.code, lines: run.lines }, run.stdout + run.stderr).toEqual({ code, lines: gives });
});
