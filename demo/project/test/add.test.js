import assert from "node:assert/strict";
import test from "node:test";
import { addCard } from "../src/add.js";

const board = () => ({ cards: [{ id: 1, title: "Buy milk", column: "todo" }] });

test("a card starts in todo, with the next id", () => {
  assert.deepEqual(addCard(board(), "Walk"), { id: 2, title: "Walk", column: "todo" });
});
