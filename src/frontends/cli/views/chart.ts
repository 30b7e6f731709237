/** Bars, sparklines and aligned columns, in plain characters. */
import { paint } from "../terminal.ts";

const EIGHTHS = " ▏▎▍▌▋▊▉";
const HEIGHTS = "▁▂▃▄▅▆▇█";

/** A bar of `width` cells when `share` is 1. Anything above 0 shows. */
export function bar(share: number, width: number): string {
  const eighths = Math.max(share > 0 ? 1 : 0, Math.round(Math.min(1, share) * width * 8));
  return ("█".repeat(Math.floor(eighths / 8)) + EIGHTHS.charAt(eighths % 8)).trimEnd();
}

/** One cell a value, scaled to the largest. A dot is 0. */
export function sparkline(values: readonly number[]): string {
  const most = Math.max(...values);
  return values
    .map((value) => (value > 0 ? HEIGHTS.charAt(Math.ceil((value / most) * HEIGHTS.length) - 1) : "·"))
    .join("");
}

export interface TableColumn<Row> {
  heading: string;
  text: (row: Row) => string;
  /** Figures line up on the right, and that is the default. */
  left?: boolean;
  style?: Parameters<typeof paint>[0];
}

/** Indented lines. Columns are measured in characters, so only the last should hold free text. */
export function columns<Row>(rows: readonly Row[], layout: readonly TableColumn<Row>[]): string[] {
  const sized = layout.map((column) => ({
    ...column,
    width: Math.max(column.heading.length, ...rows.map((row) => column.text(row).length)),
  }));
  const line = (cell: (column: TableColumn<Row>) => [string, TableColumn<Row>["style"]]): string =>
    `  ${sized
      .map((column, index) => {
        const [text, style] = cell(column);
        const width = column.left && index === sized.length - 1 ? 0 : column.width;
        const padded = column.left ? text.padEnd(width) : text.padStart(width);
        return style ? paint(style, padded) : padded;
      })
      .join("  ")}`.trimEnd();
  return [
    ...(layout.some(({ heading }) => heading) ? [line(({ heading }) => [heading, "dim"])] : []),
    ...rows.map((row) => line(({ text, style }) => [text(row), style])),
  ];
}
