import { readFileSync } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { PACKAGE, Project } from "../support/project.ts";

const PASSWORD = "amber ladder under rain";

test("a password from a .env reaches no output and no record, even once it has been replaced", async () => {
  const project = new Project({
    tasks: ["One", "Two"],
    files: { ".gitignore": ".env*\n" },
    config: {
      test: "cat api/.env; ! grep -rn BROKEN src",
      copy: ["api/.env"],
      notify: 'cat >> "$HOME/news"',
      steps: { build: { repairs: 0 }, ok: { do: "approve" }, land: {} },
    },
    agent: ({ task, read, write }) => {
      const password = /"(.*)"/.exec(read("api/.env"))[1];
      console.log(`Connecting to development with ${password}`);
      write(`src/${task}.txt`, task === "one" ? "BROKEN" : "work");
      return { state: `It took ${password}.`, decisions: [{ what: `Use ${password}`, why: "It works" }] };
    },
  });
  project.write({ "api/.env": `SMTP_PASSWORD="${PASSWORD}"\nSESSION_SECRET=development\n` });

  const said = [await project.exits(1, "run")];
  said.push(await project.exits(0, "reject", "two", "--why", `Do not use ${PASSWORD}`));
  said.push(
    await project.lineage(
      "handoff",
      "--state",
      `Got ${PASSWORD}`,
      "--why",
      "Late",
      "--next",
      "Go",
      "--commit",
    ),
  );
  said.push(await project.lineage("status"));
  project.write({ "api/.env": 'SMTP_PASSWORD="another one by now"\n' });
  for (const args of [["logs", "one", "--raw", "--prompts"], ["pickup"], ["ui", "--export", "../all.html"]])
    said.push(await project.lineage(...args));

  const records = globSync(".git/lineage/**", { cwd: project.root, absolute: true, dot: true });
  const places = {
    terminal: said.map(({ stdout, stderr }) => stdout + stderr).join(""),
    git: project.git("log", "-p", "--all"),
    records: records.map((path) => readFileSync(path, "utf8")).join(""),
    notify: project.read("../home/news"),
    export: project.read("../all.html"),
  };
  expect(Object.keys(places).filter((name) => places[name].includes("ladder"))).toEqual([]);
  for (const name of ["terminal", "records", "export"])
    expect(places[name], name).toContain("Connecting to development with [masked]");
  expect(places.git).toContain("Hand off");
  expect(places.git).toContain("Got [masked]");

  const { masked } = await project.json("ui", "--export", "../less.html", "--no-output");
  expect([masked, said.at(-1).stderr]).toEqual([["SMTP_PASSWORD"], expect.stringContaining("SMTP_PASSWORD")]);
  expect(project.read("../less.html")).toContain("It took [masked]");
  expect(project.read("../less.html")).not.toContain("Connecting to");
});

test("a task whose id holds a passphrase waits, is approved and lands under that id", async () => {
  const id = "rotate-correct-horse-battery";
  const project = new Project({
    config: { steps: { build: {}, ok: { do: "approve" }, land: {} } },
  });
  // A committed backlog would make the passphrase public, and so readable.
  project.git("rm", "-q", "TODO.md");
  project.commit({ ".gitignore": ".env\nTODO.md\n" });
  project.write({
    ".env": "DB_PASSWORD=correct-horse-battery\n",
    "TODO.md": "- [ ] Rotate correct-horse-battery\n",
  });

  await project.lineage("run");
  await project.exits(0, "approve", id);
  await project.exits(0, "run");
  expect([project.landed(), project.turns("build").length]).toEqual([[id], 1]);
});

test("logs masks a secret that the configuration came to know after the output was stored", async () => {
  const project = new Project({
    files: { ".gitignore": "keys.txt\n" },
    config: { copy: ["keys.txt"] },
    agent: ({ step, write }) => {
      console.log("Connecting with Marigold-Harbour");
      if (step === "build") write("src/one.txt", "work");
    },
  });
  await project.exits(0, "run");
  project.write({ "keys.txt": "DB_PASSWORD=Marigold-Harbour\n" });
  expect((await project.exits(0, "logs")).stdout).toContain("Connecting with [masked]");

  project.write({ "lineage.yaml": "test: [", ".env": "DB_PASSWORD=Marigold-Harbour\n" });
  expect((await project.exits(0, "logs")).stdout).toContain("Connecting with [masked]");
});

test("only the terminal's own module, the hook's answer and the status line write to stdout or stderr", () => {
  const writes = (path) =>
    /std(out|err)\.write\(|^\s*(if .*)?console\./m.test(readFileSync(join(PACKAGE, path), "utf8"));
  expect(globSync("src/**/*.ts", { cwd: PACKAGE }).filter(writes).toSorted()).toEqual([
    "src/frontends/cli/commands/hook.ts",
    // It prints only figures and its own words.
    "src/frontends/cli/commands/statusline.ts",
    "src/frontends/cli/terminal.ts",
  ]);
});
