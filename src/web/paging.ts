/** Long texts in pages. A page costs the same however long its text is. */
import type { Secrets } from "../repo/secrets.ts";
import type { TextPage } from "./views/api.ts";

export const PAGE_BYTES = 48_000;

export interface Bytes {
  size: number;
  read(from: number, to: number): Buffer;
}

export function bytesOf(buffer: Buffer): Bytes {
  return { size: buffer.length, read: (from, to) => buffer.subarray(from, to) };
}

/** A page ends with a line, where one ends in time, and never inside a character. */
function endOfPage(bytes: Bytes, page: number): number {
  const offset = page * PAGE_BYTES;
  if (offset <= 0 || offset >= bytes.size) return offset <= 0 ? 0 : bytes.size;
  // The last byte stays for the last page, which is then never empty.
  const ahead = bytes.read(offset, Math.min(offset + PAGE_BYTES - 4, bytes.size - 1));
  const newline = ahead.indexOf(10);
  if (newline >= 0) return offset + newline + 1;
  const behind = bytes.read(offset - 3, offset + 1);
  return offset - 3 + behind.findLastIndex((byte, index) => index === 0 || (byte & 0xc0) !== 0x80);
}

/** A number past the end gives the last page. Its neighbours are read too, since a secret may span two. */
export async function pageOf(
  bytes: Bytes,
  asked: number,
  secrets: Secrets,
  readable: (text: string) => string = (text) => text,
): Promise<Omit<TextPage, "note">> {
  const pages = Math.max(1, Math.ceil(bytes.size / PAGE_BYTES));
  const page = Math.min(asked, pages);
  const textOf = (number: number): string =>
    readable(bytes.read(endOfPage(bytes, number - 1), endOfPage(bytes, number)).toString());
  return { text: await secrets.maskPart(textOf(page - 1), textOf(page), textOf(page + 1)), page, pages };
}
