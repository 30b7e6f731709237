import assert from "node:assert/strict";
import test from "node:test";
import { createBoard } from "../src/board.js";

test("a new board has no cards", () => {
  assert.deepEqual(createBoard().cards, []);
});
