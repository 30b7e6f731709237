/** Reads JUnit XML and TRX as they stream, so a report's size does not decide the memory that it needs. */
import { SaxesParser } from "saxes";
import type { TestResult } from "../../core/proof/results.ts";
import { type ReportParser, Unreadable } from "./result-file.ts";
import { detach, extendMessage, type ResultList } from "./result-list.ts";

type Attributes = Record<string, string | undefined>;

/** What one format does with elements. `open` returns a listener when it wants the text inside. */
interface Format {
  open(tag: string, attributes: Attributes): ((text: string) => void) | undefined;
  close(tag: string): void;
}

export function parseXml(label: string, results: ResultList): ReportParser {
  const parser = new SaxesParser();
  let format: Format | undefined;
  // With no listener, the parser does not gather text, such as all that tests printed.
  const stopListening = (): void => {
    parser.off("text");
    parser.off("cdata");
  };
  parser.on("error", ({ message }) => {
    // Reporters often copy colour codes into a message, which XML forbids.
    if (/disallowed character|malformed character entity/.test(message)) return;
    throw new Unreadable(`${label} is cut off or malformed (${message.replace(/\.$/, "")})`);
  });
  parser.on("opentag", ({ name, attributes }) => {
    if (name === "TestRun") format ??= readTrx(label, results);
    else if (name === "testsuites" || name === "testsuite") format ??= readJunit(label, results);
    if (!format) throw new Unreadable(`${label} is neither JUnit XML nor TRX`);
    const listener = format.open(name, attributes);
    if (!listener) return;
    parser.on("text", listener);
    parser.on("cdata", listener);
  });
  parser.on("closetag", ({ name }) => {
    stopListening();
    format?.close(name);
  });
  return { write: (text) => parser.write(text), end: () => parser.close() };
}

function readJunit(label: string, results: ResultList): Format {
  const suites: { name: string; file: string; failures: number; failuresBefore: number }[] = [];
  let test: TestResult | undefined;
  let failures = 0;
  return {
    open(tag, attributes) {
      const { name = "", classname = "", message = "", status } = attributes;
      const file = attributes.file ?? attributes.filepath ?? suites.at(-1)?.file ?? "";
      if (tag === "testsuite") {
        const stated = Number(attributes.failures ?? 0) + Number(attributes.errors ?? 0);
        suites.push({ name, file, failures: stated, failuresBefore: failures });
      } else if (tag === "testcase") {
        const titles = [...new Set([...suites.map((suite) => suite.name), classname])].filter(
          (each) => each !== name,
        );
        const isSkipped = ["skipped", "notrun", "disabled"].includes(status ?? "");
        test = {
          file,
          name: [...titles, name].filter(Boolean).join(" > "),
          status: isSkipped ? "skipped" : "passed",
        };
      } else if (tag === "skipped" && test?.status === "passed") test.status = "skipped";
      else if ((tag === "failure" || tag === "error") && test) {
        const failed = test;
        failed.status = "failed";
        failed.message = extendMessage(failed.message, `${message}\n`);
        return (text) => {
          // The text often begins with the message again.
          failed.message = extendMessage(
            text.includes(failed.message?.trim() ?? "") ? "" : failed.message,
            text,
          );
        };
      }
      return undefined;
    },
    close(tag) {
      if (tag === "testcase" && test) {
        if (test.status === "failed") failures++;
        results.add(test);
        test = undefined;
      }
      const suite = tag === "testsuite" ? suites.pop() : undefined;
      if (!suite?.failures || failures > suite.failuresBefore) return;
      // The suite counts a failure that none of its tests has, as when it did not load.
      failures++;
      const message = `${label} counts a failure in "${suite.name}" outside its tests.`;
      results.add({ file: suite.file, name: suite.name, status: "failed", message });
    },
  };
}

const TRX_PASSES = ["Passed", "PassedButRunAborted", "Warning", "Completed"];
const TRX_SKIPS = ["NotExecuted", "Inconclusive", "NotRunnable", "Pending"];

function readTrx(label: string, results: ResultList): Format {
  /** A test's class comes later in the file than its result, so results wait for the end. */
  const tests: (TestResult & { id: string })[] = [];
  const classes = new Map<string, string>();
  /** A test with rows of data has a result for each inside its own. */
  const open: { test: TestResult & { id: string }; isLeaf: boolean }[] = [];
  let definition = "";
  let hasSummary = false;
  const refuseAborted = (text: string): void => {
    if (/^(Aborted|Timeout)$|run was aborted/.test(text))
      throw new Unreadable(`${label} is of a run that was aborted`);
  };
  return {
    open(tag, { testName = "", testId = "", outcome = "", id = "", className = "" }) {
      const current = open.at(-1);
      if (tag === "UnitTestResult") {
        if (current) current.isLeaf = false;
        const status = TRX_PASSES.includes(outcome)
          ? "passed"
          : TRX_SKIPS.includes(outcome)
            ? "skipped"
            : "failed";
        open.push({ test: { file: "", name: detach(testName), status, id: detach(testId) }, isLeaf: true });
      } else if (tag === "UnitTest") definition = detach(id);
      else if (tag === "TestMethod") classes.set(definition, detach(className.split(",")[0] ?? ""));
      else if (tag === "ResultSummary") {
        hasSummary = true;
        refuseAborted(outcome);
      } else if (tag === "Text") return refuseAborted;
      else if ((tag === "Message" || tag === "StackTrace") && current?.test.status === "failed")
        return (text) => {
          current.test.message = detach(extendMessage(current.test.message, `${text}\n`));
        };
      return undefined;
    },
    close(tag) {
      const ended = tag === "UnitTestResult" ? open.pop() : undefined;
      if (ended?.isLeaf) tests.push(ended.test);
      if (tag !== "TestRun") return;
      if (!hasSummary) throw new Unreadable(`${label} has no summary`);
      for (const test of tests) {
        const owner = classes.get(test.id);
        const own =
          owner && test.name.startsWith(`${owner}.`) ? test.name.slice(owner.length + 1) : test.name;
        results.add({ ...test, name: owner ? `${owner} > ${own}` : own });
      }
    },
  };
}
