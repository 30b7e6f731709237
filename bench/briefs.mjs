// Scores `lineage continue --brief` at each compaction in a folder of Claude Code transcripts: of the files
// that the agent went back to, how many does the brief name? It measures names, and not reasons.
// docs/benchmarks.md gives the method.
import { execFileSync } from "node:child_process";
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const TARGET = { share: 0.95, characters: 4000 };
const NEXT_CALLS = 30;
const FILE_TOOLS = new Set(["Read", "Edit", "MultiEdit", "Write", "NotebookEdit"]);
const LINEAGE = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const USAGE = "npm run bench:briefs -- FOLDER [--save FOLDER] [--json]";

function fail(message) {
  console.error(`${message}\nUsage: ${USAGE}`);
  process.exit(2);
}

function readRecords(path) {
  return readFileSync(path, "utf8")
    .split("\n")
    .flatMap((line) => {
      try {
        const record = JSON.parse(line);
        return record && !record.isSidechain ? [{ line, record }] : [];
      } catch {
        return [];
      }
    });
}

const blocksOf = ({ message }) =>
  Array.isArray(message?.content) ? message.content : [{ text: message?.content }];
const callsIn = (rows) =>
  rows
    .flatMap(({ record }) => (record.type === "assistant" ? blocksOf(record) : []))
    .filter((block) => block?.type === "tool_use");
const filesIn = (calls) =>
  new Set(
    calls.flatMap(
      ({ name, input }) => (FILE_TOOLS.has(name) && (input?.file_path ?? input?.notebook_path)) || [],
    ),
  );

/** The answers come from the raw records, and not from the reader that is being scored. */
function boundariesIn(rows) {
  return rows.flatMap(({ record }, index) => {
    if (record.subtype !== "compact_boundary") return [];
    const [before, after] = [rows.slice(0, index), rows.slice(index + 1)];
    const known = filesIn(callsIn(before));
    const summary = after.find((row) => row.record.isCompactSummary)?.record ?? {};
    return {
      id: record.uuid ?? record.timestamp,
      before,
      known,
      wanted: [...filesIn(callsIn(after).slice(0, NEXT_CALLS))].filter((file) => known.has(file)),
      summary: blocksOf(summary)
        .map((block) => block.text ?? "")
        .join("\n"),
      folder: rows.find((row) => row.record.cwd)?.record.cwd ?? "/",
    };
  });
}

const isInside = (folder, file) => !relative(folder, resolve(folder, file)).startsWith("..");

/** Runs the built command in a folder of old, empty files, so that none counts as changed since. */
function makeBrief({ before, known, folder }) {
  const scratch = mkdtempSync(join(tmpdir(), "lineage-briefs-"));
  try {
    const work = join(scratch, "work");
    mkdirSync(work);
    const files = [...known]
      .filter((file) => isInside(folder, file))
      .map((file) => join(work, relative(folder, resolve(folder, file))));
    for (const path of files) mkdirSync(dirname(path), { recursive: true });
    for (const path of files.filter((each) => !statSync(each, { throwIfNoEntry: false }))) {
      writeFileSync(path, "");
      utimesSync(path, 1, 1);
    }
    // As long a path as a real transcript has, since the brief gives it.
    const session = before.findLast(({ record }) => record.sessionId)?.record.sessionId ?? "session";
    const transcript = join(
      scratch,
      ".claude/projects",
      folder.replace(/\W/g, "-").slice(0, 200),
      `${basename(session)}.jsonl`,
    );
    mkdirSync(dirname(transcript), { recursive: true });
    writeFileSync(transcript, before.map(({ line }) => `${line}\n`).join(""));
    const output = execFileSync(process.execPath, [LINEAGE, "continue", transcript, "--brief", "--json"], {
      cwd: work,
      env: { HOME: scratch, PATH: "/usr/bin:/bin" },
      encoding: "utf8",
      stdio: ["ignore", "pipe", "pipe"],
    });
    return JSON.parse(output).brief;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** The words of a text that could be paths, with "src/{a, b}" read as src/a and src/b. */
function pathsIn(text) {
  const expanded = text.replace(/([\w@~./-]+\/)\{([^{}]*)\}/g, (_, folder, names) =>
    names
      .split(", ")
      .map((name) => folder + name)
      .join(" "),
  );
  return (expanded.match(/[\p{L}\p{N}_@~+./-]+/gu) ?? []).map((word) => word.replace(/\.+$/, ""));
}

function score(text, { wanted, folder }) {
  const words = pathsIn(text);
  const names = (ending) => words.some((word) => word === ending || word.endsWith(`/${ending}`));
  const missed = wanted.filter(
    (file) => !names(isInside(folder, file) ? relative(folder, resolve(folder, file)) : file),
  );
  return {
    characters: text.length,
    byName: wanted.filter((file) => names(basename(file))).length,
    byPath: wanted.length - missed.length,
    missed,
  };
}

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

function totalOf(results, who) {
  const sizes = results.map((each) => each[who].characters).sort((a, b) => a - b);
  const share = (field) =>
    sum(results.map((each) => each[who][field])) / sum(results.map(({ files }) => files));
  const median = (sizes[Math.floor((sizes.length - 1) / 2)] + sizes[Math.floor(sizes.length / 2)]) / 2;
  return { by_name: share("byName"), by_path: share("byPath"), median, largest: sizes.at(-1) };
}

let given;
try {
  given = parseArgs({
    allowPositionals: true,
    options: { save: { type: "string" }, json: { type: "boolean" } },
  });
} catch (error) {
  fail(error.message);
}
const { values: flags, positionals } = given;
const [root] = positionals;
if (!root || !statSync(root, { throwIfNoEntry: false })?.isDirectory())
  fail("Name a folder of Claude Code transcripts.");

// A session may be stored many times as it grows. The longest copy has the most calls after each boundary.
const paths = readdirSync(root, { recursive: true })
  .filter((name) => name.endsWith(".jsonl"))
  .map((name) => join(root, name))
  .sort((a, b) => statSync(b).size - statSync(a).size || a.localeCompare(b));
const [seen, results, failed] = [new Set(), [], []];
for (const path of paths) {
  for (const [index, boundary] of boundariesIn(readRecords(path)).entries()) {
    if (seen.has(boundary.id)) continue;
    seen.add(boundary.id);
    if (boundary.wanted.length === 0) continue;
    const name = `${relative(root, path)
      .replace(/\.jsonl$/, "")
      .replaceAll("/", "-")}-${index + 1}`;
    let brief = "";
    try {
      brief = makeBrief(boundary);
    } catch (error) {
      failed.push(name);
      console.error(`No brief for ${name}, which counts as naming nothing: ${error.stderr || error.message}`);
    }
    if (flags.save) {
      mkdirSync(flags.save, { recursive: true });
      writeFileSync(join(flags.save, `${name}.txt`), `${brief}\n`);
    }
    results.push({
      name,
      path,
      files: boundary.wanted.length,
      brief: score(brief, boundary),
      summary: score(boundary.summary, boundary),
    });
  }
}
if (results.length === 0)
  fail(`No transcript in ${root} has a compaction after which the agent went back to a file.`);

const [brief, summary] = [totalOf(results, "brief"), totalOf(results, "summary")];
const met = brief.by_path >= TARGET.share && brief.median < TARGET.characters && failed.length === 0;
const counts = {
  sessions: new Set(results.map(({ path }) => path)).size,
  boundaries: results.length,
  unscored: seen.size - results.length,
  files: sum(results.map(({ files }) => files)),
};
if (flags.json) {
  const missed = results.flatMap((each) => each.brief.missed.map((file) => ({ boundary: each.name, file })));
  console.log(JSON.stringify({ ...counts, brief, summary, missed, failed, met }, null, 2));
} else {
  console.log(
    `${counts.boundaries} compactions in ${counts.sessions} sessions, after which the agent went back to ${counts.files} files.`,
  );
  console.log(`After ${counts.unscored} more it went back to none, and they are not scored.\n`);
  const row = (name, ...cells) =>
    console.log(name.padEnd(24) + cells.map((cell) => cell.padStart(13)).join(""));
  row("", "By name", "By path", "Median size", "Largest");
  for (const [name, total] of [
    ["Lineage's brief", brief],
    ["Claude Code's summary", summary],
  ])
    row(
      name,
      ...[total.by_name, total.by_path].map((share) => `${(100 * share).toFixed(1)}%`),
      ...[total.median, total.largest].map((size) => Math.round(size).toLocaleString("en")),
    );
  console.log(
    `\nTarget: ${100 * TARGET.share}% by path, in under ${TARGET.characters.toLocaleString("en")} characters at the median. ${met ? "Met" : "Missed"}.`,
  );
}
process.exitCode = met ? 0 : 1;
