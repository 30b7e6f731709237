/** A report, field by field. It is a claim, and is always headed as one. */
import type { ComponentChildren, VNode } from "preact";
import type { Finding, Report } from "../../../../core/report.ts";
import { State, Tag } from "./glyphs.tsx";
import { Prose } from "./layout.tsx";

type Item = [text: string, detail?: string];

function fieldsOf(report: Report): Record<string, Item[]> {
  const one = (text: string | undefined): Item[] => (text ? [[text]] : []);
  const { failure } = report;
  return {
    Goal: one(report.goal),
    State: one(report.state),
    Stopped: one(report.why_stopped),
    Failure: failure ? [[failure.cause, failure.at]] : [],
    Verified: report.verified.map(({ fact, evidence }) => [fact, evidence]),
    Refuted: report.refuted.map(({ claim, why }) => [claim, why]),
    Tried: report.tried.map(({ what, result }) => [what, result]),
    Decided: report.decisions.map(({ what, why, reverses }) => [
      what,
      reverses ? `${why} Reverses: ${reverses}` : why,
    ]),
    Keep: report.keep.map(({ what, why }) => [what, why]),
    "Waiting on": report.waiting_on.map(({ what, check }) => [what, check && `Check: ${check}`]),
    "To check": report.to_check.flatMap(one),
    Next: report.next.flatMap(one),
    Closes: report.resolves.map(({ id, evidence }) => [id, evidence]),
    Links: report.links.flatMap(one),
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
  const fields = Object.entries(fieldsOf(report)).filter(([, items]) => items.length > 0);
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
