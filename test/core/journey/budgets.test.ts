// What one visit may spend, its repairs and its wrap-up: "Budgets" in docs/reference/line.md, and docs/reference/gate.md.
import {
  blocked,
  built,
  costing,
  crashes,
  done,
  doneWith,
  during,
  finds,
  gate,
  green,
  interrupted,
  limited,
  noReport,
  overBudget,
  partial,
  red,
  redWith,
  sessionLost,
  slept,
  table,
  times,
  traced,
  turn,
} from "../support.ts";

const building = (settings) => `build: { ${settings} }, land:`;
const ANOTHER_VISIT = ["start build", "work in a new session"];
const idle = doneWith({ edits: false });

table("repairs", {}, [
  { name: "a red gate goes back to the same session", facts: [done, red], follows: ["repair in s1"] },
  { name: "a repair's work meets the gate again", facts: [done, red, done], follows: ["gate"] },
  { name: "there are two by default", facts: [times(2, done, red)], follows: ["repair in s1"] },
  {
    name: "after the last the step fails, with the exact output as a finding",
    facts: [times(3, done, red)],
    follows: ["build failed: After 2 repairs: The gate failed: The tests failed.", "park, to retry at build"],
    report: {
      outcome: "failed",
      findings: [{ severity: "blocker", text: "The tests failed.\n\n1 failing" }],
    },
  },
  {
    name: "with none allowed, the first red gate fails the step",
    line: building("repairs: 0"),
    facts: [done, red],
    follows: ["build failed", "park, to retry at build"],
    action: { reason: "The gate failed: The tests failed." },
  },
  { name: "a missing report is repaired too", facts: [noReport], follows: ["repair in s1"] },
  {
    name: "a missing report uses one up",
    facts: [noReport, noReport, done, red],
    follows: ["build failed: After 2 repairs", "park, to retry at build"],
  },
  {
    name: "a repair that was refused before it began uses none up",
    facts: [done, red, limited(), slept, done, red],
    follows: ["repair in s1"],
  },
  {
    name: "an agent that cannot resume repairs in a new session",
    cannot: ["resume"],
    facts: [done, red],
    follows: ["repair in a new session"],
  },
  {
    name: "work that the gate would not commit is saved before the task parks",
    line: building("repairs: 0"),
    facts: [done, gate({ work: null, problems: [{ rule: "finished", text: "A secret." }] })],
    follows: ["build failed: A secret.", "save", "park, to retry at build"],
  },
]);

table("repairs that change nothing", { line: building("repairs: 9"), facts: [done, red] }, [
  { name: "are borne once", facts: [idle, red], follows: ["repair in s1"] },
  {
    name: "end the visit the second time, though more are allowed",
    facts: [times(2, idle, red)],
    follows: ["build failed: After 2 repairs", "park, to retry at build"],
  },
  {
    name: "end it after earlier repairs that did change the work",
    facts: [done, red, times(2, idle, red)],
    follows: ["build failed: After 3 repairs", "park, to retry at build"],
  },
  { name: "are not those that change the work", facts: [times(3, done, red)], follows: ["repair in s1"] },
  {
    name: "are not those that change the problem",
    facts: [idle, red, idle, redWith("Name the file in a decision.")],
    follows: ["repair in s1"],
  },
]);

const BUDGET = "budget: { time: 100s, idle: 20s, turns: 10, usd: 5, context: 100k }";

table("a budget covers one visit, repairs included", { line: building(BUDGET) }, [
  {
    name: "the first turn gets all of it",
    facts: [],
    action: { budget: { seconds: 100, idleSeconds: 20, turns: 10, usd: 5, contextTokens: 100_000 } },
  },
  {
    name: "a repair gets what the turns before it have left",
    facts: [times(2, doneWith({ seconds: 30, requests: 4, ...costing(2) }), red)],
    action: { budget: { seconds: 40, idleSeconds: 20, turns: 2, usd: 1, contextTokens: 100_000 } },
  },
  {
    name: "the next visit gets all of it again",
    facts: [crashes({ seconds: 30, requests: 4, ...costing(2) })],
    action: { budget: { seconds: 100, turns: 10, usd: 5 } },
  },
  {
    name: "time spent only being refused is not taken from it",
    facts: [
      limited(undefined, { seconds: 30 }),
      slept,
      limited(undefined, { seconds: 180, requests: 0 }),
      slept,
    ],
    action: { budget: { seconds: 70 } },
  },
  {
    name: "a limit that is not set is not invented",
    line: building(""),
    facts: [doneWith({ requests: 500, contextTokens: 900_000, ...costing(500) }), red],
    action: { purpose: "repair", budget: { seconds: 3600, turns: undefined, usd: undefined } },
  },
  {
    name: "a little of each is enough for a repair",
    facts: [doneWith({ seconds: 99, requests: 9, contextTokens: 99_999, ...costing(4.99) }), red],
    follows: ["repair in s1"],
  },
  ...[
    ["time", { seconds: 100 }, "its time budget is 1m 40s"],
    ["turns", { requests: 10 }, "its budget of 10 turns"],
    ["usd", costing(5), "its budget of $5.00"],
    ["context", { contextTokens: 100_000 }, "its budget of 100k tokens"],
  ].flatMap(([limit, spent, reason]) => [
    {
      name: `with ${limit} spent, a red gate leads to another visit, and no repair`,
      facts: [doneWith(spent), red],
      follows: [`build unfinished: ${reason}`, ...ANOTHER_VISIT],
      report: { findings: [{ text: "The tests failed.\n\n1 failing" }] },
    },
    {
      name: `with ${limit} spent, a green gate still passes`,
      facts: [doneWith(spent), green],
      follows: ["build passed", "start land", "land"],
    },
  ]),
  {
    name: "once it is spent, a missing report is not repaired",
    facts: [turn({ kind: "no-report", problem: "It wrote no report" }, { requests: 10 })],
    follows: ["build unfinished: its budget of 10 turns", "save", ...ANOTHER_VISIT],
  },
]);

table("a session that is stopped", { line: building(BUDGET) }, [
  {
    name: "gets one short turn to give its report",
    line: building(""),
    facts: [overBudget("time")],
    follows: ["wrap-up in s1"],
    action: { budget: { seconds: 180, idleSeconds: 180, turns: 3 } },
  },
  {
    name: "gets no longer for that than the visit had",
    facts: [overBudget("time")],
    action: { budget: { seconds: 100, idleSeconds: 20 } },
  },
  {
    name: "is followed by another visit, with the limit as the reason",
    facts: [overBudget("idle"), partial],
    follows: [
      "build unfinished: idle budget of 20s (budget.idle). The agent stopped part-way",
      "save",
      ...ANOTHER_VISIT,
    ],
  },
  {
    name: "may still report done, and pass",
    facts: [overBudget("usd"), built],
    follows: ["build passed", "start land", "land"],
  },
  {
    name: "gets no repair after that report",
    facts: [overBudget("usd"), done, red],
    follows: ["build unfinished: $5.00", ...ANOTHER_VISIT],
  },
  {
    name: "is not asked twice",
    facts: [overBudget("time"), overBudget("turns")],
    follows: ["build unfinished: its time budget", "save", ...ANOTHER_VISIT],
  },
  {
    name: "is asked again when the asking was interrupted",
    facts: [overBudget("time"), interrupted],
    follows: ["wrap-up in s1"],
  },
  {
    name: "is not asked if the agent cannot resume",
    cannot: ["resume"],
    facts: [overBudget("time")],
    follows: ["build unfinished: its time budget", "save", ...ANOTHER_VISIT],
  },
  {
    name: "is not replaced when it is lost, since a new one would have nothing to report",
    facts: [overBudget("time"), sessionLost()],
    follows: ["build unfinished: its time budget", "save", ...ANOTHER_VISIT],
  },
  {
    name: "is not asked once its context is full",
    facts: [overBudget("time"), turn({ kind: "context-full" })],
    follows: ["build unfinished: its time budget", "save", ...ANOTHER_VISIT],
  },
]);

const ran = (...commands) => commands.map(([command, ok]) => ({ command, ok }));

table("when the agent leaves no report, Lineage writes one", {}, [
  {
    name: "with the commands that passed and failed, and where it broke",
    facts: [
      crashes(
        traced({ commands: ran(["make", true], ["lint", false], ["serve", null]), lastWords: "Nearly" }),
      ),
    ],
    report: {
      outcome: "failed",
      state: 'The agent left no report. Its last words were: "Nearly"',
      verified: [{ fact: "`make` succeeded" }],
      tried: [{ what: "`lint`" }],
      failure: { at: "build, while running `serve`", cause: "Exit code 9", retryable: true },
    },
  },
  {
    name: "going by each command's last result",
    facts: [crashes(traced({ commands: ran(["make", false], ["make", true]) }))],
    report: { state: "The agent left no report.", verified: [{ fact: "`make` succeeded" }], tried: [] },
  },
  {
    name: "from the turns since the last report, whose state it keeps",
    facts: [
      doneWith(traced({ commands: ran(["make", true]) })),
      red,
      crashes(traced({ commands: ran(["lint", true]) })),
    ],
    report: { state: "Did it.", verified: [{ fact: "`lint` succeeded" }], failure: { at: "build" } },
  },
]);

const secret = (name) => ({ setAside: [`${name}.pem`], takenOut: [{ file: "TODO.md", text: name }] });
const work = { base: "base", commit: "saved", tree: "saved", files: ["app.js"] };

table("what was kept out of git", {}, [
  {
    name: "is remembered from every gate and save, for the entry to tell",
    facts: [
      done,
      gate(secret("first")),
      finds("major"),
      blocked,
      during("save", { type: "saved", work, ...secret("second") }),
    ],
    journey: {
      work,
      setAside: ["first.pem", "second.pem"],
      takenOut: [{ text: "first" }, { text: "second" }],
    },
  },
]);
