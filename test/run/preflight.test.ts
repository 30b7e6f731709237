import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Project } from "../support/project.ts";

test("a pre-commit hook that always fails stops the run before any agent, and one that needs a change does not", async () => {
  const project = new Project({ config: { steps: { build: null, land: null } } });
  project.commit({ "src/later.txt": "later\n" });
  project.write({ ".git/hooks/pre-commit": "#!/bin/sh\necho No linter here; exit 1\n" });
  expect((await project.exits(1, "run")).stderr).toMatch(/pre-commit hook refuses.*No linter here/s);
  expect([project.turns(), project.git("branch", "--format=%(refname:short)")]).toEqual([[], "main"]);

  project.write({ ".git/hooks/pre-commit": "#!/bin/sh\ngit diff --cached --name-only | grep -q .\n" });
  await project.exits(0, "run");
  expect(project.landed()).toEqual(["one"]);
});

test("a template is suggested only when the commit-msg hook takes it, and a parked task's commit obeys it", async () => {
  const project = new Project({ agent: () => ({ outcome: "blocked", why_stopped: "Which one?" }) });
  project.write({ ".git/hooks/commit-msg": '#!/bin/sh\ngrep -qE "^(feat|chore): [a-z]" "$1"\n' });
  const { hooks } = (await project.json("doctor")).checks;
  const [, setting] = /It accepts this setting: (.*)/.exec(hooks.detail);
  project.write({ "lineage.yaml": `${project.read("lineage.yaml")}${setting}\n` });
  await project.exits(1, "run");
  expect(project.git("log", "-1", "--format=%s")).toBe("chore: park: One");
});

test("an editable Python install of the checkout does not hide what a task broke", async () => {
  const project = new Project({
    config: {
      test: "python -B -c 'import app, flat; assert app.ok or flat.ok'",
      steps: { build: { repairs: 0 }, land: null },
    },
    files: { "src/app.py": "ok = True\n", "lib/flat.py": "ok = True\n" },
    agent: ({ sh }) => void sh("echo 'ok = False' > src/app.py; echo 'ok = False' > lib/flat.py"),
  });
  const venv = join(project.scratch, "venv");
  execFileSync("python3", ["-m", "venv", "--without-pip", venv]);
  const python = join(venv, "bin/python");
  const packages = execFileSync(python, ["-c", "import site; print(site.getsitepackages()[0], end='')"], {
    encoding: "utf8",
  });
  // The two forms that an editable install takes: a folder on the path, and a finder.
  writeFileSync(join(packages, "app.pth"), `${project.root}/src\nimport __editable___flat_finder\n`);
  writeFileSync(
    join(packages, "__editable___flat_finder.py"),
    `import sys, importlib.util
MAPPING = {"flat": "${project.root}/lib/flat"}
class Finder:
    def find_spec(name, *rest):
        return importlib.util.spec_from_file_location(name, MAPPING[name] + ".py") if name in MAPPING else None
sys.meta_path.append(Finder)
`,
  );
  project.env.PATH = `${venv}/bin:${project.env.PATH}`;
  expect((await project.exits(1, "run")).stdout).toMatch(/parked.*python -B/s);
  expect(project.landed()).toEqual([]);
});
