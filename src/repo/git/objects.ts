/**
 * Reads git's objects and refs through one `git cat-file` that stays open. A task asks for dozens, and
 * starting a process costs fifty times what an answer does. Git looks each ref up anew.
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
  /** How often git has ended instead of answering. */
  failures: number;
}

/** An idle reader ends, since it holds pack files open that git's upkeep may want to delete. */
const IDLE_MS = 5000;

export class Objects {
  readonly #git: Git;
  #reader: ChildProcessWithoutNullStreams | undefined;
  #idle: NodeJS.Timeout | undefined;
  /** Answers come in the order of asking. */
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

  /** The files that lie directly in a folder of a commit, with their blobs. */
  async filesIn(commit: string, folder: string): Promise<{ name: string; blob: string }[]> {
    const tree = await this.read(`${commit}:${folder}`);
    if (tree?.type !== "tree") return [];
    const { content, id } = tree;
    const files = [];
    // Each row is a mode, a space, a name, a zero byte, and the id as bytes.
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
    this.#reader.stdin.write(`${request.name}\n`);
  }

  #start(): ChildProcessWithoutNullStreams {
    const reader = this.#git.start(["cat-file", "--batch"]);
    let stderr = "";
    reader.stdout.on(
      "data",
      parser((object) => this.#answer(reader, object)),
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

  /** Somebody may have killed it, so a request is put twice before it fails. */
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

/** A reader with nothing to answer must not keep a command from exiting. */
function keepAlive(reader: ChildProcessWithoutNullStreams, wanted: boolean): void {
  for (const handle of [reader, reader.stdout as Socket, reader.stderr as Socket, reader.stdin as Socket])
    handle[wanted ? "ref" : "unref"]();
}

/** Each answer is a line of id, type and size, then the content and a newline; or one line that says "missing". */
function parser(onObject: (object: GitObject | null) => void): (chunk: Buffer) => void {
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
