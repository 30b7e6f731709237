// The page in a real browser, against real runs.
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect } from "vitest";
import { Project } from "../support/project.ts";
import { inBrowser, serve, shows } from "./support.ts";

const { test, open } = inBrowser();

const HOSTILE = `</script><!-- <img src=x onerror=alert(1)> "$&" {{ x }}`;
const SECRET = "hunter2-8f3a9c1d77";

const backlog = (...tasks) => ({
  config: { backlog: "tasks.json" },
  files: {
    "tasks.json": JSON.stringify(tasks.map(([id, description]) => ({ id, description, passes: false }))),
  },
});
const link = (page, name) => page.getByRole("link", { name, exact: true });
const overflowOf = (page) => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);

test("the morning after: what needs a person comes first, is answered by keyboard, and a run is followed live", async () => {
  const { config, files } = backlog(["a", HOSTILE], ["b", "Parks"], ["c", "Is sent back"]);
  const project = new Project({
    files,
    config: {
      ...config,
      checks: { deployed: "exit 1" },
      steps: { build: null, ok: { do: "approve", on_fail: "build" }, land: null },
    },
    agent: async ({ task, n, write, until }) => {
      if (task === "b" && n === 1) {
        const waiting_on = [{ what: "The worker is deployed", check: "deployed" }];
        return { outcome: "blocked", why_stopped: "No <b>key</b> for staging.", waiting_on };
      }
      if (task === "b") {
        console.log("first words");
        await until("more");
        console.log("later words");
        await until("finish");
      }
      write(`src/${task}.txt`, `${n}\n`);
      return { usage: { input: 100, cache_write: 100, cache_read: 800, output: 50, usd: 0.25 } };
    },
  });
  const server = await serve(project);
  const page = await open(server.link);
  const [main, needs] = [page.getByRole("main"), page.getByRole("region", { name: "Needs you" })];
  await shows(main, "Nothing needs you", "lineage run starts a run", "0 of 3 tasks done");

  await project.exits(1, "run");
  await shows(needs, HOSTILE, "No <b>key</b> for staging.", "The worker is deployed", "Is sent back");
  await shows(main, /^3 tasks need you.*Progress and spend.*\$0\.50 spent.*80% of input from the cache/s);
  expect(await page.locator("main img, main b").count()).toBe(0);
  await shows(page.getByRole("banner"), "No run is going");

  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await press("j", "j", "j", "Tab", "Enter");
  expect(await page.getByRole("button", { name: "Send back" }).isDisabled()).toBe(true);
  await page.keyboard.type("just <i>wrong</i>");
  await press("Control+Enter");
  await shows(page.getByRole("status"), "Rejected. To go on: lineage run");
  await shows(main, "2 tasks need you");
  await press("j", "j", "Tab", "Tab", "Enter");
  await shows(main, "1 task needs you");
  await page.getByRole("button", { name: "Retry" }).click();
  await shows(main, /^3 tasks wait for a run.*open wait.*Waiting for a run.*approved.*retried.*rejected/s);
  expect(project.landed()).toEqual([]);

  const run = project.start(["run"]);
  await shows(page.getByRole("banner"), "A run is going");
  await page.locator(".now").getByRole("link", { name: "Parks" }).click();
  await shows(page.getByRole("article"), "first words");
  await page.route("**/api/pulse", (route) => route.abort());
  await shows(main, /^This page is out of date/);
  await shows(page.locator(".visit-row").last(), /running/);
  await page.unroute("**/api/pulse");
  project.mark("more");
  await shows(page.getByRole("article"), "later words");
  project.mark("finish");
  expect((await run.done).code).toBe(3);
  expect(project.landed()).toEqual(["a"]);
  expect(project.turns().at(-1).prompt).toContain("just <i>wrong</i>");

  await link(page, "Tasks").click();
  await shows(main, /^2 tasks need you.*1 of 3 tasks done/s);
  await link(page, "Work log").click();
  await shows(main, "Open keeps and waits");
  await link(page, "Audit").click();
  await shows(main, /^Audit/);
  await press("/");
  await page.locator("[type=search]:focus").waitFor();
  await page.keyboard.type("ONERROR");
  await expect
    .poll(() => page.locator(".task-row .title > :first-child").allTextContents())
    .toEqual([HOSTILE]);
  await press("Enter", "Enter");
  await shows(main, "approved");
  await page.goBack();
  await shows(page.locator(".task-row:focus"), HOSTILE);

  server.child.kill("SIGINT");
  expect((await server.done).code).toBe(0);
  await shows(main, "This page is out of date", "2 tasks need you");
});

test("rows that come and go cost no draft and answer no other task, and a run that dies is noticed", async () => {
  const project = new Project({
    tasks: ["A", "B", "C", "D", "E", "F"],
    config: { steps: { build: null, ok: { do: "approve" }, land: null } },
    agent: async ({ task, until }) => {
      if (task === "e" || task === "f") await until(task);
    },
  });
  const run = project.start(["run"]);
  const page = await open((await serve(project)).link);
  const [main, needs] = [page.getByRole("main"), page.getByRole("region", { name: "Needs you" })];
  await shows(main, "4 tasks need you");
  await needs.getByRole("button", { name: "Reject" }).last().click();
  await page.keyboard.type("half a reason");
  project.mark("e");
  await shows(main, "5 tasks need you", "Show 1 more", /build\s+F/);
  expect(await page.locator("textarea:focus").inputValue()).toBe("half a reason");

  run.child.kill("SIGTERM");
  await shows(needs, /stopped\s+F\s+The run ended part-way/);
  await needs.getByRole("button", { name: "Approve" }).first().click();
  await shows(main, "5 tasks need you");
  await needs.getByRole("button", { name: "Approve" }).first().dispatchEvent("click", { detail: 2 });
  await needs.getByRole("button", { name: "Approve" }).nth(1).click();
  await shows(main, /4 tasks need you.*approval\s+B\s.*approval\s+D\s.*approved\s+A\s.*approved\s+C\s/s);

  await needs.getByRole("button", { name: "Reject" }).first().focus();
  await page.keyboard.press("j");
  await shows(page.locator("a:focus"), /^D$/);
  await page.getByRole("button", { name: /light and dark/ }).click();
  await page.reload();
  await page.locator("html[data-theme=dark]").waitFor();
});

test("a task's lineage and every part of a visit, served and then exported, on a checkout and on a phone", async () => {
  const { config, files } = backlog(["../1?a#b", HOSTILE]);
  const project = new Project({
    files: { ...files, ".gitignore": ".env\n" },
    config: {
      ...config,
      checks: { deployed: "touch ran" },
      steps: {
        plan: null,
        build: { memory: "fork", from: "plan" },
        review: { on_fail: { to: "build", memory: "resume" } },
        land: null,
      },
    },
    agent: ({ step, n, write, read, root }) => {
      const figures = {
        context_tokens: 20_000 * n,
        usage: { input: 0, cache_write: 250, cache_read: 750, output: 9 },
      };
      const findings = [{ severity: "major", file: "src/page.html", line: 1, text: "<u>Not escaped</u>" }];
      if (step !== "build") return { ...figures, findings: step === "review" && n === 1 ? findings : [] };
      write("src/page.html", `<script>alert(${n})</script>${n === 1 ? "BROKEN" : ""}\n`);
      if (n === 1) {
        console.log(`the password is ${read(`${root}/.env`).split("=")[1]}`);
        console.log(Array.from({ length: 20_000 }, (_, line) => `line ${line} of the output`).join("\n"));
      }
      if (n === 3) return { ...figures, outcome: "partial", why_stopped: "Out of room." };
      const verified = [{ fact: "The page alerts", evidence: "I looked", files: ["src/page.html"] }];
      return {
        ...figures,
        verified,
        keep: [{ what: "The app", why: "It is live", paths: ["src/app.txt"], check: "deployed" }],
      };
    },
  });
  project.write({ ".env": `DB_PASSWORD=${SECRET}\n` });
  await project.exits(0, "run");
  expect(project.git("branch", "--list", "lineage/*")).toBe("");
  project.commit({ "src/page.html": "mine\n" }, "A <em>later</em> commit");

  async function tour(page) {
    const [main, visit] = [page.getByRole("main"), page.getByRole("article")];
    await page.locator(".task-row").click();
    await shows(page.getByRole("heading", { level: 1 }), HOSTILE);
    expect(await page.getByRole("img", { name: /^The line/ }).getAttribute("aria-label")).toBe(
      "The line: plan, build, review, land. Taken: plan to build 1×, build to review 2×, review to land 1×, review to build 1×, build to build 1×.",
    );
    const stays = await page.locator(".stay").evaluateAll((all) =>
      all.map((stay) => ({
        mode: stay.classList[1],
        shape: stay.querySelector(".shape").getAttribute("d"),
        colour: getComputedStyle(stay.querySelector(".shape")).fill,
        lane: stay.querySelector("g").getAttribute("transform"),
      })),
    );
    expect(stays.map(({ mode }) => mode).join(" ")).toBe("fresh fork cold resume brief cold none");
    const kinds = (field) => new Set(stays.map((stay) => stay[field])).size;
    expect([kinds("shape"), kinds("colour"), kinds("lane")]).toEqual([6, 6, 6]);
    expect(stays[3].lane).toBe(stays[1].lane);
    expect(await page.locator(".descent").count()).toBe(3);
    expect(await page.locator(".context").textContent()).toMatch(/context 80k\n75% from the cache/);
    await shows(visit, "5. build", "the last visit stopped short");

    await page.getByRole("link", { name: /^Visit 2:/ }).click();
    await shows(visit, "2. build", "Turn 2 (repair) claims", "The page alerts");
    await link(visit, "Gate 1").click();
    await shows(visit, /try 1.*1 problem.*<script>alert\(1\)<\/script>BROKEN.*try 2.*clean/s);
    await link(visit, "Prompt").click();
    await expect.poll(() => visit.locator("pre").textContent()).toBe(project.turns("build")[0].prompt);
    await link(visit, "Output").click();
    await shows(visit, "the password is [masked]", "1 of 11");
    expect(await visit.innerText()).not.toContain("line 19999");
    await visit.getByRole("button", { name: "Last" }).click();
    await shows(visit, "line 19999 of the output");
    await link(visit, "Diff").click();
    await shows(visit, "What this visit changed", "+<script>alert(2)</script>");
    await page.locator(".visit-row").nth(3).click();
    await shows(visit, "-<script>alert(2)</script>\n+<script>alert(3)</script>");
    await page.locator(".visit-row").nth(2).click();
    await link(visit, "Findings 1").click();
    await shows(visit, "src/page.html:1", "<u>Not escaped</u>");
    expect(await overflowOf(page)).toBe(0);

    await link(page, "Work log").click();
    await shows(main, /stale\s+The page alerts/, "A <em>later</em> commit", /keep\s+The app/, HOSTILE);
    expect(await page.locator("main :is(img, u, em, script)").count()).toBe(0);
    expect(await overflowOf(page)).toBe(0);
    return page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  }

  const served = await open((await serve(project)).link);
  expect(await tour(served)).toBe("rgb(247, 246, 243)");

  const file = join(project.scratch, "run.html");
  await project.exits(0, "ui", "--export", file);
  expect(readFileSync(file, "utf8")).not.toContain(SECRET);
  expect(project.has("ran")).toBe(false);
  rmSync(join(project.root, ".git/lineage/output"), { recursive: true });
  const phone = { viewport: { width: 360, height: 740 }, colorScheme: "dark" };
  expect(await tour(await open(pathToFileURL(file).href, phone))).toBe("rgb(17, 19, 23)");
});

test("an export offers no word, and an empty project says what to do", async () => {
  const project = new Project({ agent: () => ({ outcome: "blocked", why_stopped: "No key." }) });
  await project.exits(1, "run");
  const file = join(project.scratch, "run.html");
  await project.exits(0, "ui", "--export", file);
  const exported = await open(pathToFileURL(file).href);
  await shows(exported.getByRole("main"), "1 task needs you", "No key.");
  expect(await exported.getByRole("button", { name: /Retry|Approve|Reject|Answer|Dismiss/ }).count()).toBe(0);

  rmSync(join(project.root, ".git"), { recursive: true });
  for (const name of ["lineage.yaml", ".lineage"]) rmSync(join(project.root, name), { recursive: true });
  project.git("init", "-q");
  const page = await open((await serve(project)).link);
  await shows(page.getByRole("main"), "There are no tasks.", "lineage init");
  await link(page, "Work log").click();
  await shows(page.getByRole("main"), "There is no work log yet.", "lineage handoff");
  await link(page, "Audit").click();
  await shows(page.getByRole("main"), "No Claude Code or Codex session", "lineage audit --all");
  await link(page, "Experiments").click();
  await shows(page.getByRole("main"), "No experiment has been run", "lineage experiment --vary");
});

test("the audit and an experiment are charted, and an export has the audit only when asked", async () => {
  const project = new Project({
    tasks: ["One", "Two", "Three", "Four", "Five", "Six <img src=x onerror=alert(1)>"],
    config: { steps: { build: null, land: null } },
    agent: ({ task, model, write }) => {
      write(`src/${task}.txt`, task);
      return { usage: { input: 10, output: 10, usd: model === "big" ? 8 : task === "one" ? 2 : 2.5 } };
    },
  });
  const request = (hour, cache_creation_input_tokens) => ({
    type: "assistant",
    sessionId: "by-hand",
    cwd: project.root,
    timestamp: `2026-01-01T1${hour}:00:00Z`,
    requestId: `req_${hour}`,
    message: {
      id: `msg_${hour}`,
      model: "claude-sonnet-4-5",
      content: [],
      usage: {
        input_tokens: 0,
        output_tokens: 1000,
        cache_read_input_tokens: 0,
        cache_creation_input_tokens,
      },
    },
  });
  project.write({
    [`../home/.claude/projects/${project.root.replace(/[^a-z0-9]/gi, "-")}/by-hand.jsonl`]: [
      { type: "user", cwd: project.root, message: { content: "Why is the cart slow?" } },
      request(0, 100_000),
      request(3, 100_000),
    ]
      .map((record) => `${JSON.stringify(record)}\n`)
      .join(""),
  });
  const page = await open((await serve(project)).link);
  const main = page.getByRole("main");
  const { usage, rewrites } = await project.json("audit");
  await link(page, "Audit").click();
  await shows(
    main,
    `$${usage.usd.toFixed(2)} at API prices`,
    `$${rewrites.usd.toFixed(2)} went to rewriting`,
    "100k, idle 3h",
    /2026-01-01\n1 session.*Cost by day.*say nothing of quality.*Why is the cart slow\?.*2026/s,
  );
  expect((await project.exits(0, "audit")).stdout).toMatch(/by-hand .*\n +Why is the cart slow\?/);
  expect(await page.locator(".day, .range").count()).toBe(2);

  await link(page, "Experiments").click();
  const { comparisons } = await project.json(
    "experiment",
    "--vary",
    "build.model=big,small",
    "--margin",
    "0.5",
  );
  const { low, estimate, high } = comparisons[0].cost.anytime;
  await shows(
    main,
    "small against big",
    "Cheaper, non-inferior",
    /Six <img src=x onerror=alert\(1\)>\s+pass \$8\.00\s+pass \$2\.50.*Arm small is cheaper than big/s,
    `${estimate.toFixed(2)}× (${low.toFixed(2)} to ${high.toFixed(2)})`,
  );
  // On a scale of logarithms, from the line of no difference at 50%.
  const [from, to] = await page
    .locator(".whisker")
    .first()
    .evaluate((line) => ["x1", "x2"].map((end) => Number.parseFloat(line.getAttribute(end)) - 50));
  expect(from).toBeLessThan(0);
  expect(to / from).toBeCloseTo(Math.log(high) / Math.log(low));

  const file = join(project.scratch, "run.html");
  await project.exits(0, "ui", "--export", file);
  expect(readFileSync(file, "utf8")).toContain("build.model=big,small");
  expect(readFileSync(file, "utf8")).not.toContain("by-hand");
  await project.exits(0, "ui", "--export", file, "--audit");
  expect(readFileSync(file, "utf8")).toContain("by-hand");
  expect(readFileSync(file, "utf8")).not.toContain(project.home);
  expect(readFileSync(file, "utf8")).not.toContain("cart slow");
});

test("a run that stopped on a red base says so, until a run gets past it", async () => {
  const project = new Project({ tasks: ["One"], files: { "src/app.txt": "BROKEN" } });
  const main = (await open((await serve(project)).link)).getByRole("main");
  await shows(main, "Nothing needs you");

  await project.exits(1, "run");
  await shows(main, /^The last run stopped on a red base.*failed.*app\.txt:1:BROKEN.*--repair/s);

  project.write({ "src/app.txt": "fixed" });
  project.git("commit", "-qam", "Fix the base");
  await project.exits(0, "run");
  await shows(main, /^1 thing needs a look.*unproved\s+One\s+No test fails without the change/s);
  await main.getByRole("button", { name: "Dismiss" }).click();
  await shows(main, /^Every task is done/);
  expect((await project.json("status")).needs_you).toEqual([]);
});
