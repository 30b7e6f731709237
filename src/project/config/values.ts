/** The kinds of value in lineage.yaml. Each takes the ways in which people really write it. */
import parseDuration from "parse-duration";
import { z } from "zod";

/** YAML reads `true` and `8080` as a boolean and a number, where a command means text. */
export const text = z.preprocess(
  (value) => (typeof value === "number" || typeof value === "boolean" ? String(value) : value),
  z.string().trim().min(1, "It is empty"),
);

export const texts = z.union([z.array(text), text.transform((one) => [one])], "Expected a list of texts");

const YES_AND_NO: Record<string, boolean> = {
  true: true,
  yes: true,
  on: true,
  false: false,
  no: false,
  off: false,
};

export const flag = z.preprocess(
  (value) => (typeof value === "string" ? (YES_AND_NO[value.trim().toLowerCase()] ?? value) : value),
  z.boolean(),
);

function numeric<Schema extends z.ZodType>(schema: Schema): z.ZodPreprocess<Schema> {
  return z.preprocess(
    (value) =>
      typeof value === "string" && /^\s*\$?\d+(\.\d+)?\s*$/.test(value)
        ? Number(value.replace("$", ""))
        : value,
    schema,
  );
}

export const wholeNumber = numeric(z.int().min(0));
export const positiveWhole = numeric(z.int().min(1));
export const amount = numeric(z.number().min(0));
export const positiveAmount = numeric(z.number().positive());

export function choice<const Options extends readonly [string, ...string[]]>(
  options: Options,
): z.ZodPreprocess<z.ZodEnum<{ [Option in Options[number]]: Option }>> {
  const spelt = (value: unknown): unknown =>
    options.find(
      (option) => typeof value === "string" && option.toLowerCase() === value.trim().toLowerCase(),
    ) ?? value;
  return z.preprocess(spelt, z.enum(options));
}

const NEEDS_UNIT = "Expected a duration with its unit, such as 90s, 45m or 1h30m";

/** In seconds. The shape is checked first, because parse-duration reads "90" as milliseconds. */
export const duration = z
  .string(NEEDS_UNIT)
  .regex(
    /^\s*(\d+(\.\d+)?\s*(ms|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?)\s*)+$/,
    NEEDS_UNIT,
  )
  .transform((value) => (parseDuration(value) ?? 0) / 1000)
  .refine((seconds) => seconds > 0, "It must be longer than 0 seconds")
  .meta({ title: "duration" });

const NOT_TOKENS = "Expected a number of tokens, such as 150000 or 150k";

export const tokenCount = z.union(
  [
    z.int().min(1),
    z
      .string()
      .regex(/^[1-9]\d*(\.\d+)?[kKM]?$/, NOT_TOKENS)
      .transform((value) =>
        Math.round(Number.parseFloat(value) * (value.endsWith("M") ? 1e6 : /k$/i.test(value) ? 1e3 : 1)),
      ),
  ],
  NOT_TOKENS,
);

/** A program and its arguments. No shell is involved, so one text is split at spaces outside quotes. */
export const argumentList = z.union(
  [
    z.array(text).min(1, "It names no program"),
    text.transform((line) =>
      (line.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) => word.replace(/(["'])(.*?)\1/g, "$2")),
    ),
  ],
  "Expected a program and its arguments, such as [node, agent.mjs]",
);
