/** A YAML file that knows the line of each of its values, so that a complaint can point at one. */
import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  Scalar,
  stringify,
} from "yaml";
import { type Complaint, InputError, messageOf } from "../../system/input-error.ts";

export type SettingPath = readonly PropertyKey[];

const SYNTAX_FIXES: Record<string, string> = {
  TAB_AS_INDENT: "Indent with spaces.",
  DUPLICATE_KEY: "Remove one of the two.",
  MULTIPLE_DOCS: "Remove the second `---`.",
};

export class YamlSource {
  readonly file: string;
  readonly #document: Document;
  readonly #lines = new LineCounter();

  /** Throws an InputError for text that is not YAML. */
  constructor(file: string, text: string) {
    this.file = file;
    // Text copied from a web page has hard spaces, which neither YAML nor a shell takes for spaces.
    const plain = text.replace(/\r\n?/g, "\n").replaceAll("\u00a0", " ");
    this.#document = parseDocument(plain, {
      lineCounter: this.#lines,
      merge: true,
      prettyErrors: false,
      logLevel: "error",
    });
    const [error] = this.#document.errors;
    if (error) {
      throw new InputError({
        file,
        line: this.#lines.linePos(error.pos[0]).line,
        cause: `This is not valid YAML: ${error.message}.`,
        fix:
          SYNTAX_FIXES[error.code] ??
          'Check the indentation, and put quotes round a value that has ": " or starts with a symbol.',
      });
    }
  }

  value(): unknown {
    try {
      return this.#document.toJS({ maxAliasCount: 100 });
    } catch (error) {
      throw new InputError({
        file: this.file,
        line: 1,
        cause: `Its aliases cannot be expanded: ${messageOf(error)}.`,
        fix: "Put quotes round a value that starts with *, or write the values out.",
      });
    }
  }

  /** The keys of a mapping as they are written. An object would move those that look like numbers to the front. */
  keysAt(path: SettingPath): string[] {
    const { node } = this.#find(path);
    return isMap(node) ? node.items.map(({ key }) => String(isScalar(key) ? key.value : key)) : [];
  }

  /** `linesIn` counts down from the first line of a text value. */
  complaint(path: SettingPath, cause: string, fix: string, linesIn = 0): Complaint {
    const { node, offset } = this.#find(path);
    const isBlock = isScalar(node) && node.type === Scalar.BLOCK_LITERAL;
    return { file: this.file, line: this.#lines.linePos(offset).line + (isBlock ? linesIn : 0), cause, fix };
  }

  /** The deepest node on the path that exists, and where its key starts. */
  #find(path: SettingPath): { node: unknown; offset: number } {
    let node: unknown = this.#document.contents;
    let offset = 0;
    for (const part of path) {
      if (isAlias(node)) node = node.resolve(this.#document);
      const pair = isMap(node)
        ? node.items.find(({ key }) => isScalar(key) && String(key.value) === String(part))
        : undefined;
      const marker = isSeq(node) ? node.items[Number(part)] : pair?.key;
      if (!isNode(marker)) return { node: undefined, offset };
      offset = marker.range?.[0] ?? offset;
      node = pair ? pair.value : marker;
    }
    return { node, offset };
  }
}

/** Settings that a program gives as an object. With no line to point at, a complaint names the setting's path. */
export class ObjectSource extends YamlSource {
  constructor(name: string, value: object) {
    super(name, yamlOf(name, value));
  }

  override complaint(path: SettingPath, cause: string, fix: string): Complaint {
    return { file: [this.file, ...path.map(String)].join("."), cause, fix };
  }
}

function yamlOf(name: string, value: object): string {
  try {
    return stringify(value, { aliasDuplicateObjects: false });
  } catch (error) {
    throw new InputError({
      file: name,
      cause: `It holds what lineage.yaml could not: ${messageOf(error)}.`,
      fix: "Give plain values. An agent or a backlog of your own goes beside `config`, and not in it.",
    });
  }
}
