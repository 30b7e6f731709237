// `lineage audit` beside ccusage, a native program, on the same 500 MB of generated transcripts.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { peer } from "../peers.mjs";
import { MAIN } from "../scratch.mjs";
import { inTurns, ratio } from "../timing.mjs";
import { writeTranscripts } from "../transcripts.mjs";

const BYTES = 500_000_000;
const ROUNDS = 5;
const MAX_MEGABYTES = 200;
const PRINT_PEAK_MEMORY =
  'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';

export function measure({ home, env }) {
  const made = writeTranscripts(join(home, ".claude"), BYTES);
  const node = (...args) => {
    const run = spawnSync(process.execPath, args, { cwd: home, env, encoding: "utf8", maxBuffer: 2 ** 28 });
    assert.equal(run.status, 0, run.stderr);
    return run;
  };
  const audit = (...flags) => {
    const run = node(...flags, MAIN, "audit", "--all", "--json");
    const { usd: _usd, ...totals } = JSON.parse(run.stdout).usage;
    assert.deepEqual(totals, made.totals);
    return run;
  };
  const unindexed = (...flags) => {
    rmSync(join(home, ".cache"), { recursive: true, force: true });
    return audit(...flags);
  };

  const installed = join(peer("ccusage"), "node_modules/ccusage");
  const launcher = join(installed, JSON.parse(readFileSync(join(installed, "package.json"))).bin.ccusage);
  const ccusage = () => {
    const { totals } = JSON.parse(node(launcher, "session", "--offline", "--json").stdout);
    assert.equal(totals.cacheReadTokens, made.totals.cache_read);
  };

  const [first, repeat, theirs] = inTurns([unindexed, audit, ccusage], ROUNDS);
  const megabytes = Number(unindexed("--import", PRINT_PEAK_MEMORY).stderr.trim().split("\n").at(-1)) / 1024;
  return [
    {
      text: `An audit of ${Math.round(made.bytes / 1e6)} MB, in ${made.files} files and ${made.lines} lines, gave the generator's totals on every run`,
    },
    ratio("A first audit, against ccusage", first, theirs, 1.5),
    ratio("A repeat, against ccusage", repeat, theirs, 0.7),
    {
      text: `A first audit's peak memory: ${megabytes.toFixed(0)} MB (target under ${MAX_MEGABYTES})`,
      met: megabytes < MAX_MEGABYTES,
    },
  ];
}
