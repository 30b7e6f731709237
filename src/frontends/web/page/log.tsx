/** The work log, and how far the checkout has drifted from it. */
import type { VNode } from "preact";
import { count, listed } from "../../../core/text.ts";
import type { LogView } from "../views/log.ts";
import { EntryList } from "./entry-list.tsx";
import { waitAdvice } from "./overview/attention.tsx";
import { Tag, type Tone } from "./parts/glyphs.tsx";
import { CollapsedList, Empty, Loaded, Notice, Prose, Section } from "./parts/layout.tsx";
import { linkTo, type PageRoute } from "./route.ts";
import { useAnswer } from "./source.ts";

export function LogPage({ fields }: Pick<PageRoute, "fields">): VNode {
  return <Loaded asked={useAnswer("log", { page: 1 })}>{(log) => <Log log={log} fields={fields} />}</Loaded>;
}

function Log({ log, fields }: { log: LogView } & Pick<PageRoute, "fields">): VNode {
  return (
    <>
      <div class="heading">
        <h1>Work log</h1>
        <p>{count(log.total, "entry", "entries")}, compared with the checkout</p>
      </div>
      {log.faults.map((text) => (
        <Notice tone="bad" text={text} />
      ))}
      {log.behind.entries > 0 && <Notice tone="warning" text={behindText(log.behind)} />}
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
          <EntryList fields={fields} />
        </>
      )}
    </>
  );
}

function behindText({ entries, keeps }: LogView["behind"]): string {
  const kept = keeps.map(({ id, what }) => `${what} (\`${id}\`)`);
  return [
    `This is the log as the checkout has it. The base has ${count(entries, "more entry", "more entries")}.`,
    ...(kept.length > 0 ? [`Also to be kept in place there: ${listed(kept)}.`] : []),
  ].join(" ");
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

function Drift({ log: { drift, stale, since } }: { log: LogView }): VNode {
  const groups = [
    stale.map(({ fact, files }) =>
      item("warning", "stale", fact, `It rests on ${listed(files)}, since changed.`),
    ),
    drift.commits.map(({ sha, subject }) => item("idle", "commit", `\`${sha.slice(0, 7)}\` ${subject}`)),
    drift.files.map((path) => item("idle", "changed", path)),
  ].filter((items) => items.length > 0);
  return (
    <Section title="Drift">
      {drift.caveat && <Notice tone="warning" text={drift.caveat} />}
      <div class="panel">
        {since && (
          <p class="since faint">
            Since{" "}
            <a href={linkTo("log", { entry: since.name })}>
              <bdi>{since.title}</bdi>
            </a>
            , the newest entry
            {since.later > 0 &&
              ` that reports work. ${count(since.later, "later entry only adds or closes", "later entries only add or close")} items`}
            .
          </p>
        )}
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
  // The page runs no check, so it never shows a keep as good.
  const keeps = log.keep.map(({ id, what, why, check, paths, changed, deleted }) =>
    item(
      deleted.length > 0 ? "bad" : changed.length > 0 ? "warning" : "idle",
      "keep",
      `${what} \`${id}\``,
      why,
      check ? `Its check \`${check}\` is not run here. \`lineage pickup\` runs it.` : "It names no check.",
      paths.length > 0 && `Files: ${listed(paths)}`,
      changed.length > 0 && `Changed since: ${listed(changed)}`,
      deleted.length > 0 && `Deleted since: ${listed(deleted)}`,
    ),
  );
  const items = [
    ...keeps,
    ...log.waiting_on.map((wait) => item("idle", "wait", `${wait.what} \`${wait.id}\``, waitAdvice(wait))),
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
