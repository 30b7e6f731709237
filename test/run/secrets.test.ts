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

test("only the terminal's own module and the hook's answer write to stdout or stderr", () => {
  const writes = (path) =>
    /std(out|err)\.write\(|^\s*(if .*)?console\./m.test(readFileSync(join(PACKAGE, path), "utf8"));
  expect(globSync("src/**/*.ts", { cwd: PACKAGE }).filter(writes).toSorted()).toEqual([
    "src/frontends/cli/commands/hook.ts",
    "src/frontends/cli/terminal.ts",
  ]);
});
