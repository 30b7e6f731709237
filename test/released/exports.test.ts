// What a consumer's compiler sees of the package. Every line of exports.txt was released, and must stay true.
// With RECORD_EXPORTS=1, this test adds the lines for what is new, and takes none away.
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";
import { expect, test } from "vitest";
import { buildTypes } from "../../scripts/types.mjs";
import { reportJsonSchema } from "../../src/core/report-schema.ts";
import { PACKAGE, scratchFolder } from "../support/project.ts";
import { factsOf } from "./surface.ts";

/** Each line that is marked must be an error, or the types have become `any`. */
const CONSUMER = `
import { type Agent, InputError, openLineage, type RunEvent } from "session-lineage";

const mine: Agent = {
  abilities: { fork: true },
  async turn({ session }) {
    return { outcome: "done", state: session.start === "fork" ? session.parent : session.id };
  },
};
const { run, reject } = await openLineage({ directory: ".", agents: { mine }, config: { test: "none" } });
const events: RunEvent[] = [];
const { tasks } = await run({ signal: AbortSignal.timeout(1), onEvent: (event) => events.push(event) });
export const commits: string[] = events.flatMap((event) => (event.type === "task-landed" ? event.commit : []));
export const fixOf = (error: unknown) => error instanceof InputError && error.complaints[0]?.fix;

// @ts-expect-error
export const never = tasks[0]?.state === "landed";
// @ts-expect-error
export const bad: Agent = { turn: () => ({ outcome: "fine", state: "" }) };
// @ts-expect-error
await reject("one");
// @ts-expect-error
await openLineage({ directory: ".", config: { test: "none", steps: { build: { memory: "warm" } } } });
`;

/** All that the examples use of Node, so that its own types can be left out. */
const NODE = `
declare const process: { env: Record<string, string>; once(name: string, listener: () => void): void };
declare module "node:fs/promises" {
  const readdir: (path: string) => Promise<string[]>;
  const readFile: (path: string, encoding: "utf8") => Promise<string>;
  const writeFile: (path: string, text: string) => Promise<void>;
}`;

function compileConsumer() {
  const folder = scratchFolder();
  const installed = join(folder, "node_modules/session-lineage");
  buildTypes(join(installed, "dist"));
  cpSync(join(PACKAGE, "package.json"), join(installed, "package.json"));
  cpSync(join(PACKAGE, "examples/library"), folder, { recursive: true });
  writeFileSync(join(folder, "consumer.mts"), CONSUMER);
  writeFileSync(join(folder, "node.d.ts"), NODE);
  const settings = {
    strict: true,
    module: "nodenext",
    target: "es2022",
    types: [],
    checkJs: true,
    noEmit: true,
    skipDefaultLibCheck: true,
    exactOptionalPropertyTypes: true,
  };
  const files = readdirSync(folder).filter((name) => name.includes("."));
  const program = ts.createProgram(
    files.map((name) => join(folder, name)),
    ts.convertCompilerOptionsFromJson(settings, folder).options,
  );
  const checker = program.getTypeChecker();
  const entry = program.getSourceFile(join(installed, "dist/index.d.ts"));
  return {
    program,
    checker,
    entry,
    exported: checker.getExportsOfModule(checker.getSymbolAtLocation(entry)),
  };
}

const targetOf = (checker, symbol) =>
  symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;

test("the types compile for a strict consumer who has neither Node's types nor zod, and are as released", async () => {
  const { program, checker, entry, exported } = compileConsumer();
  const faults = ts
    .getPreEmitDiagnostics(program)
    .map(
      ({ file, messageText }) => `${file?.fileName}: ${ts.flattenDiagnosticMessageText(messageText, "\n")}`,
    );
  expect(faults).toEqual([]);
  const facts = factsOf(program, entry);
  const file = join(PACKAGE, "test/released/exports.txt");
  const released = readFileSync(file, "utf8").split("\n").filter(Boolean);
  expect(released.filter((fact) => !facts.includes(fact))).toEqual([]);
  if (process.env.RECORD_EXPORTS) writeFileSync(file, `${facts.join("\n")}\n`);

  // These three are written by hand, so that they need no zod.
  const keysOf = (name) =>
    checker
      .getDeclaredTypeOfSymbol(
        targetOf(
          checker,
          exported.find((symbol) => symbol.name === name),
        ),
      )
      .getProperties()
      .map((property) => property.name)
      .sort();
  const { properties } = JSON.parse(readFileSync(join(PACKAGE, "lineage.schema.json"), "utf8"));
  expect(keysOf("Configuration")).toEqual(Object.keys(properties).sort());
  expect(keysOf("StepConfiguration")).toEqual(
    Object.keys(properties.steps.additionalProperties.anyOf[0].properties).sort(),
  );
  expect(keysOf("Report")).toEqual(Object.keys(reportJsonSchema().properties).sort());

  const docs = readFileSync(join(PACKAGE, "docs/reference/library.md"), "utf8");
  const names = [...exported.map(({ name }) => name), ...["Lineage", "Turn", "RunOptions"].flatMap(keysOf)];
  expect(names.filter((name) => !new RegExp(`\`[^\`\\n]*\\b${name}\\b`).test(docs))).toEqual([]);
});

test("the built package has these values", async () => {
  expect(Object.keys(await import("session-lineage")).sort()).toEqual([
    "InputError",
    "chooseMemory",
    "openLineage",
  ]);
});
