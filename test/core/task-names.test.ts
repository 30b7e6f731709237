import { expect, test } from "vitest";
import { shortIdsOf } from "../../src/core/short-ids.ts";
import { tasksNamed } from "../../src/core/task-names.ts";

const all = Object.entries({
  T1: "Log in",
  T10: "T1",
  T11: "Write tests",
  T12: "Write tests",
  "log-in-again": "Log in again",
}).map(([id, title]) => ({ task: { id, title } }));
const named = (name, options = {}) => tasksNamed([...all, ...all], name, options).map(({ task }) => task.id);

test.each([
  ["T1", ["T1"]],
  ["t10", ["T10"]],
  ["log in", ["T1"]],
  ["log", ["log-in-again"]],
  ["Log in a", ["log-in-again"]],
  ["T", ["T1", "T10", "T11", "T12"]],
  ["Write tests", ["T11", "T12"]],
  ["again", []],
  ["", []],
])("%j names %j", (name, ids) => {
  expect(named(name)).toEqual(ids);
});

test("where an unknown name is a new task, a prefix is unknown", () => {
  expect([named("log", { prefixes: false }), named("log in", { prefixes: false })]).toEqual([[], ["T1"]]);
});

test("a long id is cut at the end of a word, and still names its task alone", () => {
  const shown = {
    "add-a-login-page": "add-a-login-page",
    "lock-an-account-after-five-tries": "lock-an-account-after",
    "send-a-weekly-report-to-every-owner-by-mail": "send-a-weekly-report-to-every-owner",
    "Send-a-weekly-report-to-every-admin-by-mail": "Send-a-weekly-report-to-every-admin",
    "export-all-the-orders-as-csv": "export-all-the-orders-as-csv",
    "export-all-the-orders-as-csv-2": "export-all-the-orders-as-csv-2",
    averylongidwithnoendofawordinit: "averylongidwithnoendofawordinit",
  };
  const ids = Object.keys(shown);
  expect(ids.map(shortIdsOf(ids))).toEqual(Object.values(shown));
  const tasks = ids.map((id) => ({ task: { id, title: "" } }));
  expect(Object.values(shown).flatMap((name) => tasksNamed(tasks, name))).toEqual(tasks);
});
