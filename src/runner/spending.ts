/** What a turn has spent so far, kept on disk so that a killed run's cost and budget still count. */
import { readFileSync } from "node:fs";
import { bareTurn, type Turn } from "../core/turn.ts";
import { totalTokens, type Usage } from "../core/usage.ts";
import { replaceFile } from "../input/text-file.ts";

type Spent = Pick<Turn, "usage" | "requests" | "seconds">;

/** Returns a function to call with the turn's usage after each answer of the model. */
export function spendingIn(file: string): (usage: Usage) => void {
  const began = Date.now();
  let [requests, tokens] = [0, 0];
  return (usage) => {
    if (totalTokens(usage) === tokens) return;
    tokens = totalTokens(usage);
    const spent: Spent = { usage, requests: ++requests, seconds: (Date.now() - began) / 1000 };
    replaceFile(file, JSON.stringify(spent));
  };
}

export function killedTurn(file: string): Turn {
  const turn = bareTurn({ kind: "interrupted" });
  try {
    return { ...turn, ...(JSON.parse(readFileSync(file, "utf8")) as Spent) };
  } catch {
    // The model had not answered yet.
    return turn;
  }
}
