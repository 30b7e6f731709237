// Each transcript's token totals, as the built command gives them, against expected.json.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

export default async function check(folder) {
  const expected = Object.entries(
    JSON.parse(readFileSync(join(folder, "expected.json"), "utf8")).transcripts,
  );
  const home = mkdtempSync(join(tmpdir(), "lineage-corpus-"));
  const usageOf = (file) =>
    JSON.parse(
      execFileSync(process.execPath, [MAIN, "audit", "--json", join(folder, "transcripts", file)], {
        cwd: home,
        env: { HOME: home, USERPROFILE: home },
        encoding: "utf8",
      }),
    ).usage;
  try {
    const faults = expected.flatMap(([file, { usage }]) => {
      const found = usageOf(file);
      const wrong = Object.keys(usage).filter((kind) => found[kind] !== usage[kind]);
      const details = wrong.map((kind) => `${kind} is ${found[kind]}, not ${usage[kind]}`);
      return wrong.length > 0 ? `${file}: ${details.join("; ")}` : [];
    });
    const tally = `${expected.length - faults.length} of ${expected.length} transcripts have every total right`;
    return { ok: faults.length === 0, lines: [...faults, tally] };
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}
