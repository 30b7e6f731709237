/** The work log, and how far the checkout has drifted from it. */
import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { count, listed } from "../../../core/text.ts";
import type { LogView } from "../views/log.ts";
import { waitAdvice } from "./overview/attention.tsx";
import { Entries } from "./parts/entries.tsx";
import { Tag, type Tone } from "./parts/glyphs.tsx";
import { CollapsedList, Empty, Loaded, Notice, Pager, Prose, Section } from "./parts/layout.tsx";
import { useAnswer } from "./source.ts";

export function LogPage(): VNode {
  const [page, setPage] = useState(1);
  const { value, error } = useAnswer("log", { page });
  // Only the entries differ from page to page, so the last answer stays until the next has come.
  const last = useRef(value);
  last.current = value ?? last.current;
  return <Loaded asked={{ value: last.current, error }}>{(log) => <Log log={log} go={setPage} />}</Loaded>;
}

function Log({ log, go }: { log: LogView; go: (page: number) => void }): VNode {
  return (
    <>
      <div class="heading">
        <h1>Work log</h1>
        <p>{count(log.total, "entry", "entries")}, compared with the checkout</p>
      </div>
      {log.total === 0 ? (
        <Empty
          title="There is no work log yet."
          advice="`lineage run` adds an entry for every task, and `lineage handoff` one for work done by hand."
        />
      ) : (
        <>
          <div class="halves">
            <Drift log={log} />
            <OpenItems log={log} />
          </div>
          <Section title="Entries" aside={<Pager page={log.page} pages={log.pages} go={go} />}>
            <div class="panel">
              <Entries entries={log.entries} />
            </div>
          </Section>
        </>
      )}
    </>
  );
}

function item(tone: Tone, label: string, text: string, ...details: (string | false)[]): VNode {
  return (
    <li class="item">
      <Tag tone={tone} text={label} />
      <div>
        <Prose text={text} />
        {details.map(
          (detail) =>
            detail && (
              <p class="faint">
                <Prose text={detail} />
              </p>
            ),
        )}
      </div>
    </li>
  );
}

function Drift({ log: { drift, stale } }: { log: LogView }): VNode {
  const groups = [
    stale.map(({ fact, files }) =>
      item("warning", "stale", fact, `It rests on ${listed(files)}, since changed.`),
    ),
    drift.commits.map(({ sha, subject }) => item("idle", "commit", `\`${sha.slice(0, 7)}\` ${subject}`)),
    drift.files.map((path) => item("idle", "changed", path)),
  ].filter((items) => items.length > 0);
  return (
    <Section title="Drift since the newest entry">
      {drift.caveat && <Notice tone="warning" text={drift.caveat} />}
      <div class="panel">
        {groups.map((items) => (
          <CollapsedList items={items} first={4} />
        ))}
        {groups.length === 0 && (
          <Empty title="Nothing has changed." advice="The log describes the checkout as it is." />
        )}
      </div>
    </Section>
  );
}

function OpenItems({ log }: { log: LogView }): VNode {
  const keeps = log.keep.map(({ what, why, paths, changed, deleted }) =>
    item(
      deleted.length > 0 ? "bad" : changed.length > 0 ? "warning" : "good",
      "keep",
      what,
      why,
      paths.length > 0 && `Files: ${listed(paths)}`,
      changed.length > 0 && `Changed since: ${listed(changed)}`,
      deleted.length > 0 && `Deleted since: ${listed(deleted)}`,
    ),
  );
  const items = [
    ...keeps,
    ...log.waiting_on.map((wait) => item("idle", "wait", wait.what, waitAdvice(wait))),
  ];
  return (
    <Section title="Open keeps and waits">
      <div class="panel">
        {items.length > 0 ? (
          <CollapsedList items={items} first={8} />
        ) : (
          <Empty
            title="None is open."
            advice="A report's `keep` and `waiting_on` stay here until they are closed."
          />
        )}
      </div>
    </Section>
  );
}
