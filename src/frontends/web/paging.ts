/** Long texts in pages. Masking a page costs the same however long its text is. */
import type { Secrets } from "../../system/secrets/secrets.ts";
import type { TextPage } from "./views/api.ts";

export const PAGE_BYTES = 48_000;

/** A page ends with a line, where one ends in time, and never inside a character. */
function endOfPage(bytes: Buffer, page: number): number {
  const offset = page * PAGE_BYTES;
  if (offset <= 0 || offset >= bytes.length) return offset <= 0 ? 0 : bytes.length;
  // The last byte stays for the last page, which is then never empty.
  const newline = bytes.subarray(offset, Math.min(offset + PAGE_BYTES - 4, bytes.length - 1)).indexOf(10);
  if (newline >= 0) return offset + newline + 1;
  const behind = bytes.subarray(offset - 3, offset + 1);
  return offset - 3 + behind.findLastIndex((byte, index) => index === 0 || (byte & 0xc0) !== 0x80);
}

/** A number past the end gives the last page. Its neighbours are read too, since a secret may span two. */
export async function pageOf(
  bytes: Buffer,
  asked: number,
  secrets: Secrets,
): Promise<Omit<TextPage, "note">> {
  const pages = Math.max(1, Math.ceil(bytes.length / PAGE_BYTES));
  const page = Math.min(asked, pages);
  const textOf = (number: number): string =>
    bytes.toString("utf8", endOfPage(bytes, number - 1), endOfPage(bytes, number));
  return { text: await secrets.maskPart(textOf(page - 1), textOf(page), textOf(page + 1)), page, pages };
}
