// Each note must import with no word lost and as unfinished. One that has a label in expected.json must not be misread.
// A label is `{ state, next }`: words from the opening of the state, and from the first next steps. Null means none.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fieldOf, linesIn } from "../../build/handoff/core/note-headings.js";
import { proposalsOf } from "../../build/handoff/core/proposals.js";
import { namesWork } from "../../build/handoff/markdown.js";
import { parseNote, readNote } from "../../build/handoff/read.js";

const CONTEXT = { known: { keeps: [], waits: [] }, checkNames: [], files: [] };
const textsIn = (value) =>
  typeof value === "object" ? Object.values(value).flatMap(textsIn) : [value ?? ""];
const wordsIn = (text) => text.toLowerCase().match(/\p{L}{4,}/gu) ?? [];

/** The first line that is neither imported, nor counted as left out, nor a field's name or an empty title. */
function lostLine(text, { draft, leftOut }) {
  const kept = new Set(wordsIn(`${textsIn(draft).join(" ")} session handoff because none`));
  const gone = linesIn(leftOut);
  return text
    .split("\n")
    .find(
      (line, at) =>
        !gone.has(at) &&
        !fieldOf(line) &&
        (!line.startsWith("# ") || namesWork(line)) &&
        !/^[#<]* *(?:remaining|pending|待办)|^<\/\w+>|^<!--/i.test(line) &&
        wordsIn(line).some((word) => !kept.has(word)),
    );
}

/** `safe` is a note that gives less than its label, and says so or keeps the rest as text. */
function verdictOf({ draft, doubt, namesState, leftOut }, label) {
  const steps = (draft.next ?? []).slice(0, 3).join("\n");
  const hasState = label.state ? !doubt && draft.state.slice(0, 400).includes(label.state) : !namesState;
  const hasNext = label.next ? steps.includes(label.next) : !steps;
  if (hasState && hasNext) return "right";
  const choseState = namesState || leftOut.some(({ kind }) => kind === "older session");
  return (!hasState && choseState) || (!hasNext && steps) ? "FAIL" : "safe";
}

export default async function notes(folder) {
  const labels = JSON.parse(readFileSync(join(folder, "expected.json"), "utf8")).notes ?? {};
  const names = existsSync(join(folder, "notes")) ? readdirSync(join(folder, "notes")) : [];
  const lines = names.map((name) => {
    const text = readNote(join(folder, "notes", name));
    const note = parseNote(name, text);
    const lost = lostLine(text, note);
    if (lost) return `FAIL ${name}: lost "${lost.slice(0, 100)}"`;
    if (note.draft.outcome === "done") return `FAIL ${name}: read as done`;
    const facts = [
      note.doubt ? `kept whole, since ${note.doubt}` : `${note.draft.next?.length ?? 0} next steps`,
      `${note.leftOut.length} parts left out`,
      `${proposalsOf(note.draft, CONTEXT).length} proposals`,
    ];
    return `${labels[name] ? verdictOf(note, labels[name]) : "ok"} ${name}: ${facts.join("; ")}`;
  });
  return { ok: !lines.some((line) => line.startsWith("FAIL")), lines };
}
