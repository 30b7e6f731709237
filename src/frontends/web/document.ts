/** The page as one HTML document, with its script, style and typefaces inside. */
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { packageFile } from "../../system/package-file.ts";
import type { ExportArchive } from "./views/api.ts";

/** Marks a file as an export, which a later export may replace. */
export const GENERATOR = '<meta name="generator" content="session-lineage">';

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 20" fill="#5b6ee1"><path d="M4 5h12M4 5q0 10 12 10" fill="none" stroke="#5b6ee1" stroke-width="2"/><circle cx="4" cy="5" r="3"/><path d="m13 1 7 4-7 4zm3 10 4 4-4 4-4-4z"/></svg>`;

const hashOf = (text: string): string => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

/** With an archive, the page reads from that, and may connect to nothing. */
export function buildDocument(archive?: ExportArchive): { html: string; policy: string } {
  const readBuilt = (name: string): string => readFileSync(packageFile(`dist/web/page/${name}`), "utf8");
  const [script, style] = [readBuilt("page.js"), readBuilt("page.css")];
  const policy = [
    "default-src 'none'",
    `script-src ${hashOf(script)}`,
    `style-src ${hashOf(style)}`,
    "font-src data:",
    "img-src data:",
    `connect-src ${archive ? "'none'" : "'self'"}`,
    "base-uri 'none'",
    "form-action 'none'",
    // No string can then become markup, even by a mistake in the page's own code.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
  ].join("; ");
  // Without a "<", nothing in the data can end its element.
  const data = archive && JSON.stringify(archive).replaceAll("<", "\\u003c");
  const html = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
${GENERATOR}
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Lineage</title>
<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(ICON)}">
<style>${style}</style>
</head>
<body>
<noscript>This page needs JavaScript. In a terminal, lineage status shows the same tasks.</noscript>
${data ? `<script type="application/json" id="archive">${data}</script>` : ""}
<script type="module">${script}</script>
</body>
</html>
`;
  return { html, policy };
}
