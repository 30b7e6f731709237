import assert from "node:assert/strict";
import test from "node:test";
import { search } from "../src/search.js";

const board = () => ({ cards: [{ id: 1, title: "Buy milk", column: "todo" }] });

test("cards are found by part of their title", () => {
  assert.equal(search(board(), "milk").length, 1);
  assert.equal(search(board(), "eggs").length, 0);
});
