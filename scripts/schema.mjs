// Writes the JSON Schema of lineage.yaml, for editors. A test fails when it is out of date.
import { writeFileSync } from "node:fs";
import { configJsonSchema } from "../build/config/schema.js";

writeFileSync("lineage.schema.json", `${JSON.stringify(configJsonSchema(), null, 2)}\n`);
