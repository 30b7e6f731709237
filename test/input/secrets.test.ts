import { symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { secretsInVariable } from "../../src/system/secrets/variables.ts";
import { Sandbox } from "../support/project.ts";

const filler = (length) => "Zq7x/Lm3Vb9K".repeat(6).slice(0, length);
const JWT = `eyJ${"a1".repeat(8)}.${"b2".repeat(8)}.${"c3".repeat(8)}`;

/** Secrets are known for the life of a process, so each test gets modules of its own. */
async function knowing(variables = {}) {
  vi.resetModules();
  const known = await import("../../src/system/secrets/known.ts");
  known.learnVariables(variables);
  await (await import("../../src/system/secrets/forms.ts")).loadVendorRules();
  return {
    ...known,
    ...(await import("../../src/system/secrets/mask.ts")),
    ...(await import("../../src/system/process/output.ts")),
    ...(await import("../../src/repo/own-secrets.ts")),
    ...(await import("../../src/repo/git/git.ts")),
  };
}

describe("a variable", () => {
  test.each([
    ["ADMIN_PASSWORD", "MarigoldHarbour!"],
    ["SMTP_PASSWORD", "amber ladder under rain"],
    ["DB_PASS", "walnut"],
    ["PGPASSWORD", "walnut"],
    ["MYSQL_PWD", "walnut"],
    ["JWT_SECRET", "/p3notReal9xWq0aa72k="],
    ["API_TOKEN_PROD", "letters"],
    ["DB_PASSWORD_2", "letters"],
    ["SECRET_KEY_BASE", "abcdefabcdef"],
    ["spring.datasource.password", "walnut"],
    ["TOKEN_GITHUB", "n0tReal4711abc"],
    ["STRIPE_KEY", "n0tReal4711abc"],
    ["APP_KEY", "base64:bm90IHJlYWwgYXQgYWxs1="],
    ["ADMIN_PASSWORD", "20260101"],
    ["DB_PASSWORD_ADMIN", "Marigold Harbour"],
    ["smtpPass", "walnut"],
    ["DBPASS", "walnut"],
    ["DB_PW", "walnut"],
    ["WEBSITE_KEY", "n0tReal4711abc"],
    ["REDIS_AUTH_STRING", "n0tReal4711abc"],
    ["API_KEY_ENCRYPTION", "n0tReal4711abc"],
    ["AUTH_HEADER", "n0tReal4711abc"],
    ["VAULT_SECRET_ID", "n0tReal4711abc"],
    ["SITE_PASSWORD_ADMIN", "Marigold Harbour"],
  ])("%s=%s is a secret", (name, value) => {
    expect(secretsInVariable(name, value)).toEqual([value]);
  });

  test.each([
    ["NODE_ENV", "development"],
    ["SESSION_SECRET", "development"],
    ["POSTGRES_PASSWORD", "postgres"],
    ["API_KEY", "your-key-here"],
    ["API_KEY", "${OTHER_KEY}"],
    ["DB_PASSWORD", ""],
    ["REQUIRE_PASSWORD", "false"],
    ["MAX_TOKENS", "100000"],
    ["TOKEN_STRATEGY", "database"],
    ["TOKEN_URL", "https://example.com/oauth2/token"],
    ["PASSWORD_MIN_LENGTH", "12"],
    ["SORT_KEY", "created_at"],
    ["NEXT_PUBLIC_MAPS_KEY", "n0tReal4711abc"],
    ["GOOGLE_APPLICATION_CREDENTIALS", "/etc/keys/service.json"],
    ["SSH_PRIVATE_KEY", "~/.ssh/id_ed25519"],
    ["PWD", "/home/someone/project2"],
    ["OLDPWD", "/home/someone/project2"],
    ["GIT_ASKPASS", "askpass-helper"],
    ["CACHE_BYPASS", "always"],
    ["PASSWORD_HASHER", "argon2"],
    ["PASSWORD_RESET_ROUTE", "/reset-password"],
    ["FORGOT_PASSWORD_ROUTE", "/forgot-password"],
    ["DB_PASSWORD_ENCRYPTION", "scram-sha-256"],
    ["DATABASE", "Server=db;Password=;Database=bookshop"],
    ["DATABASE", "host=db password= dbname=bookshop"],
    ["DATABASE", "host=db password={password} dbname=bookshop"],
    ["COMMAND", "env PWD=/home/someone/project HOME=/tmp"],
    ["AUTH_PASSWORD_MAX_AGE", "90days"],
    ["AUTH_HEADER", "X-Auth-Token"],
    ["PASSWORD_RESET_PATH", "reset/Password2"],
    ["AUTH_DOMAIN", "shop-4711.example.com"],
    ["SIGNING_KEY_ID", "n0tReal4711abc"],
    ["DATABASE_URL", "postgres://postgres:postgres@localhost/app"],
  ])("%s=%s is none", (name, value) => {
    expect(secretsInVariable(name, value)).toEqual([]);
  });

  test("of any name gives away the password in its URL, as written and as typed", () => {
    expect(secretsInVariable("DATABASE_URL", "mysql://app:wal%40nut@db/app")).toEqual([
      "wal%40nut",
      "wal@nut",
    ]);
  });

  test.each([
    ["DATABASE", "Server=db;User Id=app;Password=walnut;", "walnut"],
    ["DATABASE", "jdbc:postgresql://db/app?user=app&password=walnut", "walnut"],
    ["DATABASE", "Server=db; Password='wal;nut'; Database=app", "wal;nut"],
    ["DATABASE", "Server=db;Password=amber ladder;", "amber ladder"],
    ["DATABASE", "host=db password=Plum-Tree-Lane dbname=app", "Plum-Tree-Lane"],
    ["API_KEYS", "n0tReal4711abc,n0tReal4712def", "n0tReal4712def"],
  ])("%s=%s gives away %s", (name, value, secret) => {
    expect(secretsInVariable(name, value)).toContain(secret);
  });
});

test.each([
  ["AWS_SECRET_ACCESS_KEY=", filler(40), ""],
  ["DB_PASS=", "Xk29fj3kd9sL", ""],
  ["PASSWORD=", "correcthorsebattery", ""],
  ["Authorization: Basic ", "dXNlcjpwYXNzd29yZA==", ""],
  ["redis://:", "hunter", "@cache"],
  ["", `AIza${"a1".repeat(17)}`, ""],
  ["", `glpat-${"aB1-".repeat(5)}x`, ""],
  ...["", "\\n", "\\n-", "auth-token-"].map((before) => [before, JWT, ""]),
  ["\\n", `AIza${"a1".repeat(17)}`, ""],
  ["", `sk-ant-oat01-${"a1".repeat(20)}`, ""],
  // Only secretlint's rules know these two.
  ["", `shpat_${"a1".repeat(16)}`, ""],
  ["", `lin_api_${"a1".repeat(20)}`, ""],
])("no part of the secret in %s%s is left", async (before, secret, after) => {
  const { mask } = await knowing();
  const text = mask(`It had ${before}${secret}${after} set`);
  for (const part of [secret.slice(0, 6), secret.slice(-6)]) expect(text).not.toContain(part);
  expect(text).toMatch(/^It had .*\[masked\].* set$/);
  expect(mask(text)).toBe(text);
});

test.each([
  "Basic authentication needs a token: something like process.env.API_TOKEN, at https://example.com:8080/a@b",
  "lineage retry sk-2-fix-the-layout-of-the-login-page",
  "src/database.ts",
  "src/walnut.ts, walnuts and the task crack-walnut",
])("%j is left alone", async (text) => {
  const { mask } = await knowing({ API_TOKEN: "short", DB_PASSWORD: "x9-database", OTHER_PASS: "walnut" });
  expect(mask(text)).toBe(text);
});

test("a known secret is masked when it is cut short, escaped, wrapped or split by a colour code", async () => {
  const secret = 'Xk29"fj3kd9s Lq81mzP4';
  const { mask } = await knowing({ DB_PASSWORD: secret });
  const forms = [
    `${secret.slice(0, 12)}…`,
    secret.slice(7),
    JSON.stringify(secret).slice(1, -1),
    encodeURIComponent(secret),
    secret.replace(" ", "\n    "),
    secret.replace("fj", "f\x1b[0mj"),
  ];
  expect(forms.map((form) => mask(`a ${form} b`))).toEqual(forms.map(() => "a [masked] b"));
});

test("a password that is an ordinary word is masked in prose and output, and neither steers nor stops a run", async () => {
  const { mask, secretKindIn } = await knowing({ DB_PASSWORD: "passed", OTHER_PASSWORD: "Marigold Harbour" });
  expect(mask({ result: "passed", output: "passed", text: "It tried passed." })).toEqual({
    result: "passed",
    output: "[masked]",
    text: "It tried [masked].",
  });
  expect(secretKindIn("a.js", "// It passed")).toBeUndefined();
  expect(secretKindIn("a.js", 'login("Marigold Harbour")')).toBe("one of your own keys");
});

test.each(["walnut", "shop2024", "shop20245", "correct-horse-battery", "correcthorsebattery"])(
  "the lower-case password %s is masked after a colour code or a flag, and left in an id or a path",
  async (secret) => {
    const { mask, maskText } = await knowing({ DB_PASSWORD: secret });
    expect(maskText(`\x1b[31m${secret}\x1b[0m`)).toBe("\x1b[31m[masked]\x1b[0m");
    expect(mask({ state: `mysql -uroot -p${secret}`, evidence: secret })).toEqual({
      state: "mysql -uroot -p[masked]",
      evidence: "[masked]",
    });
    const named = {
      id: secret,
      dependsOn: [secret],
      files: [`db/${secret}.sql`],
      text: `Task rename-${secret}`,
    };
    expect(mask(named)).toEqual(named);
  },
);

test("a secret is masked in the fields of a report that ought to hold an id or a path", async () => {
  const { mask } = await knowing({ A_PASSWORD: "amber-Ladder-77", B_PASSWORD: "hunter22" });
  const report = (long, short) => ({
    verified: [{ files: [long, `.env (B_PASSWORD is ${short})`] }],
    keep: [{ paths: [`mysql -p${short}`] }],
    resolves: [{ id: `check that ${long} works` }],
  });
  expect(mask(report("amber-Ladder-77", "hunter22"))).toEqual(report("[masked]", "[masked]"));
  expect(mask({ files: [JWT] })).toEqual({ files: ["[masked]"] });
});

test("a value that may be a mere setting is masked, and stops a commit only if it looks generated", async () => {
  const { mask, maskSure, secretKindIn } = await knowing({
    FORGOT_PASSWORD_PAGE: "/forgot-password",
    DB_PASSWORD_ADMIN: "n0tReal47",
  });
  expect([mask("/forgot-password"), maskSure("/forgot-password")]).toEqual(["[masked]", "[masked]"]);
  expect(secretKindIn("a.js", 'get("/forgot-password")')).toBeUndefined();
  expect(secretKindIn("a.js", 'login("n0tReal47")')).toBe("one of your own keys");
});

test("every line of a private key is masked in raw output, when the lines come one at a time", async () => {
  const { LogFile } = await knowing();
  const folder = new Sandbox();
  const log = new LogFile(join(folder.root, "key.log"));
  const edge = (word) => `-----${word} RSA PRIVATE KEY-----`;
  for (const line of [edge("BEGIN"), ...Array.from({ length: 50 }, () => filler(64)), edge("END")])
    log.add(Buffer.from(`${line}\n`));
  log.close();
  expect(folder.read("key.log")).toContain("[masked]");
  expect(folder.read("key.log")).not.toContain(filler(12));
});

test("a task keeps its words in the journal, and loses only a sure secret on a remote", async () => {
  const { maskForJournal, maskForRemote } = await knowing({ API_TOKEN: "n0tReal4711abc" });
  const text = "Use n0tReal4711abc and TEST_TOKEN=abcdefgh";
  const event = (description) => ({ definition: { title: "One", description }, why: text });
  const why = "Use [masked] and TEST_TOKEN=[masked]";
  expect(maskForJournal(event(text))).toEqual({ ...event(text), why });
  expect(maskForRemote(event(text))).toEqual({ ...event("Use [masked] and TEST_TOKEN=abcdefgh"), why });
});

test("raw output is stored masked and otherwise whole, however it is cut into chunks", async () => {
  const { LogFile } = await knowing({ DB_PASSWORD: "pässword über alles" });
  const folder = new Sandbox();
  const pieces = fc.constantFrom(" pässword über alles ", "\n", "x".repeat(1990), "\x1b[0m", "é");
  let runs = 0;
  fc.assert(
    fc.property(fc.array(pieces), fc.integer({ min: 1, max: 3000 }), (parts, size) => {
      const [name, text] = [`${runs++}.log`, parts.join("")];
      const [log, bytes] = [new LogFile(join(folder.root, name)), Buffer.from(text)];
      for (let at = 0; at < bytes.length; at += size) log.add(bytes.subarray(at, at + size));
      log.close();
      const stored = folder.read(name).replace(/(\[masked\])+/g, "[masked]");
      expect(stored).toBe(text.replaceAll("pässword über alles", "[masked]"));
    }),
    { seed: 4, numRuns: 60 },
  );
});

describe("a project's files", () => {
  async function learnFrom(files, { committed = {}, copy = [], prepare = () => {} } = {}) {
    const project = new Sandbox();
    project.git("init", "-q");
    project.commit({ ".gitignore": "*\n!.gitignore\n!*.yml\n", ...committed });
    project.write(files);
    prepare(project);
    const modules = await knowing();
    await modules.learnSecrets(project.root, copy, new modules.Git(project.root));
    return modules;
  }

  test.each([
    ["a comment and CRLF", Buffer.from("# keys\r\nexport API_TOKEN='p4ss;w$rd (x)' # mine\r\n")],
    ["a byte-order mark", Buffer.from("\ufeffAPI_TOKEN=p4ss;w$rd (x)\n")],
    ["UTF-16", Buffer.from("\ufeffAPI_TOKEN=p4ss;w$rd (x)\n", "utf16le")],
  ])("a secret is learned from a .env with %s", async (_, content) => {
    const { mask } = await learnFrom({ ".env": content });
    expect(mask("It is p4ss;w$rd (x).")).toBe("It is [masked].");
  });

  test.each([
    ["DB_PASSWORD=build#nut-Tree", "build#nut-Tree"],
    ['DB_PASSWORD="wal\\$nut-Tree"', "wal$nut-Tree"],
    ["DB_PASSWORD=build#", "build#"],
    ["DB_PASSWORD=sunflower# the old one", "sunflower"],
  ])("%s is learned as a shell or Node reads it", async (line, secret) => {
    const { mask } = await learnFrom({ ".env": line, "pyvenv.cfg": "" });
    expect(mask(`The build has ${secret}.`)).toBe("The build has [masked].");
  });

  test("every .env* is read, at any depth and through a link, but no example and no dependency's", async () => {
    const { maskedNames } = await learnFrom(
      {
        ".env.production.local": "A_TOKEN=first-value",
        "deploy/ignored/deep/.envrc": "export B_TOKEN=second-value",
        "../home/shared.txt": "C_TOKEN=third-value",
        "config/keys.json": '{ "D_TOKEN": "f0urthValue" }',
        ".env.example": "NOT_TOKEN=an-example",
        "node_modules/package/.env": "NOT_TOKEN=a-dependency",
        "env/pyvenv.cfg": "",
        "env/lib/.env": "NOT_TOKEN=in-a-venv",
      },
      {
        copy: ["config/*.json"],
        prepare: ({ root, home }) => symlinkSync(join(home, "shared.txt"), join(root, "deploy/.env")),
      },
    );
    expect(maskedNames().filter((name) => /^(.|NOT)_TOKEN$/.test(name))).toEqual(
      [..."ABCD"].map((letter) => `${letter}_TOKEN`),
    );
  });

  test("a value that the repository already holds stays readable, unless it looks generated", async () => {
    const { mask, secretKindIn } = await learnFrom(
      { ".env": "DB_PASSWORD=bookshop\nAPI_TOKEN=n0tReal4711abc\n" },
      { committed: { "compose.yml": "name: bookshop\ntoken: n0tReal4711abc\n" } },
    );
    expect(mask("bookshop and n0tReal4711abc")).toBe("bookshop and [masked]");
    expect(secretKindIn("a.js", "n0tReal4711abc")).toBeUndefined();
  });

  test("the repository holds a word only when it is whole, and another value as part of a name too", async () => {
    const { mask, secretKindIn } = await learnFrom(
      { ".env": "A_PASSWORD=shop2024\nB_PASSWORD=walnut\n" },
      { committed: { "compose.yml": "name: shop2024_dev\nsells: walnuts\n" } },
    );
    expect(secretKindIn("a.js", "shop2024_test")).toBeUndefined();
    expect(mask("It is walnut.")).toBe("It is [masked].");
  });
});
