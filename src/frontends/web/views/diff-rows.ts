/** A patch as rows to draw, a page at a time. A page may begin in the middle of a hunk, or of a long line. */

export interface DiffRow {
  kind: "file" | "hunk" | "added" | "removed" | "same";
  text: string;
  /** Its number in the new file, where the page shows it. */
  line?: number;
}

/** Where in a patch a page begins. */
export interface DiffPlace {
  file?: string;
  inHeader?: boolean;
  /** The number of the new file's next line. */
  next?: number;
  /** The kind of the row that the page before cut short. */
  cut?: DiffRow["kind"];
}

export interface ChangedFile {
  path: string;
  added: number;
  removed: number;
  /** The page on which it begins. */
  page: number;
}

/** What one page cannot tell of its patch. */
export interface DiffOutline {
  start: DiffPlace;
  files: ChangedFile[];
}

/** A page that begins inside a file is headed with that file's name. */
export function rowsOf(page: string, start: DiffPlace = {}): DiffRow[] {
  const rows = readRows(page, { ...start });
  const goesOn = start.file !== undefined && (start.cut !== undefined || rows[0]?.kind !== "file");
  return goesOn ? [{ kind: "file", text: `${start.file} (continued)` }, ...rows] : rows;
}

/** Reads every page, one at a time. */
export function outlineOf(
  { page: shown, pages }: { page: number; pages: number },
  textOf: (page: number) => string,
): DiffOutline {
  const outline: DiffOutline = { start: {}, files: [] };
  const place: DiffPlace = {};
  for (let page = 1; page <= pages; page++) {
    if (page === shown) outline.start = { ...place };
    const counted = Number(place.cut !== undefined);
    for (const { kind, text } of readRows(textOf(page), place).slice(counted)) {
      const file = outline.files.at(-1);
      if (kind === "file") outline.files.push({ path: text, added: 0, removed: 0, page });
      else if (file && (kind === "added" || kind === "removed")) file[kind]++;
    }
  }
  return outline;
}

/** Moves `place` to the page's end. */
function readRows(page: string, place: DiffPlace): DiffRow[] {
  const rows = page
    .replace(/\n$/, "")
    .split("\n")
    .flatMap((text, index) => (index === 0 && place.cut ? { kind: place.cut, text } : readRow(text, place)));
  place.cut = page.endsWith("\n") ? undefined : rows.at(-1)?.kind;
  return rows;
}

function readRow(text: string, place: DiffPlace): DiffRow | [] {
  if (text.startsWith("diff --git ")) {
    place.inHeader = true;
    place.file = text.replace(/^diff --git (?:a\/(.*) b\/\1|.* "?b\/(.*?)"?)$/s, "$1$2");
    return { kind: "file", text: place.file };
  }
  const hunk = /^@@ -[\d,]+ \+(\d+)/.exec(text);
  if (hunk) {
    place.inHeader = false;
    place.next = Number(hunk[1]);
    return { kind: "hunk", text };
  }
  if (place.inHeader || text.startsWith("\\"))
    return /^(index |--- |\+\+\+ |new file mode 100644)/.test(text) ? [] : { kind: "hunk", text };
  if (text.startsWith("-")) return { kind: "removed", text };
  const line = place.next === undefined ? undefined : place.next++;
  return { kind: text.startsWith("+") ? "added" : "same", text, line };
}
