import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Secrets } from "../../src/system/secrets/secrets.ts";
import { scratchFolder } from "../support/scratch.ts";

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

test("a known secret is masked when it is cut short, escaped or split by a colour code", () => {
  const secret = 'Xk29"fj3kd9sLq81mzP4';
  const secrets = new Secrets({ DB_PASSWORD: secret });
  const forms = [
    `${secret.slice(0, 12)}…`,
    secret.slice(7),
    JSON.stringify(secret).slice(1, -1),
    secret.replace("fj", "f\x1b[0mj"),
  ];
  expect(forms.map((form) => secrets.maskNow(`a ${form} b`))).toEqual(forms.map(() => "a [masked] b"));
});

test.each([
  ["a comment and CRLF", Buffer.from("# keys\r\nexport API_TOKEN='p4ss;w$rd (x)' # mine\r\n")],
  ["UTF-16", Buffer.from("\ufeffAPI_TOKEN=p4ss;w$rd (x)\n", "utf16le")],
])("a secret is learned from a .env with %s", (_, content) => {
  const [secrets, path] = [new Secrets(), join(scratchFolder(), ".env")];
  writeFileSync(path, content);
  secrets.learn(path);
  expect(secrets.maskNow("It is p4ss;w$rd (x).")).toBe("It is [masked].");
});

test("the ordinary word that a secret ends in is not masked", () => {
  expect(new Secrets({ DB_PASSWORD: "x9-database" }).maskNow("src/database.ts")).toBe("src/database.ts");
});
