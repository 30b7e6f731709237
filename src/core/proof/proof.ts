/** What the tests prove of a change, as it is journalled, logged and shown. */
import { count, listed, oneLine } from "../text.ts";

export const PROOF_MODES = ["require", "report", "off"] as const;
export type ProofMode = (typeof PROOF_MODES)[number];

/** Something that the tests do not show, or no longer show. */
export interface ProofFinding {
  kind: "no-test" | "broken" | "missing" | "unknown";
  /** The test file, where the runner says. */
  file?: string;
  /** A sentence that names the tests. */
  text: string;
  /** The failing tests' messages. */
  output?: string;
  /** The decision with which the author answered it. */
  decision?: string;
}

/** The fields are named as `--json` gives them. A list of names may be cut short, and `counts` has the totals. */
export interface Proof {
  /** `proved` needs a test that fails without the change, and no finding. */
  verdict: "proved" | "unproved" | "not-needed" | "unknown";
  /** Tests that pass now, and fail on the old code. */
  failed_before: string[];
  /** The base's tests that passed there, and fail on the new code. */
  broken: string[];
  /** The base's tests that no longer run. */
  missing: string[];
  counts: { failed_before: number; broken: number; missing: number; still_pass: number };
  /** The only failure on the old code was a file that would not load or build. */
  weak: boolean;
  /** False for a runner that gives no names. The lists then hold the command. */
  by_name: boolean;
  /** Why there is no answer, or only part of one, as a clause. */
  cause: string | null;
  findings: ProofFinding[];
  base: string;
  commit: string;
}

export const MAX_NAMES = 100;

/** "proved: 4 new tests fail without this change; 477 old tests still pass". */
export function proofLine(proof: Proof): string {
  const { verdict, counts, by_name: byName, cause } = proof;
  const named = (names: readonly string[], total: number, one: string, many: string): string | false =>
    total > 0 &&
    `${count(total, "old test")} ${total === 1 ? one : many} (${listed(names.slice(0, 3).map((name) => oneLine(name, 60)))}${total > 3 ? ", …" : ""})`;
  const parts = [
    cause,
    describeShown(proof),
    byName
      ? named(proof.broken, counts.broken, "breaks", "break")
      : counts.broken > 0 && "the old tests fail on the new code",
    named(proof.missing, counts.missing, "no longer runs", "no longer run"),
    counts.still_pass > 0 &&
      `${count(counts.still_pass, "old test")} still ${counts.still_pass === 1 ? "passes" : "pass"}`,
    !byName && verdict !== "unknown" && verdict !== "not-needed" && "the runner gives no test names",
  ];
  return `${verdict.replace("-", " ")}: ${parts.filter(Boolean).join("; ")}`;
}

function describeShown({ verdict, counts, weak, by_name: byName, findings }: Proof): string | false {
  const shown = counts.failed_before;
  if (shown === 0) {
    if (findings.some(({ kind }) => kind === "no-test")) return "no test fails without this change";
    return verdict === "not-needed" && "no code changed";
  }
  if (!byName) return "the tests fail without this change";
  const how = weak ? " (weak: only by not loading)" : "";
  return `${count(shown, "new test")} ${shown === 1 ? "fails" : "fail"} without this change${how}`;
}

/** The first few tests that fail without the change, each as `quote` writes it. Empty when none has a name. */
export function provingTests(proof: Proof, quote: (name: string) => string): string {
  const names = proof.by_name ? proof.failed_before.slice(0, 3) : [];
  const more = proof.counts.failed_before - names.length;
  const shown = names.map((name) => quote(oneLine(name, 90))).join(", ");
  return shown && more > 0 ? `${shown} and ${more} more` : shown;
}

/** The finding as a sentence, with the author's answer if there is one. */
export function findingLine({ text, decision }: ProofFinding): string {
  return decision ? `${text} The author's reason: ${decision}` : text;
}
