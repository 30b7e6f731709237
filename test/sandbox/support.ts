import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { allowSandbox } from "../support/bubblewrap.ts";
import { Project } from "../support/project.ts";

export const DONE = `echo '{"outcome":"done","state":"Did it."}' > "$LINEAGE_REPORT"`;

/** A project in a sandbox, whose agent is a shell script for each step. Nothing that they write outside can be seen, so they print. */
export function boxed(context, { build = "", review = "", config = {}, ...rest }) {
  const script = `cat > /dev/null; if [ $LINEAGE_STEP = build ]; then echo work > src/$LINEAGE_TASK.txt; ${DONE}
${build}
else ${DONE}
${review}
fi; true`;
  const agents = { scripted: { command: ["sh", "-c", script] } };
  return allowSandbox(context, new Project({ ...rest, config: { sandbox: true, agents, ...config } }));
}

export function writeAtHome({ home }, files) {
  for (const [path, text] of Object.entries<string>(files)) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), text);
  }
}

/** All that the first task's agents and commands printed. */
export async function printed(project) {
  return (await project.exits(0, "logs", "--raw")).stdout;
}
