/** Gathers results from every reader, and gives their files, names and messages one form. */
import { isAbsolute, relative, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { stripVTControlCharacters } from "node:util";
import { shortHash } from "../../core/hash.ts";
import { hasFailed, type TestResult } from "../../core/proof/results.ts";
import { isWithin, resolveLinks } from "../paths.ts";
import { mask } from "../secrets/mask.ts";

const MAX_MESSAGES = 200;
const MESSAGE_HEAD = 1000;
const MESSAGE_TAIL = 490;
/** A line of a stack that is in Node, in a package or in Rust's library, or is a number and a symbol of Rust. */
const FOREIGN_FRAME =
  /^\s+(at .*(node:|\((<anonymous>|index \d+)\)|\b(node_modules|site-packages|rustc)\/)|\d+: \S*::)/;

export class ResultList {
  readonly tests: TestResult[] = [];
  /** Whether a runner loaded its files into one process. */
  sharesProcess = false;
  /** The checkout. */
  readonly directory: string;
  readonly #scratch: string;
  readonly #skip: ReadonlySet<string>;
  /** The ways in which a runner may write the checkout's path. */
  readonly #spellings: string[];
  readonly #files = new Map<string, string>();
  readonly #unloaded = new Set<string>();
  #messages = 0;

  constructor({ directory, scratch, skip }: { directory: string; scratch: string; skip: readonly string[] }) {
    this.directory = directory;
    this.#scratch = scratch;
    this.#skip = new Set(skip);
    this.#spellings = [pathToFileURL(directory).href, directory];
  }

  /** `file` is empty, absolute, or from the checkout's root. */
  add({ file: path, name, status, message }: TestResult): void {
    const file = this.#locate(path);
    if (this.#skip.has(file)) return;
    if (status === "unloaded") {
      if (this.#unloaded.has(file)) return;
      this.#unloaded.add(file);
    }
    const test: TestResult = { file, name: detach(maskName(this.#stripDirectory(name))), status };
    if (message?.trim() && hasFailed(test) && this.#messages++ < MAX_MESSAGES)
      test.message = this.#tidy(message);
    this.tests.push(test);
  }

  #locate(path: string): string {
    let file = this.#files.get(path);
    if (file === undefined) {
      const full = resolve(this.directory, path.startsWith("file:///") ? fileURLToPath(path) : path);
      const real = isAbsolute(path) && !isWithin(this.directory, full) ? resolveLinks(full) : full;
      file = detach(relative(this.directory, real).replaceAll("\\", "/"));
      this.#files.set(detach(path), file);
    }
    return file;
  }

  #stripDirectory(text: string): string {
    return this.#spellings.reduce(
      (rest, folder) => rest.replaceAll(`${folder}/`, "").replaceAll(folder, "."),
      text,
    );
  }

  /** A long message loses its middle, since the place of a failure is at its end. */
  #tidy(message: string): string {
    const lines = this.#stripDirectory(stripVTControlCharacters(message)).split("\n");
    const own = lines.filter((line) => !FOREIGN_FRAME.test(line) && !line.includes(`${this.#scratch}/`));
    const text = mask(own.join("\n")).trim();
    const fits = text.length <= MESSAGE_HEAD + MESSAGE_TAIL;
    return detach(fits ? text : `${text.slice(0, MESSAGE_HEAD)}\n…\n${text.slice(-MESSAGE_TAIL)}`);
  }
}

/** Three digits of a hash keep apart the names that differ only in what is masked, and give no secret away. */
function maskName(name: string): string {
  const masked = mask(name);
  return masked === name ? name : `${masked} (${shortHash(name).slice(0, 3)})`;
}

/** Adds to a message that is still being read, and keeps only the two ends of a long one. */
export function extendMessage(message: string | undefined, more: string): string {
  const text = (message ?? "") + more;
  return text.length > 30_000 ? detach(`${text.slice(0, 10_000)}\n${text.slice(-10_000)}`) : text;
}

/** A copy. A part of a string keeps the whole of it in memory, and a parser's strings are parts of its input. */
export function detach(text: string): string {
  return Buffer.from(text).toString();
}
