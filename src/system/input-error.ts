/** The error that users are shown for bad input, and helpers that read any caught error. */
import { maskText } from "./secrets/mask.ts";

/** One thing wrong with the input. */
export interface Complaint {
  file?: string;
  line?: number;
  cause: string;
  /** What to do about it. */
  fix: string;
}

/**
 * Bad usage, configuration or input. It ends the command with exit code 2, and no stack trace.
 * Its causes are masked, since they may quote a file or a command's output, and a program may log them.
 */
export class InputError extends Error {
  override readonly name = "InputError";
  readonly complaints: readonly Complaint[];

  constructor(...complaints: Complaint[]) {
    const masked = complaints.map((each) => ({ ...each, cause: maskText(each.cause) }));
    super(masked.map(describe).join("\n"));
    this.complaints = masked;
  }
}

function describe({ file, line, cause, fix }: Complaint): string {
  const place = file === undefined ? "" : `${file}${line === undefined ? "" : `:${line}`}: `;
  return `${place}${cause}\n  ${fix}`;
}

/** The number of the line that has this offset, from 1. */
export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split(/\r\n?|\n/).length;
}

/** The `code` of a system error, such as ENOENT. */
export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Whether a full disk caused an error, as Node or git reports that. */
export function isDiskFull(error: unknown): boolean {
  return /ENOSPC|EDQUOT|No space left on device|Disk quota exceeded|Out of diskspace/.test(messageOf(error));
}
