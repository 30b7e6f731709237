// What the scripted agent writes for each feature. A `flaw` is the mistake that it makes first.

const header = (name, file) => `import assert from "node:assert/strict";
import test from "node:test";
import { ${name} } from "../src/${file}.js";

const board = () => ({ cards: [{ id: 1, title: "Buy milk", column: "todo" }] });
`;

export const features = {
  1: {
    file: "add",
    state: "addCard in src/add.js appends a card to todo, and refuses a blank title.",
    source: `export function addCard(board, title) {
  if (title.trim() === "") throw new Error("A card needs a title");
  const id = Math.max(0, ...board.cards.map((card) => card.id)) + 1;
  const card = { id, title: title.trim(), column: "todo" };
  board.cards.push(card);
  return card;
}
`,
    test: `${header("addCard", "add")}
test("a card starts in todo, with the next id", () => {
  assert.deepEqual(addCard(board(), "Walk"), { id: 2, title: "Walk", column: "todo" });
});

test("a blank title is refused", () => {
  assert.throws(() => addCard(board(), "  "), /needs a title/);
});
`,
  },
  2: {
    file: "move",
    state: "moveCard in src/move.js moves a card, and refuses an unknown card or column.",
    flaw: ['  if (!COLUMNS.includes(column)) throw new Error("No such column: " + column);\n', ""],
    source: `import { COLUMNS } from "./board.js";

export function moveCard(board, id, column) {
  const card = board.cards.find((each) => each.id === id);
  if (!card) throw new Error("No such card: " + id);
  if (!COLUMNS.includes(column)) throw new Error("No such column: " + column);
  card.column = column;
  return card;
}
`,
    test: `${header("moveCard", "move")}
test("a card moves", () => {
  assert.equal(moveCard(board(), 1, "doing").column, "doing");
});

test("an unknown card or column is refused", () => {
  assert.throws(() => moveCard(board(), 9, "doing"), /No such card/);
  assert.throws(() => moveCard(board(), 1, "later"), /No such column/);
});
`,
  },
  3: {
    file: "search",
    state: "search in src/search.js returns the cards whose title holds the text.",
    flaw: [".toLowerCase()", ""],
    source: `export function search(board, text) {
  return board.cards.filter((card) => card.title.toLowerCase().includes(text.toLowerCase()));
}
`,
    test: `${header("search", "search")}
test("cards are found by part of their title", () => {
  assert.equal(search(board(), "milk").length, 1);
  assert.equal(search(board(), "eggs").length, 0);
});
`,
    fix: {
      state: "It now ignores letter case, and a test covers that.",
      test: `
test("letter case is ignored", () => {
  assert.equal(search(board(), "BUY").length, 1);
});
`,
    },
  },
  4: {
    file: "draw",
    state: "draw in src/draw.js lists each column with its count and its cards.",
    source: `import { COLUMNS } from "./board.js";

export function draw(board) {
  return COLUMNS.flatMap((column) => {
    const cards = board.cards.filter((card) => card.column === column);
    return [column + " (" + cards.length + ")", ...cards.map((card) => "  #" + card.id + " " + card.title)];
  }).join("\\n");
}
`,
    test: `${header("draw", "draw")}
test("every column is drawn, with its cards", () => {
  assert.equal(draw(board()), "todo (1)\\n  #1 Buy milk\\ndoing (0)\\ndone (0)");
});
`,
  },
  5: {
    file: "store",
    state: "save and load in src/store.js keep a board in a JSON file.",
    decisions: [
      {
        what: "load throws on a damaged file",
        why: "Reading it as empty would lose its cards at the next save",
      },
    ],
    source: `import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createBoard } from "./board.js";

export function save(board, path) {
  writeFileSync(path, JSON.stringify(board));
}

export function load(path) {
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : createBoard();
}
`,
    test: `import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
${header("load, save", "store")}
test("a board is empty until it is saved, and then comes back whole", (t) => {
  const folder = mkdtempSync(join(tmpdir(), "board-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const path = join(folder, "board.json");
  assert.deepEqual(load(path), { cards: [] });
  save(board(), path);
  assert.deepEqual(load(path), board());
});
`,
  },
};
