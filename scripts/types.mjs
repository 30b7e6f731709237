// Writes the declarations that src/index.ts leads to, and no others. Each comes from its own file alone,
// which is quick, so an export in these files must state its type.
import { readFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import ts from "typescript";

export function buildTypes(outDir = "dist") {
  const wanted = new Set([resolve("src/index.ts")]);
  for (const source of wanted) {
    const { outputText, diagnostics } = ts.transpileDeclaration(readFileSync(source, "utf8"), {
      fileName: source,
      compilerOptions: { strict: true, target: ts.ScriptTarget.ES2023 },
      reportDiagnostics: true,
    });
    const [fault] = diagnostics;
    if (fault) throw new Error(`${source}: ${ts.flattenDiagnosticMessageText(fault.messageText, "\n")}`);
    ts.sys.writeFile(join(outDir, relative("src", source).replace(/\.ts$/, ".d.ts")), outputText);
    for (const { fileName: name } of ts.preProcessFile(outputText).importedFiles) {
      // A bundled package is not installed, and a consumer need not have Node's types.
      if (!name.startsWith(".")) throw new Error(`The public types need "${name}", in ${source}`);
      wanted.add(resolve(dirname(source), name));
    }
  }
}
