/** Keeps the machine from going to sleep by itself. A closed lid still puts it to sleep. */
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { findProgram } from "./environment.ts";

/** Each holds the machine awake for as long as the command that follows it runs. */
const HOLDERS = [
  { name: "caffeinate", flags: ["-i"], works: () => true },
  {
    name: "systemd-inhibit",
    // A lock on `sleep` would also refuse a person who asks for it.
    flags: ["--what=idle", "--who=Lineage", "--why=A run is going"],
    // Containers often have the program, and no systemd for it to ask.
    works: () => process.env.DBUS_SYSTEM_BUS_ADDRESS !== undefined || existsSync("/run/systemd/system"),
  },
];

/**
 * Returns the function that lets go. The holder runs `cat` on a pipe from this process, so it also ends
 * after a `kill -9`. Where there is no holder, or it is refused, nothing happens.
 */
export function stayAwake(): () => void {
  for (const { name, flags, works } of HOLDERS) {
    const program = works() && findProgram(name, "/");
    if (!program) continue;
    const holder = spawn(program, [...flags, "cat"], {
      cwd: "/",
      stdio: ["pipe", "ignore", "ignore"],
      // With no terminal, it cannot ask for a password.
      detached: true,
    });
    holder.on("error", () => {}).unref();
    return () => void holder.stdin.destroy();
  }
  return () => {};
}
