import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { commandsPage } from "../../scripts/references/commands.mjs";
import { settingsPage } from "../../scripts/references/settings.mjs";
import { STEP_KINDS } from "../../src/core/steps/kinds.ts";
import { buildProgram } from "../../src/frontends/cli/program.ts";
import { parseConfig } from "../../src/project/config/config.ts";
import { configJsonSchema } from "../../src/project/config/schema.ts";
import { settingNamesOf } from "../../src/project/config/step-schema.ts";
import { PACKAGE } from "../support/project.ts";
import { blocksIn, callsIn, examplesIn, PAGES, read } from "./support.ts";

test("the references and the schema for editors are up to date", () => {
  const hint = "run `npm run references`";
  expect(read("docs/reference/commands.md"), hint).toBe(commandsPage(buildProgram(() => {})));
  expect(read("docs/reference/settings.md"), hint).toBe(
    settingsPage(configJsonSchema(), STEP_KINDS, settingNamesOf),
  );
  expect(JSON.parse(read("lineage.schema.json")), hint).toEqual(configJsonSchema());
});

test("every configuration that the docs show loads, whole or as a part", () => {
  const shown = PAGES.flatMap((page) => blocksIn(page, "yaml"));
  const settings = shown.filter((text) => /^\w+(?=:)/m.exec(text)?.[0] in configJsonSchema().properties);
  expect(settings.length).toBeGreaterThan(8);
  for (const text of settings)
    expect(
      () => parseConfig(/^test:/m.test(text) ? text : `test: none\n${text}`, PACKAGE),
      text,
    ).not.toThrow();
});

/** What the real parser says against a command line. No command is run. */
function complaintAbout(args, { whole }) {
  const program = buildProgram(() => {});
  for (const command of [program, ...program.commands])
    command.configureOutput({ writeOut() {}, writeErr() {} });
  for (const command of program.commands) command.action(() => {});
  try {
    program.parse(args, { from: "user" });
    return [];
  } catch ({ code, exitCode, message }) {
    if (exitCode === 0) return [];
    // A sentence may name a command or a flag without what must follow it.
    const isShort = /missing/i.test(code);
    return isShort && !whole ? [] : [`lineage ${args.join(" ")}: ${message}`];
  }
}

test("every command that the docs show or name parses", () => {
  const examples = PAGES.flatMap(examplesIn);
  const named = PAGES.flatMap((page) => [...read(page).matchAll(/`(lineage [^`\n]+)`/g)]).flatMap(
    ([, text]) => callsIn(text.replace("COMMAND --help", "--help").replace(/ N\b/g, " 1")),
  );
  expect(Math.min(examples.length, named.length)).toBeGreaterThan(50);
  expect(examples.flatMap((args) => complaintAbout(args, { whole: true }))).toEqual([]);
  expect(named.flatMap((args) => complaintAbout(args, { whole: false }))).toEqual([]);
  expect(complaintAbout(["run", "--parallel"], { whole: false })).toHaveLength(1);
});

test("every script that the docs name exists", () => {
  const { scripts } = JSON.parse(read("package.json"));
  const prose = PAGES.map((page) => read(page).replace(/```yaml.*?```/gs, "")).join();
  const named = [...prose.matchAll(/npm run ([a-z:]+)/g)].map(([, name]) => name);
  expect(named.filter((name) => !(name in scripts))).toEqual([]);
});

test("every test and source file that the docs name exists", () => {
  const named = PAGES.flatMap((page) => [...read(page).matchAll(/`([\w-]+\/[\w/.-]+\.ts)`/g)]);
  const exists = (path) => ["", "src", "test"].some((folder) => existsSync(join(PACKAGE, folder, path)));
  expect(named.length).toBeGreaterThan(50);
  const isToBeWritten = (path) => /NAME|steps\/document/.test(path);
  expect(named.map(([, path]) => path).filter((path) => !exists(path) && !isToBeWritten(path))).toEqual([]);
});

function anchorsIn(page) {
  return [...read(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

test.each(PAGES)("the links in %s lead somewhere", (page) => {
  const broken = [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].filter(
    ([, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return !existsSync(join(PACKAGE, target)) || (anchor && !anchorsIn(target).includes(anchor));
    },
  );
  expect(broken.map(([link]) => link)).toEqual([]);
});
