/** A page of a patch as rows to draw. The page may begin in the middle of a hunk. */

export interface DiffRow {
  kind: "file" | "hunk" | "added" | "removed" | "same";
  text: string;
  /** Its number in the new file, where the page shows it. */
  line?: number;
}

export function rowsOf(patch: string): DiffRow[] {
  const rows: DiffRow[] = [];
  let inHeader = false;
  let next: number | undefined;
  for (const text of patch.replace(/\n$/, "").split("\n")) {
    const hunk = /^@@ -[\d,]+ \+(\d+)/.exec(text);
    if (text.startsWith("diff --git ")) {
      inHeader = true;
      rows.push({
        kind: "file",
        text: text.replace(/^diff --git (?:a\/(.*) b\/\1|.* "?b\/(.*?)"?)$/s, "$1$2"),
      });
    } else if (hunk) {
      inHeader = false;
      next = Number(hunk[1]);
      rows.push({ kind: "hunk", text });
    } else if (inHeader || text.startsWith("\\")) {
      if (!/^(index |--- |\+\+\+ |new file mode 100644)/.test(text)) rows.push({ kind: "hunk", text });
    } else if (text.startsWith("-")) {
      rows.push({ kind: "removed", text });
    } else {
      rows.push({
        kind: text.startsWith("+") ? "added" : "same",
        text,
        line: next === undefined ? next : next++,
      });
    }
  }
  return rows;
}
