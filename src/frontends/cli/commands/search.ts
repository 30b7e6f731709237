/** `lineage search`: finds entries of the work log. */
import { searchText } from "../../../handoff/core/search-hits.ts";
import { openLogToSearch, searchLog } from "../../../handoff/search.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { paint, print, printJson, warn } from "../terminal.ts";

export async function search(
  words: string[],
  { json, ...options }: { json?: boolean; limit?: number; unfinished?: boolean },
): Promise<ExitCode> {
  const query = { text: words.join(" "), ...options };
  const result = await searchLog(await openLogToSearch(process.cwd(), warn), query);
  if (json) printJson(result);
  else print(searchText(result, query).replace(/^\d.*/gm, (heading) => paint("bold", heading)));
  return EXIT.ok;
}
