/** The work that waits for approval, with all that bears on it, under the buttons that decide on just that work. */
import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Submission } from "../../views/approval.ts";
import type { TaskView } from "../../views/task.ts";
import { Decisions, markAsRead } from "../parts/decisions.tsx";
import { Prose } from "../parts/layout.tsx";
import { ProofView } from "../parts/proof.tsx";
import { Reason } from "../parts/reason.tsx";
import { ReportView } from "../parts/report.tsx";
import { Diff } from "./diff.tsx";

/** Keep it mounted while the task is open, so that it can tell new work from what the person has been reading. */
export function ApprovalPanel({ task }: { task: TaskView }): VNode | null {
  const { approval } = task;
  const first = useRef<string>(undefined);
  first.current ??= approval?.id;
  const [opened, open] = useState<string>();
  const journey = task.journeys.at(-1);
  const visit = journey?.visits.at(-1);
  if (!approval || !journey || !visit?.submission) return null;

  if (approval.id !== (opened ?? first.current))
    return (
      <div class="standing paused" role="alert">
        <p>The task has been worked on since you opened it, and waits for approval again.</p>
        <div class="words">
          <button type="button" class="primary" onClick={() => open(approval.id)}>
            Read the new work
          </button>
        </div>
      </div>
    );
  // Not in an effect, since the buttons below read it as they are drawn.
  markAsRead(task.id, approval.id);
  const { submission } = visit;
  return (
    <section class="panel approval" aria-label="Approval">
      <div class="standing paused">
        <p>
          <Reason task={task} />{" "}
          {submission.plan === null && (
            <>
              You are deciding on <code>{approval.commit?.slice(0, 7)}</code>, of <code>{task.branch}</code>.
            </>
          )}
        </p>
        <Decisions task={task} />
      </div>
      {submission.plan === null ? (
        <Change
          key={approval.id}
          task={task}
          journey={journey.id}
          visit={visit.visit}
          submission={submission}
        />
      ) : (
        <div class="beside">
          <div class="report">
            <h4>The plan</h4>
            <div class="plan" tabIndex={0}>
              <Prose text={submission.plan} />
            </div>
          </div>
          <aside>
            <Judgements submission={submission} />
          </aside>
        </div>
      )}
    </section>
  );
}

function Change(props: { task: TaskView; journey: string; visit: number; submission: Submission }): VNode {
  const { task, journey, visit, submission } = props;
  const [since, setSince] = useState<number>();
  const { rejection, account } = submission;
  const choice = (label: string, from?: number): VNode => (
    <button type="button" aria-pressed={since === from} onClick={() => setSince(from)}>
      {label}
    </button>
  );
  const tools = rejection && (
    <div class="choices" role="group" aria-label="Changes">
      {choice("All changes")}
      {choice("Since I rejected it", rejection.visit)}
    </div>
  );
  const aside = (
    <>
      {(task.proof || task.claims.length > 0) && (
        <section class="report" aria-label="Proof">
          <ProofView proof={task.proof} claims={task.claims} />
        </section>
      )}
      {account.map((report, index) => (
        <ReportView report={report} source={index === 0 ? "The author claims" : "Then"} />
      ))}
      <Judgements submission={submission} />
    </>
  );
  return <Diff query={{ task: task.id, journey, visit, since, part: "diff" }} tools={tools} aside={aside} />;
}

function Judgements({ submission: { reviews, rejection } }: { submission: Submission }): VNode {
  return (
    <>
      {reviews.map(({ step, report }) => (
        <ReportView report={report} source={`"${step}" found`} />
      ))}
      {rejection && (
        <div class="report">
          <h4>You rejected it before</h4>
          <span class="prose">{rejection.why}</span>
        </div>
      )}
    </>
  );
}
