/** Reads TAP, with its subtests. */
import { inspect } from "node:util";
import { type FinalResults, Parser, type Result } from "tap-parser";
import { type ReportParser, Unreadable } from "./result-file.ts";
import type { ResultList } from "./result-list.ts";

export function parseTap(label: string, results: ResultList): ReportParser {
  const refuse = (why: string): never => {
    throw new Unreadable(`${label} is cut off or malformed (${why})`);
  };

  /** A parent's line follows its subtests, and speaks for itself only when it fails and they did not. */
  function follow(parser: Parser): void {
    let child: Parser | undefined;
    parser.on("child", (started: Parser) => {
      child = started;
      follow(started);
    });
    parser.on("assert", ({ ok, id, name, skip, todo, diag }: Result) => {
      const isReported = !child?.count || (!ok && child.ok);
      child = undefined;
      if (!isReported) return;
      const status = skip || todo ? "skipped" : ok ? "passed" : "failed";
      const message = status === "failed" && diag ? inspect(diag, { depth: 4 }) : undefined;
      results.add({
        file: "",
        name: [parser.fullname, name || String(id)].filter(Boolean).join(" > "),
        status,
        message,
      });
    });
    parser.on("complete", ({ bailout, failures, plan, count }: FinalResults) => {
      if (bailout) throw new Unreadable(`${label} is of a run that bailed out`);
      if (parser.syntheticPlan || plan.start === null) refuse("it has no plan");
      const fault = failures.find(({ tapError }) => tapError)?.tapError;
      if (fault) refuse(fault);
      if (count !== (plan.end ?? 0) - (plan.start ?? 0) + 1) refuse("its tests do not agree with its plan");
    });
  }

  const parser = new Parser();
  follow(parser);
  return { write: (text) => parser.write(text), end: () => parser.end() };
}
