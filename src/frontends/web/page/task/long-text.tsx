/** A prompt or output, a page at a time. */
import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { TextQuery } from "../../views/task.ts";
import { Empty, Loaded, Pager } from "../parts/layout.tsx";
import { useAnswer } from "../source.ts";

const LAST = Number.MAX_SAFE_INTEGER;

/** A text that is `growing` opens at its end, and follows it until the reader scrolls away. */
export function LongText(props: {
  query: TextQuery;
  growing?: boolean;
  children?: ComponentChildren;
}): VNode {
  const { query, growing = false, children } = props;
  const [page, setPage] = useState(growing ? LAST : 1);
  const asked = useAnswer("text", { ...query, page }, { growing });
  const pager = useRef({ page: 1, pages: 1 });
  const box = useRef<HTMLPreElement>(null);
  const following = useRef(true);
  useLayoutEffect(() => {
    if (page === LAST && following.current) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [asked.value]);
  const onScroll = ({ currentTarget: pre }: { currentTarget: HTMLElement }): void => {
    following.current = pre.scrollHeight - pre.scrollTop - pre.clientHeight < 24;
  };

  // The pager stays while a page loads or is missing, and so does the keyboard's focus.
  const { pages } = asked.value ?? pager.current;
  pager.current = { page: Math.min(page, pages), pages };
  return (
    <>
      <div class="tools">
        {children}
        <Pager {...pager.current} go={(to) => setPage(growing && to === pages ? LAST : to)} />
      </div>
      <Loaded asked={asked}>
        {({ text, note }) => {
          if (text.trim() === "")
            return (
              <Empty title={note ? "It is not here." : "Nothing was printed."} advice={note ?? undefined} />
            );
          return (
            <pre class="text" tabIndex={0} ref={box} onScroll={onScroll}>
              {text}
            </pre>
          );
        }}
      </Loaded>
    </>
  );
}
