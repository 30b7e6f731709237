/** Keeps the machine from going to sleep by itself. A closed lid still puts it to sleep. */
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { findProgram } from "./environment.ts";

/** Programs that keep the machine awake for as long as the command that follows their flags runs. */
const INHIBITORS = [
  { name: "caffeinate", flags: ["-i"], isUsable: () => true },
  {
    name: "systemd-inhibit",
    // `--what=sleep` would also stop a person from suspending the machine.
    flags: ["--what=idle", "--who=Lineage", "--why=A run is going"],
    // Containers often have the program, and no systemd for it to ask.
    isUsable: () => process.env.DBUS_SYSTEM_BUS_ADDRESS !== undefined || existsSync("/run/systemd/system"),
  },
];

/**
 * Returns a function that allows sleep again. The inhibitor runs `cat` on a pipe from this process, so it also
 * ends after a `kill -9`. Where there is no inhibitor, or it fails, nothing happens.
 */
export function stayAwake(): () => void {
  for (const { name, flags, isUsable } of INHIBITORS) {
    const program = isUsable() && findProgram(name, "/");
    if (!program) continue;
    const inhibitor = spawn(program, [...flags, "cat"], {
      cwd: "/",
      stdio: ["pipe", "ignore", "ignore"],
      // With no terminal, it cannot ask for a password.
      detached: true,
    });
    inhibitor.on("error", () => {}).unref();
    return () => void inhibitor.stdin.destroy();
  }
  return () => {};
}
