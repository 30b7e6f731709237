import { expect, test } from "vitest";
import { Secrets } from "../../src/repo/secrets.ts";

const filler = (length) => "Zq7x/Lm3Vb9K".repeat(6).slice(0, length);

test.each([
  ["AWS_SECRET_ACCESS_KEY=", filler(40), ""],
  ["DB_PASS=", "Xk29fj3kd9sL", ""],
  ["PASSWORD=", "correcthorsebattery", ""],
  ["Authorization: Basic ", "dXNlcjpwYXNzd29yZA==", ""],
  ["redis://:", "hunter", "@cache"],
  ["", `AIza${"a1".repeat(17)}`, ""],
  ["", `eyJ${"a1".repeat(8)}.${"b2".repeat(8)}.${"c3".repeat(8)}`, ""],
  ["", `sk-ant-oat01-${"a1".repeat(20)}`, ""],
])("no part of the secret in %s%s is left", async (before, secret, after) => {
  const text = await new Secrets().mask(`It had ${before}${secret}${after} set`);
  for (const part of [secret.slice(0, 6), secret.slice(-6)]) expect(text).not.toContain(part);
  expect(text).toMatch(/^It had .*\[masked\].* set$/);
});

test("ordinary prose and code are left alone", async () => {
  const text =
    "Basic authentication needs a token: something like process.env.API_TOKEN, at https://example.com:8080/a@b";
  expect(await new Secrets({ API_TOKEN: "short" }).mask(text)).toBe(text);
});
