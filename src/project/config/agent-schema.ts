/** The shape of one entry under `agents` in lineage.yaml. */
import { z } from "zod";
import { argumentList, choice, flag } from "./values.ts";

const env = z
  .record(z.string(), z.preprocess(String, z.string()))
  .default({})
  .describe("Variables to add to its environment");

const acpSettings = {
  permission_mode: choice(["acceptEdits", "bypassPermissions"])
    .default("acceptEdits")
    .describe("How its requests are answered in steps that edit. Bypass permissions only inside a sandbox"),
  env,
};

export const agentSchema = z.discriminatedUnion("type", [
  z.strictObject({
    type: z.literal("claude"),
    command: argumentList.default(["claude"]).describe("The program. Default: claude, from PATH"),
    permission_mode: choice(["acceptEdits", "auto", "bypassPermissions"])
      .default("acceptEdits")
      .describe("Claude Code's mode for steps that edit. Bypass permissions only inside a sandbox"),
    env,
  }),
  z.strictObject({
    type: z.literal("codex"),
    command: argumentList.default(["codex"]).describe("The program. Default: codex, from PATH"),
    sandbox: choice(["workspace-write", "danger-full-access"])
      .default("workspace-write")
      .describe("Codex's sandbox for steps that edit. Give full access only inside another sandbox"),
    network: flag
      .default(true)
      .describe("Whether steps that edit may open sockets, to any host, which tests need even for loopback"),
    env,
  }),
  z.strictObject({
    type: z.literal("opencode"),
    command: argumentList.default(["opencode"]).describe("The program. Default: opencode, from PATH"),
    ...acpSettings,
  }),
  z.strictObject({
    type: z.literal("gemini"),
    command: argumentList.default(["gemini"]).describe("The program. Default: gemini, from PATH"),
    ...acpSettings,
  }),
  z.strictObject({
    type: z.literal("acp"),
    command: argumentList.describe("The program, and the arguments that have it speak ACP on stdio"),
    ...acpSettings,
  }),
  z.strictObject({
    type: z.literal("command"),
    command: argumentList.describe("The program and its arguments"),
    sessions: flag
      .default(false)
      .describe("Whether it can resume and fork, by LINEAGE_SESSION and LINEAGE_START"),
    reports: flag.default(true).describe("false takes exit code 0 on a build as `done`"),
    env,
  }),
]);

/** The agents that work by name, with no entry under `agents`. */
export const BUILT_IN_AGENTS = {
  claude: agentSchema.parse({ type: "claude" }),
  codex: agentSchema.parse({ type: "codex" }),
  opencode: agentSchema.parse({ type: "opencode" }),
  gemini: agentSchema.parse({ type: "gemini" }),
};
