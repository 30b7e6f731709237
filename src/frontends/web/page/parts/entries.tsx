/** Entries of the work log. Each expands to show its report and, separately, Lineage's own evidence. */
import type { VNode } from "preact";
import type { LoggedEntry } from "../../../../core/log/entry.ts";
import { listed } from "../../../../core/text.ts";
import { linkTo } from "../route.ts";
import { CheckView } from "./checks.tsx";
import { formatTime } from "./figures.ts";
import { Tag, type Tone } from "./glyphs.tsx";
import { Prose } from "./layout.tsx";
import { ProofView } from "./proof.tsx";
import { Field, ReportView } from "./report.tsx";

const TONES: Partial<Record<LoggedEntry["kind"], Tone>> = { landed: "good", parked: "bad" };

export function Entries({ entries }: { entries: readonly LoggedEntry[] }): VNode {
  return (
    <ul class="rows">
      {entries.map((entry) => (
        <li key={entry.path}>
          <Entry entry={entry} />
        </li>
      ))}
    </ul>
  );
}

function Entry({ entry }: { entry: LoggedEntry }): VNode {
  const { kind, task, report, at, checks, proof, claims, files, remarks, path } = entry;
  return (
    <details class="entry">
      <summary data-row>
        <Tag tone={TONES[kind] ?? "idle"} text={kind} />
        <span class="title">
          <bdi>{task?.title ?? report.goal}</bdi>{" "}
          <bdi class="faint">{report.why_stopped ?? report.state}</bdi>
        </span>
        <time class="faint number">{formatTime(at)}</time>
      </summary>
      <div class="entry-body">
        <ReportView report={report} source="The report claims" />
        <div class="report">
          <h4>Lineage saw</h4>
          <dl class="fields">
            {checks.length > 0 && (
              <Field name="Checks">
                {checks.map((check) => (
                  <CheckView check={check} />
                ))}
              </Field>
            )}
            {(proof || claims) && (
              <Field name="Proof">
                <div class="report">
                  <ProofView proof={proof} claims={claims} />
                </div>
              </Field>
            )}
            {files.length > 0 && <Field name="Files">{listed(files, 20)}</Field>}
            {remarks.map((text) => (
              <Field name="Remark">
                <Prose text={text} />
              </Field>
            ))}
            {task && (
              <Field name="Task">
                <a href={linkTo("task", { id: task.id })}>{task.id}</a>
              </Field>
            )}
            <Field name="Entry">{path}</Field>
          </dl>
        </div>
      </div>
    </details>
  );
}
