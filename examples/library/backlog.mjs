import { readdir, readFile, writeFile } from "node:fs/promises";
import { openLineage } from "session-lineage";

/**
 * A task for each file in tickets/, whose first line is its title.
 * @type {import("session-lineage").Backlog}
 */
const tickets = {
  name: "tickets/",
  async list() {
    const files = (await readdir("tickets")).filter((file) => file.endsWith(".txt")).sort();
    return Promise.all(
      files.map(async (file) => {
        const [title = "", ...rest] = (await readFile(`tickets/${file}`, "utf8")).split("\n");
        return { id: file.slice(0, -4), title, description: rest.join("\n") };
      }),
    );
  },
  // Writing the same file again does no harm, so this is safe to repeat.
  onLanded: ({ id, commit }) => writeFile(`tickets/${id}.landed`, commit),
};

const lineage = await openLineage({ directory: ".", backlog: tickets });
const { tasks } = await lineage.run();
for (const { id, state } of tasks) console.log(id, state);
