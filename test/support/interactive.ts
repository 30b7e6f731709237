// A pinned agent as a person uses it: on a terminal, which is a tmux server of the test's own.
import { execFileSync } from "node:child_process";
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { CLAUDE } from "./claude.ts";
import type { Sandbox } from "./project.ts";

const PATIENCE = { timeout: 40_000, interval: 50 };

/** The sandbox needs tmux on its PATH. */
export class Terminal {
  #sandbox: Sandbox;
  #socket: string;
  #pid: number;

  constructor(sandbox: Sandbox, ...command: string[]) {
    this.#sandbox = sandbox;
    this.#socket = join(mkdtempSync(join(sandbox.scratch, "tmux-")), "socket");
    // On a wider screen, Claude Code opens a second pane.
    const screen = ["-x", "100", "-y", "300", "-c", sandbox.root];
    this.#pid = Number(this.#tmux("new-session", "-dP", "-F", "#{pane_pid}", ...screen, ...command));
    onTestFinished(async () => {
      if (this.#isOpen()) process.kill(this.#pid, "SIGTERM");
      await this.#closed();
    });
  }

  #tmux(...args: string[]) {
    const env = { ...this.#sandbox.env, LANG: "C.UTF-8", SHELL: join(this.#sandbox.bin, "bash") };
    const own = ["-S", this.#socket, "-f", "/dev/null"];
    return execFileSync("tmux", [...own, ...args], { env, encoding: "utf8", stdio: "pipe" });
  }

  #isOpen() {
    try {
      this.#tmux("has-session");
      return true;
    } catch {
      return false;
    }
  }

  #closed() {
    return vi.waitUntil(() => !this.#isOpen(), PATIENCE);
  }

  screen() {
    return this.#tmux("capture-pane", "-p", "-S", "-").replace(/\n{3,}/g, "\n\n");
  }

  shows(text: RegExp | string) {
    return vi.waitFor(() => expect(this.screen()).toMatch(text), PATIENCE);
  }

  press(key: string) {
    this.#tmux("send-keys", key);
  }

  /** Pastes a line at the prompt, and submits it. */
  async send(text: string) {
    this.#tmux("set-buffer", text, ";", "paste-buffer", "-p");
    await this.shows(text);
    this.press("Enter");
  }

  async exit() {
    await this.send("/exit");
    await this.#closed();
  }
}

/** Starts Claude Code in the sandbox's repository, past its first questions, and waits for its prompt. */
export async function openClaude(sandbox: Sandbox, ...flags: string[]) {
  const answers = {
    hasCompletedOnboarding: true,
    customApiKeyResponses: { approved: ["dummy"], rejected: [] },
    projects: { [sandbox.root]: { hasTrustDialogAccepted: true } },
  };
  writeFileSync(join(sandbox.home, ".claude.json"), JSON.stringify(answers));
  const usual = ["--permission-mode", "acceptEdits", "--strict-mcp-config"];
  const terminal = new Terminal(sandbox, CLAUDE, ...usual, ...flags);
  await terminal.shows("accept edits on");
  return terminal;
}
