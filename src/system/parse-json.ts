import type { z } from "zod";

/** Undefined for text that is not a JSON object or list of this shape. */
export function parseJson<Schema extends z.ZodType>(
  schema: Schema,
  text: string,
): z.output<Schema> | undefined {
  if (!/^\s*[{[]/.test(text)) return undefined;
  try {
    return schema.safeParse(JSON.parse(text)).data;
  } catch {
    return undefined;
  }
}
