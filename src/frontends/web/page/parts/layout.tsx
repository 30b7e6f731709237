/** The pieces that every view is laid out with. */
import type { ComponentChildren, VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Fetched } from "../source.ts";

interface Parent {
  children?: ComponentChildren;
}

export function Section({
  title,
  aside,
  children,
}: Parent & { title: string; aside?: ComponentChildren }): VNode {
  return (
    <section aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

/** Untrusted text. Backticks mark code, and there is no other markup. */
export function Prose({ text }: { text: string }): VNode {
  const parts = text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? <code>{part}</code> : part));
  return <span class="prose">{parts}</span>;
}

/** Says that there is nothing here, and what to do about it. */
export function Empty({ title, advice }: { title: string; advice?: string }): VNode {
  return (
    <div class="empty">
      <strong>{title}</strong>
      {advice && <Prose text={advice} />}
    </div>
  );
}

export function Notice({ tone, text }: { tone: "bad" | "warning" | "plain"; text: string }): VNode {
  return (
    <p class={`notice ${tone}`}>
      <Prose text={text} />
    </p>
  );
}

export function Loaded<Value>(props: { asked: Fetched<Value>; children: (value: Value) => VNode }): VNode {
  const { value, error } = props.asked;
  return (
    <>
      {error && (
        <div role="alert">
          <Notice tone="bad" text={error} />
        </div>
      )}
      {value !== undefined ? props.children(value) : !error && <p class="loading">Reading the records…</p>}
    </>
  );
}

/** Labelled figures. One with no value is left out. */
export function Figures({ of }: { of: Record<string, string | false | null | undefined> }): VNode {
  const shown = Object.entries(of).filter(([, value]) => value);
  return (
    <dl class="figures">
      {shown.map(([label, value]) => (
        <div>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/**
 * The first few items of a list, and a button for the rest. A keyed row stays once it is shown, since it may
 * hold a half-typed reason.
 */
export function CollapsedList({ items, first }: { items: VNode[]; first: number }): VNode {
  const [all, setAll] = useState(false);
  const shownKeys = useRef(new Set<unknown>());
  const few = items.filter(
    ({ key }, index) => index < first || items.length === first + 1 || (key && shownKeys.current.has(key)),
  );
  shownKeys.current = new Set(few.map(({ key }) => key));
  return (
    <ul class="rows">
      {all ? items : few}
      {few.length < items.length && (
        <li class="more" key="">
          <button type="button" class="quiet" aria-expanded={all} onClick={() => setAll(!all)}>
            {all ? "Show fewer" : `Show ${items.length - few.length} more`}
          </button>
        </li>
      )}
    </ul>
  );
}

export function Pager(props: { page: number; pages: number; go: (page: number) => void }): VNode | null {
  const { page, pages, go } = props;
  if (pages === 1) return null;
  // A disabled button would drop the keyboard's focus.
  const to = (label: string, target: number): VNode => {
    const stays = target === page || target < 1 || target > pages;
    return (
      <button type="button" class="quiet" aria-disabled={stays} onClick={() => stays || go(target)}>
        {label}
      </button>
    );
  };
  return (
    <nav class="pager" aria-label="Pages">
      {to("First", 1)}
      {to("Previous", page - 1)}
      <span>
        {page} of {pages}
      </span>
      {to("Next", page + 1)}
      {to("Last", pages)}
    </nav>
  );
}

/** Figures in columns. The second column takes the spare room, for a bar. */
export function Table({
  head,
  rows,
}: {
  head: readonly string[];
  rows: readonly ComponentChildren[][];
}): VNode {
  return (
    <table class="table">
      <thead>
        <tr>{head.map((name) => (name ? <th>{name}</th> : <td />))}</tr>
      </thead>
      <tbody>
        {rows.map(([name, ...cells]) => (
          <tr>
            <th scope="row">{name}</th>
            {cells.map((cell) => (
              <td>{cell}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function ShareBar({ tint, share }: { tint: string; share: number }): VNode {
  return <span class={`length ${tint}`} style={{ width: `${100 * share}%` }} />;
}
