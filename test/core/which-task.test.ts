import { describe, expect, test } from "vitest";
import { tasksIfReadable, withTick } from "../../src/backlog/backlog.ts";
import { matchEarlierTasks } from "../../src/core/schedule/earlier-tasks.ts";
import { matchTasks, needsMissedTick, withMatches } from "../../src/core/schedule/which-task.ts";
import { isTypoOf } from "../../src/core/schedule/wording.ts";
import { withTicksFrom } from "../../src/repo/landing/ticks.ts";

const read = (text) => tasksIfReadable(Buffer.from(text));
const open = (...titles) => titles.map((title) => `- [ ] ${title}\n`).join("");

/** The first task of `before` is recorded. Returns the matches with the tasks of `after`. */
function match(before, after, { landed = false, entryOnly = false, onBase = "" } = {}) {
  const [{ id, title, description }] = read(before);
  const earlier = { id, title, landed, description: entryOnly ? undefined : description };
  return matchTasks(read(after), new Map([[id, earlier]]), read(onBase));
}

/** Which task of `after` has the id of the first of `before`, or -1. */
const heirOf = (before, after, options = {}) =>
  withMatches(read(after), match(before, after, options)).findIndex(({ id }) => id === read(before)[0].id);

test.each([
  ["Take paymnets", "Take payments", true],
  ["Add a login pge", "Add a login page", true],
  ["Ad teh page", "Add the page", true],
  ["Seperate the modules", "Separate the modules", true],
  ["add a page", "Add a page.", true],
  ["Add test 1", "Add test 2", false],
  ["Support v12 clients", "Support v21 clients", false],
  ["Enable caching", "Disable caching", false],
  ["Add import", "Add export", false],
  ["Add sync mode", "Add async mode", false],
  ["Add a reader", "Add a header", false],
  ["Add the user page", "Add the users page", false],
  ["Serve http", "Serve https", false],
  ["Build part A", "Build part B", false],
  ["Fix getUser", "Fix setUser", false],
  ["Port to C", "Port to C++", false],
  ["Add login", "Add logout", false],
  ["Add login", "Add login page", false],
  ["启用所有用户的缓存", "启用所有访客的缓存", false],
])("%s and %s differ by a typo: %s", (a, b, expected) => {
  expect([isTypoOf(a, b), isTypoOf(b, a)]).toEqual([expected, expected]);
});

describe.each([false, true])("with only an entry to go by: %s", (entryOnly) => {
  const twins = (api, ui = "Write tests") => `## API\n\nSee the spec.\n\n${open(api)}\n## UI\n\n${open(ui)}`;
  test.each([
    ["a line is added", open("Pay"), open("Ship", "Pay\n  Use Adyen"), 1],
    ["a line is added to a wrapped title", open("Pay\n  in euros"), open("Pay\n  in euros\n  by card"), 0],
    ["a typo is fixed", open("Take paymnets"), open("Take payments"), 0],
    ["both", open("Take paymnets, soon"), open("Take payments, soon\n  Use Adyen"), 0],
    ["the title grows on its own line", open("Pay"), open("Pay by card"), -1],
    ["two tasks could be it", open("Pay"), open("Pay\n  by card", "Pay\n  in cash"), -1],
    ["it is still there, beside one like it", open("Pay"), open("Pay\n  by card", "Pay"), 1],
    ["a person's id changes", open("AB-1: Pay"), open("AB-2: Pay"), -1],
    ["a person's id is taken away", open("T001 Set up the project"), open("Set up the project"), -1],
    ["a twin gets a sub-item", twins("Write tests"), twins("Write tests\n  - Use vitest"), 0],
    ["a twin gets a line", twins("Write tests"), twins("Write tests\n  Use vitest"), 0],
    ["its twin gets a line", twins("Write tests"), twins("Write tests", "Write tests\n  Use vitest"), 0],
    ["a twin's typo is fixed", twins("Wirte tests", "Wirte tests"), twins("Write tests", "Wirte tests"), 0],
    ["a twin is deleted", twins("Write tests"), `## UI\n\n${open("Write tests")}`, -1],
    ["a repeated id's task grows", open("AB-1: A", "AB-1: B"), open("AB-1: A\n  - More", "AB-1: B"), 0],
  ])("an unfinished task, when %s", (_, before, after, heir) => {
    expect(heirOf(before, after, { entryOnly })).toBe(heir);
  });

  test.each([
    ["its typo is fixed", open("Take paymnets"), "- [x] Take payments\n", 0],
    ["it has a line under it", open("Pay"), "- [x] Pay\n  Use Adyen\n", 0],
    ["an open task starts as it did", open("Add login"), open("Add login\n  with Google"), -1],
    ["it gains a twin", open("Pay\n  - A"), "- [ ] Pay\n  - B\n- [x] Pay\n  - A\n", 1],
    ["two new twins replace it", open("Pay"), open("Pay\n  - B", "Pay\n  - C"), -1],
    ["its open twin is left", open("Pay", "Pay\n  - B"), open("Pay\n  - B"), -1],
  ])("a landed task, when %s", (_, before, after, heir) => {
    expect(heirOf(before, after, { entryOnly, landed: true })).toBe(heir);
  });
});

test("a like title is another task if it stood beside the lost one, says something else, or may be new work", () => {
  const [contact, contract] = ["Add a contact page", "Add a contract page"];
  expect(heirOf(open(contact), open(contract), { onBase: open(contact, contract) })).toBe(-1);
  expect(heirOf(open(`${contact}\n  - A form`), open(`${contract}\n  - A PDF`))).toBe(-1);
  expect(match(open(contact), open(contract), { landed: true }).map(needsMissedTick)).toEqual([true]);
});

test.each(["", "AB-1: "])("added lines go to the description, and owners and dependants follow: %s", (id) => {
  const after = open(
    `${id}Pay @ana\n  Use Adyen\n  in euros\n  - By card`,
    'Ship\n  - Depends on: "Pay @ana"',
  );
  const [pay, ship] = withMatches(read(after), match(open(`${id}Pay @ana`), after));
  const [before] = read(open(`${id}Pay @ana`));
  expect(pay).toEqual({ ...before, description: "Use Adyen\nin euros\n\n- By card" });
  expect(ship.dependsOn).toEqual([before.id]);
});

test("a task that was never worked keeps the id that the base's copy gives it", () => {
  const none = { entries: [], proposed: [], journeys: [] };
  const idsOf = (base, own) =>
    withMatches(read(own), matchEarlierTasks(read(own), read(base), none)).map(({ id }) => id);
  expect(idsOf(open("Pay", "Shpi it"), open("Pay\n  by card", "Ship it"))).toEqual(["pay", "shpi-it"]);
  expect(idsOf("- [x] Pay\n", open("Pay\n  by card"))).toEqual(["pay-by-card"]);
});

describe("a tick", () => {
  const task = { id: "take-paymnets", title: "Take payments", description: "Use Adyen", source: "backlog" };
  test.each([
    ["Take paymnets", true],
    ["Take payments", true],
    ["Take payments\n  Use Adyen", true],
    ["Take payments\n  Use Adyen\n  and Stripe", false],
    ["Take paymants", false],
    ["AB-7: Take payments", false],
  ])("is made in a copy that says %j: %s", (text, isMade) => {
    expect(withTick(Buffer.from(open(text)), task)?.toString()).toBe(isMade ? `- [x] ${text}\n` : undefined);
  });

  test("that is merged finds a corrected title, but no neighbour and no added line", () => {
    const tick = (before, copy) =>
      String(withTicksFrom(Buffer.from(before), Buffer.from(copy), read(before).slice(0, 1)));
    expect(tick(open("Shpi it"), open("Ship it"))).toBe("- [x] Ship it\n");
    expect(tick(open("Shpi it", "Ship it"), open("Ship it"))).toBe(open("Ship it"));
    expect(tick(open("Ship it"), open("Ship it\n  by air"))).toBe(open("Ship it\n  by air"));
  });
});

test("10,000 edited tasks are matched quickly", () => {
  const all = (word) => read(open(...Array.from({ length: 10_000 }, (_, n) => `Take ${word} in shop ${n}`)));
  const [before, after] = [all("paymnets"), all("payments")];
  const began = performance.now();
  const matches = matchTasks(after, new Map(before.map((task) => [task.id, task])), before);
  expect(performance.now() - began).toBeLessThan(5000);
  expect(withMatches(after, matches).map(({ id }) => id)).toEqual(before.map(({ id }) => id));
});
