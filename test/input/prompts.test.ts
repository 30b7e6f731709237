import { expect, test } from "vitest";
import { questionPrompt } from "../../src/project/prompts/compose.ts";
import { loadTemplates } from "../../src/project/prompts/templates.ts";
import { scratchFolder } from "../support/scratch.ts";

const WAYS = { tool: "StructuredOutput", message: "End with a message", file: "LINEAGE_REPORT" };

test.each(["describe", "draft", "probe", "probe-mark"])(
  "%s asks each agent to answer in the one way that it can",
  (name) => {
    const templates = loadTemplates(scratchFolder());
    for (const [reportsBy, words] of Object.entries(WAYS)) {
      const prompt = questionPrompt(templates, name, reportsBy, {});
      expect(Object.values(WAYS).filter((each) => prompt.includes(each))).toEqual([words]);
    }
  },
);
