// A real file system of 12 MB, which bubblewrap lets any user mount.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { needBubblewrap } from "../support/bubblewrap.ts";
import { MAIN, Project, scratchFolder } from "../support/project.ts";

test.for([
  ["an agent", "build", "true"],
  [
    "the tests",
    "none",
    'if [ -e src/one.txt ] && mkdir "$HOME/once"; then head -c 99999999 /dev/zero > "$DISK/filler"; fi',
  ],
])(
  "a disk that fills under %s pauses the run, parks nothing and loses nothing",
  ([, fillingStep, tests], context) => {
    const bwrap = needBubblewrap(context);
    const project = new Project({
      tasks: ["One", "Two"],
      config: { test: tests },
      agent: ({ task, step, n, write, sh }) => {
        if (step !== "build" || n > 1) return {};
        write(`src/${task}.txt`, "work\n");
        if (task === "one" && step === process.env.FILLING_STEP)
          sh('head -c 99999999 /dev/zero > "$DISK/filler" || true');
        return {};
      },
    });
    const disk = scratchFolder();
    const script = `cp -r . "$DISK/repo" && cd "$DISK/repo" || exit
    node "$0" run; echo "first: $?"
    rm "$DISK/filler"
    node "$0" run; echo "second: $?"
    git log --format="subject: %s"; cat src/one.txt`;
    const { stdout, stderr } = spawnSync(
      bwrap,
      ["--dev-bind", "/", "/", "--size", "12000000", "--tmpfs", disk, "sh", "-c", script, MAIN],
      {
        cwd: project.root,
        env: { ...project.env, DISK: disk, XDG_STATE_HOME: join(disk, "state"), FILLING_STEP: fillingStep },
        encoding: "utf8",
      },
    );
    expect(stdout + stderr).toContain("The disk is full");
    expect(stdout.match(/^(first|second|subject): .*|^work$/gm), stdout + stderr).toEqual([
      "first: 3",
      "second: 0",
      "subject: Two",
      "subject: One",
      "subject: Start",
      "work",
    ]);
  },
);
