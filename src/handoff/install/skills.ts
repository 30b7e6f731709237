/** The `handoff` and `pickup` commands: copies of the plugin's skills, in an agent's own folder. */
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { AgentFiles } from "../../agents/definition.ts";
import { packageFile } from "../../system/package-file.ts";
import type { Part } from "./part.ts";

const SKILLS = ["handoff", "pickup"];
const MARK = "# Written by `lineage install`. Delete this line to keep your own edits.";

/** `prefix` is what a user types before a skill's name. */
export function skillParts(
  root: string,
  { skillsFolder, commandsFolder }: AgentFiles,
  prefix: string,
): Part[] {
  return SKILLS.map((skill) => {
    const [name, file] = [prefix + skill, join(skillsFolder, skill, "SKILL.md")];
    const command = commandsFolder && join(commandsFolder, `${skill}.md`);
    return {
      name,
      file,
      add(text) {
        const hidden = command && existsSync(resolve(root, command)) ? command : null;
        const own = text.includes(MARK) ? null : text === "" ? hidden : file;
        if (own) return { inTheWay: `${own} is your own ${name}, which was kept.` };
        const source = readFileSync(packageFile(`plugin/skills/${skill}/SKILL.md`), "utf8");
        return source.replace(/^---(\r?\n)/, `---$1${MARK}$1`);
      },
      remove: (text) => (text.includes(MARK) ? "" : text),
    };
  });
}
