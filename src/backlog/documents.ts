/** Finds the documents that a plan's tool keeps beside it: a spec, a proposal, a design. */
import { join, posix } from "node:path";
import { isFolder, listFolder } from "../system/paths.ts";

const MAX_DOCUMENTS = 20;
const KINDS =
  "spec|specification|proposal|design|requirements|prd|architecture|plan|research|data-model|quickstart|project|context|epics";
/** `requirements.txt` is Python's. */
const DOCUMENT = new RegExp(`^(?!requirements\\.txt)(?:${KINDS})\\.(?:md|markdown|txt)$`, "i");
/** What tells a plan from its design, where a folder has many of both: "2026-03-11-cart-plan.md". */
const SUFFIX = new RegExp(`(?:[-_.](?:${KINDS}|implementation|tasks))*\\.\\w+$`, "i");
/** Subfolders that are a part of the plan, and folders beside the plan's own. */
const [BELOW, BESIDE] = [
  ["specs", "contracts"],
  ["specs", "docs", "planning-artifacts"],
];

export function isDocument(path: string): boolean {
  return DOCUMENT.test(posix.basename(path));
}

/** Their paths from `root`, as `backlog` is. */
export function listDocuments(root: string, backlog: string): string[] {
  const [folder, own] = [posix.dirname(backlog), posix.basename(backlog)];
  const listIn = (path: string): string[] =>
    listFolder(join(root, path))
      .sort()
      .map((name) => posix.join(path, name));
  const listAll = (path: string, depth: number): string[] =>
    listIn(path).flatMap((each) =>
      !isFolder(join(root, each)) ? each : depth > 0 ? listAll(each, depth - 1) : [],
    );
  const stem = own.replace(SUFFIX, "");
  const sharesStem = (path: string): boolean =>
    /\.md$/i.test(path) && posix.basename(path).replace(SUFFIX, "") === stem;

  const here = listIn(folder).filter((path) => isDocument(path) || sharesStem(path));
  // At the root, `specs` holds every feature's, and may be tests.
  const below =
    folder !== "." && here.some((path) => path !== backlog)
      ? BELOW.flatMap((name) => listAll(posix.join(folder, name), 1))
      : [];
  // Only a tool's own folder, such as .taskmaster, is known to be all about one plan.
  const isOwnFolder = /^[._][\w-]+\/[^/]+$/.test(folder);
  const beside = (folder === "." ? [] : BESIDE)
    .flatMap((name) => listIn(posix.join(folder, "..", name)))
    .filter((path) => sharesStem(path) || (isOwnFolder && isDocument(path)));
  const inside = isFolder(join(root, backlog)) ? listIn(backlog).filter(isDocument) : [];
  return [...new Set([...inside, ...here, ...below, ...beside])]
    .filter(
      (path) => path !== backlog && !posix.basename(path).startsWith(".") && !isFolder(join(root, path)),
    )
    .slice(0, MAX_DOCUMENTS);
}
