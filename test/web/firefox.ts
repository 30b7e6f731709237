// Debian's Firefox, which Playwright cannot drive. It is driven through Marionette, its own protocol, on loopback.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { findProgram } from "../../build/system/process/environment.js";
import { scratchFolder } from "../support/scratch.ts";

export const firefoxPath = ["firefox-esr", "firefox"]
  .map((name) => findProgram(name, process.cwd()))
  .find(Boolean);

/** Marionette itself turns off updates, telemetry and the like, but only once Firefox has started. */
const PREFERENCES = {
  "marionette.port": 0,
  "network.dns.disabled": true,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "network.manage-offline-status": false,
  "datareporting.policy.dataSubmissionEnabled": false,
  "app.normandy.enabled": false,
  "dom.push.connection.enabled": false,
  "browser.newtabpage.enabled": false,
  "browser.startup.page": 0,
  "dom.ipc.processPrelaunch.enabled": false,
};

/** Starts Firefox offline, in a scratch HOME. Returns what sends it one WebDriver command, such as `Navigate`. */
export async function startFirefox() {
  const home = scratchFolder();
  const lines = Object.entries(PREFERENCES).map(([name, value]) => `user_pref("${name}", ${value});\n`);
  writeFileSync(join(home, "user.js"), lines.join(""));
  const firefox = spawn(
    firefoxPath,
    ["--headless", "--offline", "--marionette", "--no-remote", "--profile", home],
    {
      env: { PATH: process.env.PATH, HOME: home, TMPDIR: home, MOZ_CRASHREPORTER_DISABLE: "1" },
      stdio: "ignore",
      detached: true,
    },
  );
  const exited = once(firefox, "exit");
  onTestFinished(async () => {
    if (firefox.exitCode === null && firefox.signalCode === null) process.kill(-firefox.pid, "SIGKILL");
    await exited;
  });
  const portFile = join(home, "MarionetteActivePort");
  const port = await vi.waitUntil(() => existsSync(portFile) && Number(readFileSync(portFile, "utf8")), {
    timeout: 90_000,
  });
  const socket = connect(port, "127.0.0.1");
  onTestFinished(() => void socket.destroy());
  const messages = messagesFrom(socket);
  await messages.next();

  async function send(command, parameters = {}) {
    const message = JSON.stringify([0, 1, `WebDriver:${command}`, parameters]);
    socket.write(`${Buffer.byteLength(message)}:${message}`);
    const [, , error, result] = (await messages.next()).value;
    if (error) throw new Error(`${command}: ${error.message}`);
    return result?.value;
  }
  await send("NewSession", { timeouts: { implicit: 30_000 } });
  return send;
}

/** Each message is its length in bytes, a colon, and JSON. */
async function* messagesFrom(socket) {
  let bytes = Buffer.alloc(0);
  for await (const chunk of socket) {
    bytes = Buffer.concat([bytes, chunk]);
    const start = bytes.indexOf(":") + 1;
    // Only one command is sent at a time, so no second message follows in the same bytes.
    if (start === 0 || bytes.length < start + Number.parseInt(bytes.toString("ascii", 0, start), 10))
      continue;
    yield JSON.parse(bytes.toString("utf8", start));
    bytes = Buffer.alloc(0);
  }
  throw new Error("Firefox closed the connection.");
}
