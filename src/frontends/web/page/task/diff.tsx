/** A diff, a page at a time, with its files and their counts. */
import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { count } from "../../../../core/text.ts";
import type { TextPage } from "../../views/api.ts";
import { type ChangedFile, rowsOf } from "../../views/diff-rows.ts";
import type { TextQuery } from "../../views/task.ts";
import { CollapsedList, Empty, Loaded, Pager } from "../parts/layout.tsx";
import { useAnswer } from "../source.ts";

/** A page, and the file on it to scroll to. */
interface Target {
  page: number;
  path?: string;
}

interface Props {
  query: TextQuery;
  tools?: ComponentChildren;
  /** With it, the diff has a side column, which begins with its files. */
  aside?: ComponentChildren;
}

export function Diff({ query, tools, aside }: Props): VNode {
  const [chosen, choose] = useState<Target & { since?: number }>({ page: 1 });
  // A page of one comparison means nothing in another.
  const target: Target = chosen.since === query.since ? chosen : { page: 1 };
  const go = (to: Target): void => choose({ ...to, since: query.since });
  const asked = useAnswer("text", { ...query, page: target.page });
  // The pager and the files stay while a page loads or is missing, and so does the keyboard's focus.
  const last = useRef<TextPage>(undefined);
  last.current = asked.value ?? last.current;
  const { pages = 1, outline } = last.current ?? {};
  const diff = (
    <div class="report">
      <div class="tools">
        {tools}
        {asked.value?.text && <p class="faint">{asked.value.note}</p>}
        <Pager page={Math.min(target.page, pages)} pages={pages} go={(page) => go({ page })} />
      </div>
      <Loaded asked={asked}>{(shown) => <Rows shown={shown} target={chosen} />}</Loaded>
    </div>
  );
  if (!aside) return diff;
  return (
    <div class="beside">
      {diff}
      <aside>
        {outline && outline.files.length > 0 && <Files files={outline.files} go={go} />}
        {aside}
      </aside>
    </div>
  );
}

function Rows({ shown: { text, note, outline }, target }: { shown: TextPage; target: Target }): VNode {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const headers = [...(box.current?.querySelectorAll(".file") ?? [])];
    // A header sticks to the top, so the row under it tells where its file begins.
    const header = headers.find(({ textContent }) => textContent === target.path);
    const first = header?.nextElementSibling;
    const top = header && first instanceof HTMLElement ? first.offsetTop - header.clientHeight : 0;
    box.current?.scrollTo(0, top);
    first?.scrollIntoView({ block: "nearest" });
  }, [target]);
  if (text.trim() === "") return <Empty title="No changes to show." advice={note ?? undefined} />;
  return (
    <div class="text diff" tabIndex={0} role="group" aria-label="Diff" ref={box}>
      {rowsOf(text, outline?.start).map(({ kind, line, text: content }) => (
        <div class={kind} data-line={line}>
          {content}
        </div>
      ))}
    </div>
  );
}

function Files({ files, go }: { files: readonly ChangedFile[]; go: (target: Target) => void }): VNode {
  const sum = (side: "added" | "removed"): number => files.reduce((total, file) => total + file[side], 0);
  const items = files.map((file) => (
    <li>
      <button type="button" class="quiet" onClick={() => go(file)}>
        <bdi>{file.path}</bdi> <Counts {...file} />
      </button>
    </li>
  ));
  return (
    <div class="files">
      <h4>
        {count(files.length, "file")} <Counts added={sum("added")} removed={sum("removed")} />
      </h4>
      <CollapsedList items={items} first={6} />
    </div>
  );
}

function Counts({ added, removed }: Pick<ChangedFile, "added" | "removed">): VNode {
  return (
    <span class="counts">
      <span class="good">+{added}</span> <span class="bad">−{removed}</span>
    </span>
  );
}
