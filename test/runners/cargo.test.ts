import { expect, test } from "vitest";
import { runnerProject } from "./support.ts";

const manifest = (name) => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n`;
const FAKE = 'println!("test fake ... ok");';

test("names the unit, integration and doc tests of a workspace", async (context) => {
  const { collect } = runnerProject(context, ["cargo"], {
    "Cargo.toml": `${manifest("top")}[workspace]\nmembers = ["sub"]\n`,
    "src/main.rs": "fn main() {}",
    "tests/whole.rs": `#[test] fn runs() { assert!(std::env::vars().all(|(_, value)| !value.contains("scratch"))) }`,
    "sub/Cargo.toml": manifest("sub-part"),
    "sub/src/lib.rs": "pub mod sum;",
    "sub/src/sum.rs": `/// \`\`\`ignore\n/// 1\n/// \`\`\`\n/// \`\`\`compile_fail\n/// absent\n/// \`\`\`
pub fn add() {}
#[cfg(test)] mod tests {
  #[test] fn prints() { ${FAKE} println!("test result: ok. 9 passed; 0 failed; 0 ignored;"); }
  #[test] fn differs() { ${FAKE} assert_eq!(41, 42) }
  #[test] #[should_panic] fn panics() { panic!() }
  #[test] #[ignore = "later"] fn waits() {}
}`,
  });
  const lines = [
    "failed sub/src/sum.rs: sum > tests > differs",
    "passed sub/src/sum.rs: sum > tests > panics",
    "passed sub/src/sum.rs: sum > tests > prints",
    "passed sub/src/sum.rs: sum::add > example 2",
    "passed tests/whole.rs: runs",
    "skipped sub/src/sum.rs: sum > tests > waits",
    "skipped sub/src/sum.rs: sum::add > example 1",
  ];
  const run = await collect("cargo test --workspace --no-fail-fast -- --show-output");
  expect({ code: run.code, lines: run.lines }).toEqual({ code: 101, lines });
  expect(run.messageOf("sum > tests > differs")).toMatch(/sub\/src\/sum.rs:10.*left: 41.*right: 42/s);
  expect(run.stdout).toContain("test runs ... ok");
  expect(run.stderr).toContain("Running tests/whole.rs");
  expect(run.stdout + run.stderr).not.toContain('"reason"');

  const quiet = await collect("cd sub && cargo test -q", {
    env: { CARGO_TERM_COLOR: "always" },
  });
  expect(quiet.lines).toEqual(lines.filter((line) => line.includes("sub/")));
  expect(quiet.stderr).not.toContain("Running");
});

test("claims nothing for a binary that exits or prints results, or for code that does not compile", async (context) => {
  const { collect, write } = runnerProject(context, ["cargo"], {
    "Cargo.toml": manifest("top"),
    "src/lib.rs": `#[test] fn exits() { std::process::exit(0) } #[test] fn prints() { println!(); ${FAKE} }`,
  });
  for (const [line, cause] of [
    ["cargo test --lib exits", "no summary"],
    ["cargo test --lib prints -- --nocapture --test-threads=2", "do not agree"],
  ])
    expect(await collect(line)).toMatchObject({
      code: 0,
      results: { cause: expect.stringContaining(cause) },
    });
  write({ "src/lib.rs": "absent" });
  expect(await collect("cargo test")).toMatchObject({
    code: 101,
    results: { kind: "unnamed" },
    stderr: expect.stringContaining("src/lib.rs:1"),
  });
});
