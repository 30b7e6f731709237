/** Entries of the work log. Each expands to show its report and, separately, Lineage's own evidence. */
import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { type LoggedEntry, uncommittedIn } from "../../../../core/log/entry.ts";
import { listed } from "../../../../core/text.ts";
import { entryName } from "../../views/log.ts";
import { linkTo } from "../route.ts";
import { CheckView } from "./checks.tsx";
import { Tag, type Tone } from "./glyphs.tsx";
import { Prose } from "./layout.tsx";
import { ProofView } from "./proof.tsx";
import { Field, ReportView } from "./report.tsx";
import { When } from "./when.tsx";

const TONES: Partial<Record<LoggedEntry["kind"], Tone>> = { landed: "good", parked: "bad" };

interface Opening {
  /** The name of an entry to open and bring into view. */
  shown?: string;
  /** Hears of each entry that the reader opens or closes. */
  onToggle?: (name: string, open: boolean) => void;
}

export function Entries({ entries, ...opening }: Opening & { entries: readonly LoggedEntry[] }): VNode {
  return (
    <ul class="rows">
      {entries.map((entry) => (
        <li key={entry.path}>
          <Entry entry={entry} {...opening} />
        </li>
      ))}
    </ul>
  );
}

function Entry({ entry, shown, onToggle }: Opening & { entry: LoggedEntry }): VNode {
  const { kind, task, report, at, checks, proof, claims, files, remarks, answers, refused, path } = entry;
  const name = entryName(entry);
  const details = useRef<HTMLDetailsElement>(null);
  useEffect(() => {
    const element = details.current;
    if (shown !== name || !element) return;
    element.querySelector("summary")?.focus();
    // One that the reader has just opened stays where it is.
    if (element.open) return;
    element.open = true;
    element.scrollIntoView();
  }, [shown, name]);
  return (
    <details class="entry" ref={details}>
      <summary data-row onClick={() => onToggle?.(name, !details.current?.open)}>
        <Tag tone={TONES[kind] ?? "idle"} text={kind} />
        <span class="title">
          <bdi>{task?.title ?? report.goal}</bdi>{" "}
          <bdi class="faint">{report.why_stopped ?? report.state}</bdi>
        </span>
        <span class="faint number">
          <When at={at} />
        </span>
      </summary>
      <div class="entry-body">
        <ReportView report={report} source="The report claims" />
        <div class="report">
          <h4>Lineage saw</h4>
          <dl class="fields">
            {checks.length > 0 && (
              <Field name="Checks">
                {checks.map((check) => (
                  <CheckView check={check} uncommitted={uncommittedIn(entry)} />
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
            {answers?.map(({ text, question }) => (
              <Field name="Answer">
                <Prose text={text} />
                {question && (
                  <span class="faint aside">
                    <Prose text={question} />
                  </span>
                )}
              </Field>
            ))}
            {refused && refused.length > 0 && <Field name="Refused">{listed(refused, 20)}</Field>}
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
            <Field name="Entry">
              <a href={linkTo("log", { entry: name })}>{path}</a>
            </Field>
          </dl>
        </div>
      </div>
    </details>
  );
}
