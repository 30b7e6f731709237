/**
 * Reads what `reporters/cargo.sh` kept of a run of `cargo test`. Stable Rust has only text, in which a test can
 * print anything. So results are taken only from the head of a binary's output, and must agree with its counts.
 */
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { z } from "zod";
import type { TestResult } from "../../core/proof/results.ts";
import { parseJson } from "../parse-json.ts";
import { isWithin } from "../paths.ts";
import { readResultLines, requireExit, Unreadable } from "./result-file.ts";
import { extendMessage, type ResultList } from "./result-list.ts";

const Artifact = z.object({
  target: z.object({ name: z.string(), src_path: z.string(), doctest: z.boolean().default(false) }),
  executable: z.string().nullable(),
});

const STATUSES = { ok: "passed", FAILED: "failed", ignored: "skipped" } as const;
const TEST_LINE = /^test (.+?)(?: - (?:should panic|compile fail|compile))? \.\.\. ?(.*)$/;
const OUTCOME = /^(ok|FAILED|ignored)(?:$|, | <| \()/;
const SUMMARY = /^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored;/;
const DOC_TEST = /^(.+?) - (?:(.*) )?\(line (\d+)\)$/;

interface Target {
  /** The root of its source. */
  source: string;
  isDoc: boolean;
}

/** What one test binary printed. */
class Section {
  readonly target: Target;
  readonly tests: { name: string; status: TestResult["status"] }[] = [];
  readonly messages = new Map<string, string>();
  #part: "before" | "results" | "details" = "before";
  #announced = 0;
  /** Passed, failed and ignored, for each batch. Doc tests come in several. */
  readonly #summaries: number[][] = [];
  #batches = 0;
  /** The test whose outcome is due, or whose output is being shown. */
  #current: string | undefined;

  constructor(target: Target) {
    this.target = target;
  }

  add(line: string): void {
    const announced = /^running (\d+) tests?$/.exec(line)?.[1];
    const isNewBatch =
      this.#part === "before" || (this.target.isDoc && this.#summaries.length === this.#batches);
    const summary = SUMMARY.exec(line);
    if (announced && isNewBatch) {
      this.#announced += Number(announced);
      this.#batches++;
      this.#part = "results";
    } else if (this.#part === "before") return;
    else if (summary || line === "failures:" || line === "successes:") {
      // The last summary is the true one.
      if (summary) this.#summaries[this.#batches - 1] = summary.slice(1).map(Number);
      this.#part = "details";
      this.#current = undefined;
    } else if (this.#part === "results") this.#addResult(line);
    else this.#addDetail(line);
  }

  /** With `--nocapture`, what a test prints may come between its name and its outcome. */
  #addResult(line: string): void {
    const [, name, rest = line] = TEST_LINE.exec(line) ?? [];
    this.#current = name ?? this.#current;
    const outcome = OUTCOME.exec(rest)?.[1] as keyof typeof STATUSES | undefined;
    if (!outcome || this.#current === undefined) return;
    this.tests.push({ name: this.#current, status: STATUSES[outcome] });
    this.#current = undefined;
  }

  #addDetail(line: string): void {
    const name = /^---- (.+) stdout ----$/.exec(line)?.[1];
    if (name) this.#current = name;
    else if (this.#current)
      this.messages.set(this.#current, extendMessage(this.messages.get(this.#current), `${line}\n`));
  }

  /** A binary with `harness = false` announces nothing, and so passes with no tests. */
  check(): void {
    const subject = `cargo's ${this.target.isDoc ? "doc " : ""}tests of ${basename(this.target.source)}`;
    if (this.#summaries.length < this.#batches) throw new Unreadable(`${subject} ended with no summary`);
    const agrees = Object.values(STATUSES).every(
      (status, index) =>
        this.tests.filter((test) => test.status === status).length ===
        this.#summaries.reduce((sum, counts) => sum + (counts[index] ?? 0), 0),
    );
    // `--fail-fast` leaves some unrun, but then one has failed.
    const isWhole =
      this.tests.length === this.#announced || this.tests.some(({ status }) => status === "failed");
    if (!agrees || !isWhole) throw new Unreadable(`${subject} do not agree with their summary`);
  }
}

export function readCargo(folder: string, results: ResultList): boolean {
  requireExit(folder, "cargo");
  /** What was built and has not yet run, by a binary's name, or by a crate's for its doc tests. */
  const targets = new Map<string, Target>();
  let isBuilt = false;
  let section: Section | undefined;
  readResultLines(join(folder, "output"), "the output of cargo", (raw) => {
    const line = stripVTControlCharacters(raw);
    if (!isBuilt) {
      isBuilt = line.startsWith('{"reason":"build-finished"');
      const { target, executable } = parseJson(Artifact, line) ?? {};
      if (target && executable) targets.set(basename(executable), { source: target.src_path, isDoc: false });
      if (
        target?.doctest &&
        (isWithin(results.directory, target.src_path) || !targets.has(crateKey(target.name)))
      )
        targets.set(crateKey(target.name), { source: target.src_path, isDoc: true });
      return;
    }
    const key = findTargetKey(line);
    const target = targets.get(key);
    if (!target) return section?.add(line);
    targets.delete(key);
    if (section) addSection(section, results);
    section = new Section(target);
  });
  if (section) addSection(section, results);
  return section !== undefined;
}

function crateKey(name: string): string {
  return `doc ${name.replaceAll("-", "_")}`;
}

/** For "Running unittests src/lib.rs (target/debug/deps/sum-1a2b)", its form under `-v`, and "Doc-tests sum". */
function findTargetKey(line: string): string {
  const crate = /^ {3}Doc-tests (\S+)$/.exec(line)?.[1];
  return crate ? crateKey(crate) : (/^ {5}Running .*\/([\w-]+-[0-9a-f]{16}[.\w]*)/.exec(line)?.[1] ?? "");
}

function addSection(section: Section, results: ResultList): void {
  section.check();
  const { target, tests, messages } = section;
  const lineOf = ({ name }: { name: string }): number => Number(DOC_TEST.exec(name)?.[3] ?? 0);
  const counts = new Map<string, number>();
  const modules = new Map<string, string>();
  for (const { name, status } of target.isDoc ? tests.toSorted((a, b) => lineOf(a) - lineOf(b)) : tests) {
    const outcome = { status, message: messages.get(name) };
    const [, path, item] = (target.isDoc && DOC_TEST.exec(name)) || [];
    if (path) {
      // An example's line moves with every edit above it. Its place among its item's examples does not.
      const count = (counts.get(`${path} ${item}`) ?? 0) + 1;
      counts.set(`${path} ${item}`, count);
      const title = `${item ? `${item} > ` : ""}example ${count}`;
      results.add({ file: findDocFile(target.source, path), name: title, ...outcome });
    } else {
      const titles = name.split("::");
      const module = titles.slice(0, -1).join("/");
      const file = modules.get(module) ?? findModuleFile(target.source, module);
      modules.set(module, file);
      results.add({ file, name: titles.join(" > "), ...outcome });
    }
  }
}

/** The file of the deepest module that has one. `module` is as in "parser/tests". */
function findModuleFile(source: string, module: string): string {
  if (module === "" || module === ".") return source;
  const path = join(dirname(source), module);
  return [`${path}.rs`, join(path, "mod.rs")].find(existsSync) ?? findModuleFile(source, dirname(module));
}

/** `path` is from the workspace's root, or in older versions from the package's. */
function findDocFile(source: string, path: string): string {
  for (let folder = dirname(source); folder !== dirname(folder); folder = dirname(folder))
    if (existsSync(join(folder, path))) return join(folder, path);
  return source;
}
