// `npm run fixtures`: writes the folder of the version in package.json.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "vitest";
import { PACKAGE } from "../support/project.ts";
import { carryOn, readingOf } from "./carry-on.ts";
import { RELEASED, restore, save } from "./fixture.ts";
import { tersely } from "./interfaces.ts";
import { playScenario } from "./scenario.ts";

test("this release's project and interfaces are recorded", { timeout: 600_000 }, async () => {
  const folder = join(RELEASED, JSON.parse(readFileSync(join(PACKAGE, "package.json"), "utf8")).version);
  const project = await playScenario();
  save(project, folder, { reading: await readingOf(project) });
  const interfaces = tersely(await carryOn(restore(folder).project));
  writeFileSync(join(folder, "interfaces.txt"), `${interfaces.join("\n")}\n`);
});
