import { Option } from "commander";
import type { ProseList } from "../../handoff/core/items.ts";
import { collect } from "./flags.ts";

const repeatable = (flag: string, help: string): Option =>
  new Option(flag, `${help} (repeatable)`).argParser<string[]>(collect);

/** The flag of `lineage handoff` that adds an item to each list of the report. */
export const LIST_FLAGS: Record<ProseList, Option> = {
  next: repeatable("--next <text>", "a next step"),
  to_check: repeatable("--to-check <text>", "what still needs checking"),
  keep: repeatable("--keep <item>", '"what. Why: reason (paths: a, b; check: name)"'),
  waiting_on: repeatable("--waiting-on <item>", '"what (check: name)"'),
  verified: repeatable("--verified <item>", '"fact. Evidence: how (files: a, b)"'),
  refuted: repeatable("--refuted <item>", '"claim. Why: reason"'),
  tried: repeatable("--tried <item>", '"what. Result: how it failed"'),
  decisions: repeatable("--decision <item>", '"what. Why: reason (reverses: id)"'),
  resolves: repeatable(
    "--resolves <item>",
    '"id: evidence", to close a keep or a wait, or overturn a refutation',
  ),
  links: repeatable("--link <url>", "a design document or a ticket"),
};
