/** What Lineage verified itself: the gate, checks and landings. */
import type { VNode } from "preact";
import { type Check, describeCheck } from "../../../../core/check.ts";
import type { Landing } from "../../../../core/events.ts";
import type { GateResult } from "../../../../core/gate/result.ts";
import { count, formatSeconds, listed } from "../../../../core/text.ts";
import type { VisitView } from "../../views/task.ts";
import { Tag, type Tone } from "./glyphs.tsx";
import { Empty, Prose } from "./layout.tsx";

const TONES: Record<Check["result"], Tone> = {
  passed: "good",
  flaky: "warning",
  none: "warning",
  failed: "bad",
  "timed-out": "bad",
};

function EvidenceRow({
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

export function CheckView({ check }: { check: Omit<Check, "output"> & { output?: string } }): VNode {
  const { result, commit, seconds, output = "" } = check;
  const aside =
    result === "none" ? "" : `${commit && `on ${commit.slice(0, 7)}, `}in ${formatSeconds(seconds)}`;
  return (
    <EvidenceRow
      tone={TONES[result]}
      text={describeCheck({ ...check, output })}
      aside={aside}
      output={output}
    />
  );
}

export function Evidence({ visit: { gates, checks, landings } }: { visit: VisitView }): VNode {
  if (gates.length + checks.length + landings.length === 0)
    return (
      <Empty
        title="Lineage has checked nothing in this visit."
        advice="The gate follows a build that reports `done`."
      />
    );
  return (
    <>
      {gates.map((gate, index) => (
        <Gate gate={gate} name={gates.length > 1 ? `Gate, try ${index + 1}` : "Gate"} />
      ))}
      {checks.map((check) => (
        <CheckView check={check} />
      ))}
      {landings.map((landing) => (
        <LandingView landing={landing} />
      ))}
    </>
  );
}

function Gate({ gate, name }: { gate: GateResult; name: string }): VNode {
  const { problems, checks, work, excuses, takenOut, ignored } = gate;
  const clean = problems.length === 0;
  // A red check is one of the problems already.
  const others = checks.filter(({ result }) => clean || TONES[result] !== "bad");
  return (
    <div class="report">
      <h4>
        {name}{" "}
        <Tag tone={clean ? "good" : "bad"} text={clean ? "clean" : count(problems.length, "problem")} />
      </h4>
      {work && (
        <EvidenceRow
          tone="good"
          text={`Committed ${count(work.files.length, "file")}`}
          aside={listed(work.files)}
        />
      )}
      {problems.map(({ rule, text, output }) => (
        <EvidenceRow tone="bad" text={text} aside={`rule: ${rule}`} output={output} />
      ))}
      {others.map((check) => (
        <CheckView check={check} />
      ))}
      {excuses.map(({ file, change, why }) => (
        <EvidenceRow tone="warning" text={`\`${file}\`: ${change}`} aside={why} />
      ))}
      {takenOut.map(({ file, text }) => (
        <EvidenceRow tone="warning" text={`Its edit to \`${file}\` was taken out`} output={text} />
      ))}
      {ignored.length > 0 && (
        <EvidenceRow tone="warning" text={`Ignored by git, so set aside: ${listed(ignored)}`} />
      )}
    </div>
  );
}

function LandingView({ landing }: { landing: Landing }): VNode {
  switch (landing.kind) {
    case "conflict":
      return (
        <EvidenceRow
          tone="warning"
          text={`The base had moved, and conflicts in ${listed(landing.conflicts)}`}
        />
      );
    case "red":
      return <EvidenceRow tone="bad" text={`On the newest base, ${landing.cause}`} output={landing.output} />;
    case "overtaken":
      return <EvidenceRow tone="idle" text="The base moved while the commit was being tested" />;
    case "proposed":
    case "landed":
      return (
        <>
          {landing.check && <CheckView check={landing.check} />}
          <EvidenceRow
            tone="good"
            text={`${landing.kind === "landed" ? "Landed" : "Proposed"} as \`${landing.commit.slice(0, 7)}\``}
          />
        </>
      );
  }
}
