// The prices of Claude's models, for the status line, which has no time to load the whole table.
import { writeFileSync } from "node:fs";
import { findProvider } from "@pydantic/genai-prices";
import { tiersOf } from "../build/agents/prices.js";

export function writeClaudePrices() {
  const { models } = findProvider({ providerId: "anthropic" });
  writeFileSync("dist/claude-prices.json", JSON.stringify(models.map(({ id }) => [id, tiersOf(id)])));
}
