// Writes the two references, and the JSON Schema that editors read. A test fails when one is out of date.
import { writeFileSync } from "node:fs";
import { buildProgram } from "../build/frontends/cli/program.js";
import { configJsonSchema } from "../build/project/config/schema.js";
import { STEP_KEYS } from "../build/project/config/step-schema.js";
import { commandsPage } from "./references/commands.mjs";
import { settingsPage } from "./references/settings.mjs";

writeFileSync("docs/commands.md", commandsPage(buildProgram(() => {})));
writeFileSync("docs/settings.md", settingsPage(configJsonSchema(), STEP_KEYS));
writeFileSync("lineage.schema.json", `${JSON.stringify(configJsonSchema(), null, 2)}\n`);
