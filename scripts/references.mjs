// Writes the two references, and the JSON Schema that editors read. A test fails when one is out of date.
import { writeFileSync } from "node:fs";
import { STEP_KINDS } from "../build/core/steps/kinds.js";
import { buildProgram } from "../build/frontends/cli/program.js";
import { configJsonSchema } from "../build/project/config/schema.js";
import { settingNamesOf } from "../build/project/config/step-schema.js";
import { commandsPage } from "./references/commands.mjs";
import { settingsPage } from "./references/settings.mjs";

writeFileSync("docs/reference/commands.md", commandsPage(buildProgram(() => {})));
writeFileSync("docs/reference/settings.md", settingsPage(configJsonSchema(), STEP_KINDS, settingNamesOf));
writeFileSync("lineage.schema.json", `${JSON.stringify(configJsonSchema(), null, 2)}\n`);
