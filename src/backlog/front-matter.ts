/**
 * A Markdown file's front matter. Each entry is read alone, because people and tools write some that are not YAML,
 * such as `assignee: @ana` and `title: Fix: the cart`, and those must not cost the file its other entries.
 */
import type { DataField, DataValue } from "./data/value.ts";
import { parseYamlDocument } from "./data/yaml.ts";
import { UnreadableBacklog } from "./format.ts";
import { fieldFrom } from "./rows/record.ts";

export interface FrontMatter {
  /** A field's `start` is where its value's text starts, just after the colon. */
  fields: DataField[];
  /** Where the text below it starts. */
  end: number;
}

const MATTER = /^\s{0,20}---[ \t]*[\r\n][^]{0,50000}?^---[ \t]*$/my;
const KEY = /^([\w-]+):(?=\s|$)/gm;

export function frontMatterOf(text: string): FrontMatter {
  MATTER.lastIndex = 0;
  const matter = MATTER.exec(text)?.[0] ?? "";
  const keys = [...matter.matchAll(KEY)];
  const fields = keys.map(({ 0: lead, 1: key = "", index }, n) => {
    const start = index + lead.length;
    const written = matter.slice(start, keys[n + 1]?.index ?? matter.lastIndexOf("---"));
    return fieldFrom(key, valueOf(written), start);
  });
  return { fields, end: fields.length > 0 ? matter.length : 0 };
}

function valueOf(written: string): DataValue | string {
  const plain = written.trim();
  if (!/^["'[{]|[\r\n]/.test(plain) && !/^[ \t]*[\r\n]/.test(written))
    return (` ${plain}`.split(" #")[0] ?? "").trim().replace(/^(?:null|~)$/, "");
  try {
    const { root } = parseYamlDocument(`value:${written.replace(/(?<=(?:- |\[|, ?))@/g, "")}`);
    return (root.kind === "table" && root.fields[0]?.value) || plain;
  } catch (error) {
    if (error instanceof UnreadableBacklog) return plain;
    throw error;
  }
}
