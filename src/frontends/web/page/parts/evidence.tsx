/** What Lineage verified itself: the gate, checks and landings. */
import type { VNode } from "preact";
import { isGreen } from "../../../../core/check.ts";
import type { Landing } from "../../../../core/events.ts";
import type { GateResult } from "../../../../core/gate/result.ts";
import { count, listed } from "../../../../core/text.ts";
import type { VisitView } from "../../views/task.ts";
import { CheckView, EvidenceRow } from "./checks.tsx";
import { Tag } from "./glyphs.tsx";
import { Empty } from "./layout.tsx";
import { ProofView } from "./proof.tsx";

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
  const others = checks.filter((check) => clean || isGreen(check));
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
      <ProofView proof={gate.proof} claims={gate.claims} />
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
    case "called-off":
      return <EvidenceRow tone="idle" text="Not landed: a person had changed the task" />;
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
