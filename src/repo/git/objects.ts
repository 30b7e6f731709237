/**
 * Reads objects and refs through one long-lived `git cat-file --batch`. A task reads dozens, and starting a
 * process costs fifty times as much as one read. Git resolves a ref afresh on each read, so none is stale.
 */
import type { ChildProcessWithoutNullStreams } from "node:child_process";
import type { Socket } from "node:net";
import { type Git, GitError } from "./git.ts";

export interface GitObject {
  id: string;
  type: string;
  content: Buffer;
}

interface ReadRequest {
  name: string;
  resolve: (object: GitObject | null) => void;
  reject: (error: GitError) => void;
  /** How many times git has exited while this request was next to be answered. */
  failures: number;
}

/** An idle process ends after this long, since it holds pack files open that `git gc` may want to delete. */
const IDLE_MS = 5000;

export class ObjectReader {
  readonly #git: Git;
  #reader: ChildProcessWithoutNullStreams | undefined;
  #idle: NodeJS.Timeout | undefined;
  /** Git answers requests in the order in which they were sent. */
  #waiting: ReadRequest[] = [];
  #answered = 0;

  constructor(git: Git) {
    this.#git = git;
  }

  /** `name` is any revision, such as `main^{tree}` or `HEAD:README.md`. Null when there is no such object. */
  read(name: string): Promise<GitObject | null> {
    if (/[\r\n\0]|^$/.test(name)) return Promise.resolve(null);
    return new Promise((resolve, reject) => this.#send({ name, resolve, reject, failures: 0 }));
  }

  /** The regular files directly in a folder of a commit, with their blob ids. */
  async listFiles(commit: string, folder: string): Promise<{ name: string; blob: string }[]> {
    const tree = await this.read(`${commit}:${folder}`);
    if (tree?.type !== "tree") return [];
    const { content, id } = tree;
    const files = [];
    // Each tree entry is a mode, a space, a name, a NUL, and the id as raw bytes.
    for (let at = 0; at < content.length; ) {
      const [space, zero] = [content.indexOf(32, at), content.indexOf(0, at)];
      const end = zero + 1 + id.length / 2;
      if (content.toString("ascii", at, space).startsWith("100"))
        files.push({
          name: content.toString("utf8", space + 1, zero),
          blob: content.toString("hex", zero + 1, end),
        });
      at = end;
    }
    return files;
  }

  #send(request: ReadRequest): void {
    clearTimeout(this.#idle);
    this.#reader ??= this.#start();
    if (this.#waiting.push(request) === 1) keepAlive(this.#reader, true);
    const { stdin } = this.#reader;
    // Requests that are made together go out in one write.
    if (!stdin.writableCorked) {
      stdin.cork();
      process.nextTick(() => stdin.uncork());
    }
    stdin.write(`${request.name}\n`);
  }

  #start(): ChildProcessWithoutNullStreams {
    const reader = this.#git.start(["cat-file", "--batch"]);
    let stderr = "";
    reader.stdout.on(
      "data",
      createParser((object) => this.#answer(reader, object)),
    );
    reader.stderr.on("data", (chunk: Buffer) => (stderr = chunk.toString().trim()));
    reader.once("error", (error) => this.#onExit(reader, error.message));
    reader.once("close", () => this.#onExit(reader, stderr));
    return reader;
  }

  #answer(reader: ChildProcessWithoutNullStreams, object: GitObject | null): void {
    this.#waiting[this.#answered++]?.resolve(object);
    if (this.#answered < this.#waiting.length) return;
    [this.#waiting, this.#answered] = [[], 0];
    keepAlive(reader, false);
    this.#idle = setTimeout(() => {
      this.#reader = undefined;
      reader.stdin.end();
    }, IDLE_MS).unref();
  }

  /**
   * Resends the unanswered requests to a new process, since the old one may simply have been killed. A
   * request fails when git exits on it a second time.
   */
  #onExit(reader: ChildProcessWithoutNullStreams, stderr: string): void {
    if (this.#reader !== reader) return;
    const [first, ...rest] = this.#waiting.slice(this.#answered);
    [this.#reader, this.#waiting, this.#answered] = [undefined, [], 0];
    if (first && ++first.failures > 1)
      first.reject(new GitError(`git could not read ${first.name}: ${stderr}`));
    else if (first) this.#send(first);
    for (const request of rest) this.#send(request);
  }
}

/** Sets whether the process keeps Node's event loop alive. An idle one must not stop Lineage from exiting. */
function keepAlive(reader: ChildProcessWithoutNullStreams, wanted: boolean): void {
  for (const handle of [reader, reader.stdout as Socket, reader.stderr as Socket, reader.stdin as Socket])
    handle[wanted ? "ref" : "unref"]();
}

/**
 * Returns a function that parses `cat-file --batch` output chunk by chunk. Each answer is either
 * `<id> <type> <size>\n<content>\n`, or one line that ends in "missing".
 */
function createParser(onObject: (object: GitObject | null) => void): (chunk: Buffer) => void {
  let chunks: Buffer[] = [];
  let [buffered, needed] = [0, 0];
  return (chunk) => {
    chunks.push(chunk);
    buffered += chunk.length;
    if (buffered < needed) return;
    let rest = Buffer.concat(chunks);
    needed = 0;
    for (let newline = rest.indexOf(10); newline >= 0; newline = rest.indexOf(10)) {
      const [, id, type, size] =
        /^([0-9a-f]+) ([a-z]+) (\d+)$/.exec(rest.toString("latin1", 0, newline)) ?? [];
      const end = size === undefined ? newline : newline + 1 + Number(size);
      if (end >= rest.length) {
        needed = end + 1;
        break;
      }
      onObject(id && type ? { id, type, content: rest.subarray(newline + 1, end) } : null);
      rest = rest.subarray(end + 1);
    }
    [chunks, buffered] = [[rest], rest.length];
  };
}
