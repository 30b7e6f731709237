/** A report, field by field. It is a claim, and is always headed as one. */
import type { ComponentChildren, VNode } from "preact";
import { type Finding, type Report, type ReportField, reportOf } from "../../../../core/report.ts";
import { State, Tag } from "./glyphs.tsx";
import { Prose } from "./layout.tsx";

type FieldLine = [text: string, detail?: string];

/** Each field's label and items. The outcome and the findings are drawn apart. */
function fieldsOf(
  report: Report,
): Record<Exclude<ReportField, "outcome" | "findings">, [string, FieldLine[]]> {
  const one = (text: string | undefined): FieldLine[] => (text ? [[text]] : []);
  const { failure, change } = report;
  return {
    goal: ["Goal", one(report.goal)],
    state: ["State", one(report.state)],
    why_stopped: ["Stopped", one(report.why_stopped)],
    failure: ["Failure", failure ? [[failure.cause, failure.at]] : []],
    verified: [
      "Verified",
      report.verified.map(({ fact, evidence, command }) => [
        fact,
        [evidence, command && `The author's command: ${command}`].filter(Boolean).join("\n"),
      ]),
    ],
    refuted: ["Refuted", report.refuted.map(({ claim, why }) => [claim, why])],
    tried: ["Tried", report.tried.map(({ what, result }) => [what, result])],
    decisions: [
      "Decided",
      report.decisions.map(({ what, why, reverses }) => [
        what,
        reverses ? `${why} Reverses: ${reverses}` : why,
      ]),
    ],
    keep: ["Keep", report.keep.map(({ what, why }) => [what, why])],
    waiting_on: [
      "Waiting on",
      report.waiting_on.map(({ what, check }) => [what, check && `Check: ${check}`]),
    ],
    to_check: ["To check", report.to_check.flatMap(one)],
    next: ["Next", report.next.flatMap(one)],
    resolves: ["Closes", report.resolves.map(({ id, evidence }) => [id, evidence])],
    links: ["Links", report.links.flatMap(one)],
    change: ["Commit", [...one(change?.subject), ...one(change?.body)]],
    replies: ["Replies", (report.replies ?? []).map(({ id, text }) => [id, text])],
  };
}

export function Field({ name, children }: { name: string; children: ComponentChildren }): VNode {
  return (
    <>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </>
  );
}

export function ReportView({ report, source }: { report: Report; source: string }): VNode {
  // A report in an old journal lacks any list that was added since, and `reportOf` fills it in.
  const fields = Object.values(fieldsOf(reportOf(report))).filter(([, items]) => items.length > 0);
  return (
    <div class="report">
      <h4>
        {source} <State state={report.outcome} />
      </h4>
      <dl class="fields">
        {fields.map(([name, items]) => (
          <Field name={name}>
            {items.map(([text, detail]) => (
              <p>
                <Prose text={text} />
                {detail && (
                  <span class="faint aside">
                    <Prose text={detail} />
                  </span>
                )}
              </p>
            ))}
          </Field>
        ))}
        {report.findings.length > 0 && (
          <Field name="Findings">
            <Findings findings={report.findings} />
          </Field>
        )}
      </dl>
    </div>
  );
}

export function Findings({ findings }: { findings: readonly Finding[] }): VNode {
  return (
    <ul class="findings">
      {findings.map(({ severity, file, line, text }) => (
        <li>
          <p>
            <Tag tone={severity === "minor" ? "idle" : "bad"} text={severity} />{" "}
            {file && <code>{line ? `${file}:${line}` : file}</code>}
          </p>
          <Prose text={text} />
        </li>
      ))}
    </ul>
  );
}
