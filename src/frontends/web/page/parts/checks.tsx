/** One line of evidence, with any output under it. */
import type { VNode } from "preact";
import { type Check, describeCheck } from "../../../../core/check.ts";
import { count, formatSeconds } from "../../../../core/text.ts";
import { Tag, type Tone } from "./glyphs.tsx";
import { Prose } from "./layout.tsx";

const TONES: Record<Check["result"], Tone> = {
  passed: "good",
  flaky: "warning",
  none: "warning",
  failed: "bad",
  "timed-out": "bad",
};

export function EvidenceRow({
  tone,
  text,
  aside,
  output,
}: {
  tone: Tone;
  text: string;
  aside?: string;
  output?: string;
}): VNode {
  return (
    <div class="seen">
      <Tag tone={tone} />
      <p>
        <Prose text={text} /> <span class="faint">{aside}</span>
      </p>
      {output && (
        <pre class="text" tabIndex={0}>
          {output}
        </pre>
      )}
    </div>
  );
}

export function CheckView({
  check,
  uncommitted = 0,
}: {
  check: Omit<Check, "output"> & { output?: string };
  uncommitted?: number;
}): VNode {
  const { result, commit, seconds, output = "" } = check;
  const edits = uncommitted > 0 ? `with ${count(uncommitted, "uncommitted file")}, ` : "";
  const aside =
    result === "none" ? "" : `${commit && `on ${commit.slice(0, 7)}, `}${edits}in ${formatSeconds(seconds)}`;
  return (
    <EvidenceRow
      tone={TONES[result]}
      text={describeCheck({ ...check, output })}
      aside={aside}
      output={output}
    />
  );
}
