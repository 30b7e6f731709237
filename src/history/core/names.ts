/** What a commit's tests need by name, and its parent lacks. No agent could guess these. */
import { addedLines, type Change, type FileChange, isImport, linesOf } from "./change.ts";

export interface NeededNames {
  /** What the code newly defines or exports. */
  defined: string[];
  /** Options, fields and methods that are new to the changed files. One that the parent has elsewhere is no news. */
  members: string[];
  files: string[];
  packages: string[];
  /** Messages that the code gains and the tests spell out. They are the diff's own words, so no text lists them. */
  messages: string[];
}

const WORD = /[A-Za-z_$][\w$]*/g;
const STRING = /(["'`])((?:\\.|(?!\1)[^\\])*)\1/g;
/** A minified line would make the patterns slow, and names nothing. */
const MAX_LINE_LENGTH = 500;
const DEFINITIONS = [
  /^(?:(?:export|default|declare|abstract|async|public|static|pub(?:\(\w+\))?) )*(?:function\*?|class|interface|enum|struct|trait|type|def|fn|func(?: \([^)]*\))?) ([\w$]+)/g,
  /^(?:export|pub) (?:const|let|var|static) ([\w$]+)/g,
  /\b(?:exports|prototype)\.([\w$]+) =/g,
  /^([A-Z][A-Z\d_]+)(?:: [^=]+)? = /g,
];
const EXPORT_LIST = /^(?:export (?:type )?|module\.exports = )\{([^}]*)/;

const isShort = (line: string): boolean => line.length <= MAX_LINE_LENGTH;
const wordsIn = (text: string): string[] => text.match(WORD) ?? [];
const unique = (items: readonly string[]): string[] => [...new Set(items)];
const textBefore = (files: readonly FileChange[]): string[] => files.flatMap(({ before }) => linesOf(before));

function definedIn(lines: readonly string[]): string[] {
  return lines
    .filter(isShort)
    .flatMap((line) => [
      ...DEFINITIONS.flatMap((pattern) => [...line.matchAll(pattern)].map(([, name = ""]) => name)),
      ...(EXPORT_LIST.exec(line)?.[1]?.split(",") ?? []).flatMap((item) =>
        wordsIn(item.split(":")[0] ?? "").slice(-1),
      ),
    ]);
}

function stringsIn(lines: readonly string[]): string[] {
  return lines.flatMap((line) => [...line.matchAll(STRING)].map(([, , text = ""]) => text));
}

/** The name by which a file is imported. */
function stemOf(path: string): string {
  const parts = path.replace(/\.\w+$/, "").split("/");
  return parts.findLast((part) => !["index", "__init__", "mod"].includes(part)) ?? "";
}

export function findNeededNames({ code, tests, manifests }: Change): NeededNames {
  const [inCode, inTests] = [addedLines(code).filter(isShort), addedLines(tests).filter(isShort)];
  const testCode = inTests.map((line) => line.replace(STRING, '""')).join("\n");
  const used = new Set(wordsIn(testCode));
  const old = textBefore(code);
  const taken = new Set([...definedIn(old), ...definedIn(inTests)]);
  const defined = unique(definedIn(inCode)).filter((name) => used.has(name) && !taken.has(name));

  const oldWords = new Set(wordsIn([...old, ...textBefore(tests)].join("\n")));
  const declared = new Set(testCode.match(/(?<=\b(?:const|let|var) )[\w$]+|^\w+(?= = )/gm));
  const asMember = new Set(testCode.match(/(?<=\.)[\w$]+|[\w$]+(?=:|=[^=>])/g));
  const imports = inTests.filter(isImport);
  const imported = new Set(imports.flatMap((line) => wordsIn(line.replace(STRING, '""'))));
  // A method that the code only calls is another's, and would hint at the fix.
  const written = inCode.map((line) => line.replace(STRING, '""').replace(/\.[\w$]+\(/g, "("));
  const members = unique(wordsIn(written.join("\n"))).filter(
    (name) =>
      (imported.has(name) || (asMember.has(name) && !declared.has(name))) &&
      name.length > 2 &&
      !oldWords.has(name) &&
      !defined.includes(name),
  );

  const paths = imports.join("\n").split(/[^\w@-]+/);
  const files = code.filter(({ path, before }) => before === null && paths.includes(stemOf(path)));
  const packagesIn = (lines: readonly string[]): string[] => lines.join("\n").match(/@?\w[\w/-]*/g) ?? [];
  const listed = new Set(packagesIn(textBefore(manifests)));
  const sources = imports.flatMap(
    (line) => stringsIn([line])[0] ?? /^(?:from|import|use) (\w+)/.exec(line)?.[1] ?? [],
  );
  const packages = unique(packagesIn(addedLines(manifests))).filter(
    (name) => !listed.has(name) && sources.some((source) => `${source}/`.startsWith(`${name}/`)),
  );

  const [testText, oldText] = [inTests.join("\n"), old.join("\n")];
  const messages = unique(stringsIn(inCode)).filter(
    (text) => /\w \w+ \w/.test(text) && testText.includes(text) && !oldText.includes(text),
  );
  return { defined, members, files: files.map(({ path }) => path), packages, messages };
}
