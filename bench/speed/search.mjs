// How long `lineage search` takes on a long work log, for a rare and a common word, wherever the log is.
import assert from "node:assert/strict";
import { inTurns, ratio } from "../timing.mjs";
import { logFiles } from "../work-log.mjs";

const TARGET = 15;
const ROUNDS = 9;

export function measure({ repository }) {
  const { run, node, lineage } = repository({
    ".lineage/branch.json": '{ "version": 1 }\n',
    ...logFiles(10_000),
  });
  const timeBoth = (place) => {
    const [rare, common, bare] = inTurns(
      [
        () => assert.match(lineage(["search", "old column"]), /a worker writes it/),
        () => assert.match(lineage(["search", "index"]), /9980 older entries/),
        () => node(["-e", ""]),
      ],
      ROUNDS,
    );
    const title = (words) => `search of 10,000 entries ${place}, for ${words}, against a bare node start`;
    return [
      ratio(title("words in one"), rare, bare, TARGET),
      ratio(title("a word in all"), common, bare, TARGET),
    ];
  };
  const inCheckout = timeBoth("in the checkout");
  run("git", ["branch", "lineage/log"]);
  run("git", ["rm", "-rq", ".lineage"]);
  run("git", ["commit", "-qm", "Move the log"]);
  // Git packs a repository by itself long before it has this many objects.
  run("git", ["gc", "-q"]);
  return [...inCheckout, ...timeBoth("on the log's branch")];
}
