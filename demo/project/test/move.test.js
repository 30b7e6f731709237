import assert from "node:assert/strict";
import test from "node:test";
import { moveCard } from "../src/move.js";

const board = () => ({ cards: [{ id: 1, title: "Buy milk", column: "todo" }] });

test("a card moves", () => {
  assert.equal(moveCard(board(), 1, "doing").column, "doing");
});

test("an unknown card is refused", () => {
  assert.throws(() => moveCard(board(), 9, "doing"), /No such card/);
});
