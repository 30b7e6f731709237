/** Leaves of a Markdown text what its host shows to a reader. */

/**
 * Removes HTML comments: GitHub hides them, so whoever labelled the issue never saw them. One inside code is
 * shown, and stays.
 */
export function visibleText(text: string): string {
  return text
    .replaceAll("\r\n", "\n")
    .replace(
      /^ {0,3}(`{3,}|~{3,})[^]*?(?:^ {0,3}\1|$(?![^]))|`[^`\n]+`|<!--[^]*?(?:-->|$(?![^]))/gm,
      (match) => (match.startsWith("<!--") ? "" : match),
    );
}

/** As `visibleText`, for a text that is not Markdown, such as a title or a line of a log. */
export function visibleLine(text: string): string {
  return text;
}
