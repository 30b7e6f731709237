import { Option } from "commander";
import type { ProseList } from "../../handoff/core/items.ts";
import { collect } from "./flags.ts";

const repeatable = (flag: string, help: string): Option =>
  new Option(flag, `${help} (repeatable)`).argParser<string[]>(collect);

/** The flag of `lineage handoff` that adds an item to each list of the report. */
export const LIST_FLAGS: Record<ProseList, Option> = {
  next: repeatable("--next <text>", "a next step"),
  to_check: repeatable("--to-check <text>", "what still needs checking"),
  keep: repeatable(
    "--keep <item>",
    'code that looks removable and must stay, as "what. Why: reason (paths: a, b; check: name)"',
  ),
  waiting_on: repeatable(
    "--waiting-on <item>",
    'something that must happen elsewhere first, as "what (check: name)"',
  ),
  verified: repeatable(
    "--verified <item>",
    'something that you confirmed, as "fact. Evidence: how (files: a, b)"',
  ),
  refuted: repeatable("--refuted <item>", 'a belief that proved wrong, as "claim. Why: reason"'),
  tried: repeatable("--tried <item>", 'an attempt that failed, as "what. Result: how it failed"'),
  decisions: repeatable("--decision <item>", 'a choice that you made, as "what. Why: reason (reverses: id)"'),
  resolves: repeatable(
    "--resolves <item>",
    'close an earlier --keep or --waiting-on item, or withdraw a --refuted one, as "id: evidence"',
  ),
  links: repeatable("--link <url>", "a design document or a ticket"),
};
