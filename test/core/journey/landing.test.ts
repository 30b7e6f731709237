// "Landing" in docs/reference/gate.md.
import { expect } from "vitest";
import {
  approved,
  built,
  conflicts,
  done,
  during,
  failed,
  green,
  landed,
  lineBecomes,
  overtaken,
  partial,
  proposed,
  red,
  redOnBase,
  resumed,
  table,
  times,
} from "../support.ts";

const LANDS = { line: "build:, land:", facts: [built] };

table("a landing", LANDS, [
  {
    name: "calls no agent when all is well, and ends the line",
    facts: [landed],
    follows: ["land passed", "task landed"],
    journey: { phase: "landed", commit: "landed", entry: "landed.md" },
    due: [],
  },
  {
    name: "that was overtaken has not landed, and is tried again",
    facts: [overtaken],
    follows: ["land"],
    journey: { phase: "moving", commit: null, passedGate: true },
  },
  {
    name: "may land on the tenth try",
    facts: [times(9, overtaken), landed],
    follows: ["land passed", "task landed"],
  },
  {
    name: "parks when it is overtaken ten times",
    facts: [times(10, overtaken)],
    follows: ["land blocked", "park, to retry at land: The base moved during each of 10 tries"],
  },
  {
    name: "stands, though its step has left the line meanwhile",
    facts: [lineBecomes("build:, ship: { do: land }"), landed],
    follows: ["land passed", "task landed"],
  },
]);

table("a landing that needs an agent", LANDS, [
  ...Object.entries({ "a conflict": conflicts, "a red result": redOnBase }).map(([what, fact]) => ({
    name: `calls a fresh session for ${what}`,
    facts: [fact],
    follows: ["work in a new session"],
    memory: "fresh: configured",
    journey: { passedGate: false },
  })),
  { name: "puts that agent's work through the gate", facts: [conflicts, done], follows: ["gate"] },
  { name: "is tried again once the gate is green", facts: [conflicts, built], follows: ["land"] },
  { name: "has a red gate repaired", facts: [conflicts, done, red], follows: ["repair in s2"] },
  {
    name: "sends a second conflict to the same session",
    facts: [conflicts, built, conflicts],
    follows: ["repair in s2"],
  },
  {
    name: "spends no repair on a new conflict",
    facts: [conflicts, times(5, built, conflicts), done, red, done, red],
    follows: ["repair in s2"],
  },
  {
    name: "still runs out of repairs after a new conflict",
    facts: [conflicts, built, conflicts, done, red, built, redOnBase, built, redOnBase],
    follows: ["land failed: After 2 repairs: On the newest base", "park, to retry at land"],
  },
  {
    name: "parks when a red result outlasts them, with the output",
    facts: [redOnBase, times(3, built, redOnBase)],
    follows: ["land failed: On the newest base, `npm test` failed", "park, to retry at land"],
    report: { findings: [{ text: expect.stringContaining("1 failing") }] },
  },
  {
    name: "gates what an agent left half-resolved, in place of landing it",
    facts: [conflicts, partial],
    follows: ["land unfinished", "save", "start land", "gate"],
  },
]);

table("work that has not passed the gate", { line: "build: { repairs: 0, on_fail: land }, land:" }, [
  {
    name: "goes through it at land, when its builder failed",
    facts: [failed],
    follows: ["build failed", "save", "start land", "gate"],
  },
  {
    name: "goes through it again, when it was red",
    facts: [done, red],
    follows: ["build failed", "start land", "gate"],
  },
  { name: "lands if it is green there", facts: [failed, green], follows: ["land"] },
  { name: "gets an agent if it is red there", facts: [failed, red], follows: ["work in a new session"] },
  {
    name: "includes work that was edited after it passed",
    line: "build:, polish: { do: build, on_fail: land }, land:",
    facts: [built, failed],
    follows: ["polish failed", "save", "start land", "gate"],
  },
  {
    name: "includes a branch that no agent has worked on",
    line: "approve:, land:",
    facts: [approved],
    follows: ["approve passed", "prepare", "start land", "gate"],
  },
]);

const offered = during("land", { type: "offered", url: "https://example.com/1", reason: "Merge it" });

table("a proposal", { line: "build:, land: { via: branch }", facts: [built, proposed] }, [
  { name: "is not a landing", facts: [], follows: ["land"], journey: { phase: "moving", passedGate: true } },
  {
    name: "holds its task for a person, and lets the run go on",
    facts: [offered],
    journey: {
      held: { reason: "Merge it", pausesRun: false },
      visits: [{}, { offer: { url: "https://example.com/1" } }],
    },
    due: [],
  },
  {
    name: "lands once a later run finds it merged",
    facts: [offered, resumed, landed],
    follows: ["land passed", "task landed"],
  },
  { name: "is not counted as a try that was overtaken", facts: [times(10, proposed)], follows: ["land"] },
]);
