/** The work log's entries, a page at a time. All that chooses among them is kept in the address. */
import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { count } from "../../../core/text.ts";
import { type EntriesPage, type EntriesQuery, entriesPageOf } from "../views/log.ts";
import { Entries } from "./parts/entries.tsx";
import { Empty, Loaded, Notice, Pager, Section } from "./parts/layout.tsx";
import { linkTo, type PageRoute, replaceRoute } from "./route.ts";
import { archive, type Fetched, useAnswer } from "./source.ts";

/** Anyone can edit an address, so a field that makes no sense is left out. */
function queryOf({ page = "", search, only, entry }: PageRoute["fields"]): EntriesQuery {
  return {
    page: /^[1-9]\d{0,8}$/.test(page) ? Number(page) : undefined,
    search: search || undefined,
    only: only === "unfinished" ? only : undefined,
    entry: entry || undefined,
  };
}

function useEntries(query: EntriesQuery): Fetched<EntriesPage> {
  if (archive) return { value: entriesPageOf(archive.entries, query) };
  const { value, error } = useAnswer("entries", query);
  // The last answer stays until the next has come, so that the search keeps the focus.
  const last = useRef(value);
  last.current = value ?? last.current;
  return { value: last.current, error };
}

export function EntryList({ fields }: Pick<PageRoute, "fields">): VNode {
  const query = queryOf(fields);
  return (
    <Section title="Entries">
      <Loaded asked={useEntries(query)}>{(found) => <Found found={found} query={query} />}</Loaded>
    </Section>
  );
}

function Found({ found, query }: { found: EntriesPage; query: EntriesQuery }): VNode {
  const { entries, total, page, pages, unfinished, unknownEntry } = found;
  const { search, only, entry } = query;
  const go = (to: EntriesQuery): void => void (location.hash = linkTo("log", { search, only, ...to }));
  const onToggle = (name: string, open: boolean): void => {
    if (open || name === entry) replaceRoute("log", { search, only, ...(open ? { entry: name } : { page }) });
  };
  return (
    <>
      {unknownEntry && <Notice tone="warning" text={`This checkout's log has no entry \`${entry}\`.`} />}
      <div class="panel">
        <div class="tools">
          <input
            type="search"
            aria-label="Search the entries"
            placeholder="Search the entries"
            value={search ?? ""}
            onInput={(event) => replaceRoute("log", { only, search: event.currentTarget.value || undefined })}
          />
          <div class="choices" role="group" aria-label="Work">
            <button type="button" aria-pressed={!only} onClick={() => go({ only: undefined })}>
              all
            </button>
            <button type="button" aria-pressed={Boolean(only)} onClick={() => go({ only: "unfinished" })}>
              unfinished {unfinished}
            </button>
          </div>
          <span class="faint" aria-live="polite">
            {search && count(total, "match", "matches")}
          </span>
          <Pager page={page} pages={pages} go={(to) => go({ page: to })} />
        </div>
        <Entries entries={entries} shown={entry} onToggle={onToggle} />
        {total === 0 &&
          (search ? (
            <Empty title="No entry matches." advice="An entry must hold every word. Try fewer." />
          ) : (
            <Empty title="No work is unfinished." />
          ))}
      </div>
    </>
  );
}
