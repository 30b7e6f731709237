// No test writes the old column, so the tests pass with or without the code that reads it.
import assert from "node:assert/strict";
import { displayName } from "../src/users.mjs";

assert.equal(displayName({ display_name: "new" }), "new");
