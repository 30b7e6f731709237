// Each backlog must give its expected counts, and take a tick that changes nothing else.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { tasksIn, withTick } from "../../build/backlog/backlog.js";
import { decode } from "../../build/system/text-file.js";

/** What a tick may replace, and with what. An added mark replaces nothing. */
const MARK_CHANGED = /^(?:[ ~/-]?→x|[\w -]{1,20}→\w{1,12}|→,?\s*"?\w+"?: ?"?\w+"?)$/;

/** The one stretch, in whole words, in which two texts differ. */
function difference(before, after) {
  let [start, tail] = [0, 0];
  while (before[start] === after[start] && start < before.length) start++;
  while (before.at(-1 - tail) === after.at(-1 - tail) && tail < before.length - start) tail++;
  while (start > 0 && /\w/.test(before[start - 1])) start--;
  while (tail > 0 && /\w/.test(before.at(-tail))) tail--;
  return [before, after].map((text) => text.slice(start, text.length - tail)).join("→");
}

/** A finished backlog has its first mark cleared, so that there is something to tick. */
function withOpenTask(bytes) {
  if (tasksIn(bytes, "").some(({ done }) => !done)) return bytes;
  const { text, encode } = decode(bytes);
  return encode(text.replace(/^- \[[xX]\]/m, "- [ ]"));
}

function checkTick(original) {
  const bytes = withOpenTask(original);
  const before = tasksIn(bytes, "");
  const task = before.find(({ done }) => !done);
  const ticked = withTick(bytes, task);
  const words = (tasks) =>
    tasks.map(({ id, title, description, done }) => ({ id, title, description, done }));
  assert.deepEqual(
    words(tasksIn(ticked, "")),
    words(before.map((each) => (each === task ? { ...each, done: true } : each))),
  );
  const change = difference(bytes.toString("latin1"), ticked.toString("latin1"));
  assert.match(change, MARK_CHANGED);
  return `${bytes === original ? "" : "cleared and "}ticked ${task.id} (${JSON.stringify(change)})`;
}

/** Spec Kit's failing tests go with the task that makes them pass, whose text lists their boxes. Each box is counted. */
function boxesOf(task) {
  const isJoined = task.description.startsWith("These tests are part of this task.");
  const tests = isJoined ? [...task.description.matchAll(/^- \[([ x])\] (T\S+)/gm)] : [];
  return [task, ...tests.map(([, mark, id]) => ({ id, done: mark === "x" }))];
}

function check(bytes, name, { total, done, refuse }) {
  if (refuse) {
    assert.throws(() => tasksIn(bytes, name), { name: "InputError", message: /:\d+: / });
    return "refused, with its line";
  }
  const tasks = tasksIn(bytes, name).flatMap(boxesOf);
  assert.deepEqual({ total: tasks.length, done: tasks.filter((task) => task.done).length }, { total, done });
  assert.equal(new Set(tasks.map(({ id }) => id)).size, total, "ids are repeated");
  return `${done} of ${total} done; ${checkTick(bytes)}`;
}

export default async function backlogs(folder) {
  const expected = JSON.parse(readFileSync(join(folder, "expected.json"), "utf8")).backlogs;
  const lines = Object.entries(expected).map(([name, counts]) => {
    try {
      return `ok   ${name}: ${check(readFileSync(join(folder, "backlogs", name)), name, counts)}`;
    } catch (error) {
      return `FAIL ${name}: ${error.message.replace(/\s+/g, " ").slice(0, 300)}`;
    }
  });
  return { ok: lines.every((line) => line.startsWith("ok")), lines };
}
