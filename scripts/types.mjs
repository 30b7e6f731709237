// Writes the declarations that src/index.ts leads to, and no others.
import { dirname, resolve } from "node:path";
import ts from "typescript";

export function buildTypes(outDir = resolve("dist")) {
  const { config } = ts.readConfigFile("tsconfig.json", ts.sys.readFile);
  const { options } = ts.parseJsonConfigFileContent(config, ts.sys, resolve("."));
  const wanted = new Set([resolve("src/index.ts")]);
  const program = ts.createProgram([...wanted], {
    ...options,
    outDir,
    emitDeclarationOnly: true,
    noCheck: true,
  });

  for (const source of wanted) {
    program.emit(program.getSourceFile(source), (path, text) => {
      ts.sys.writeFile(path, text);
      for (const { fileName: name } of ts.preProcessFile(text).importedFiles) {
        if (name.startsWith(".")) wanted.add(resolve(dirname(source), name));
        // A bundled package is not installed, so its types would be missing.
        else if (!name.startsWith("node:")) throw new Error(`The public types need "${name}", in ${source}`);
      }
    });
  }
}
