export const code = (text) => `\`${text}\``;

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export function table(headings, rows) {
  const row = (cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [headings, headings.map(() => "---"), ...rows].map(row).join("\n");
}

export function page(title, source, blocks) {
  const notice = `<!-- Written by \`npm run references\` from ${source}. Edit that, and not this file. -->`;
  return `${[`# ${title}`, notice, ...blocks].join("\n\n")}\n`;
}
