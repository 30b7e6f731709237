/** Results from lines such as "a.test.js: adds failed". A line with no name is a file that did not load. */
export function resultsOf(lines) {
  return lines.map((line) => {
    const [, file, name = "", status] = /^(.*?): (?:(.*) )?(\w+)$/.exec(line);
    return { file, name, status, ...(status === "failed" && { message: `${name} went wrong` }) };
  });
}

/**
 * A run of `npm test`. `given` is its results, or an exit code for a runner with no names, or the cause for
 * results that cannot be read.
 */
export function runOf(given, exitCode = undefined) {
  const tests = Array.isArray(given) ? resultsOf(given) : [];
  const failed = tests.some(({ status }) => status === "failed" || status === "unloaded");
  const code = exitCode ?? (typeof given === "number" ? given : Number(failed));
  const check = {
    command: "npm test",
    result: code ? "failed" : "passed",
    exitCode: code,
    output: "the log",
  };
  if (typeof given === "number") return { check, results: { kind: "unnamed" } };
  if (typeof given === "string") return { check, results: { kind: "unreadable", cause: given } };
  return { check, results: { kind: "named", tests } };
}
