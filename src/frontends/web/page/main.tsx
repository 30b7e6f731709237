/** The page's entry point: the frame around every view, and the choice of view by the address. */
import { render, type VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { describeMasked } from "../views/api.ts";
import type { OverviewView } from "../views/overview.ts";
import { AuditPage } from "./audit/audit.tsx";
import { ExperimentsPage } from "./experiments.tsx";
import { focusOnArrival, onOpenRow, onShortcut } from "./keys.ts";
import { LogPage } from "./log.tsx";
import { OverviewPage } from "./overview/overview.tsx";
import { Announce } from "./parts/action.tsx";
import { Loaded, Notice, Prose } from "./parts/layout.tsx";
import { Leftovers } from "./parts/stop.tsx";
import { type PageRoute, useRoute } from "./route.ts";
import { archive, type Fetched, LiveContext, type LiveState, useAnswer, useLiveState } from "./source.ts";
import { TaskPage } from "./task/task.tsx";
import { restoreTheme } from "./theme.ts";
import { TopBar } from "./top-bar.tsx";

const TOAST_MS = 8000;

function View({ route, overview }: { route: PageRoute; overview: Fetched<OverviewView> }): VNode {
  const { view, fields } = route;
  if (view === "task") return <TaskPage key={fields.id} fields={fields} />;
  if (view === "audit") return <AuditPage />;
  if (view === "experiments") return <ExperimentsPage />;
  if (view === "log") return <LogPage fields={fields} />;
  return <Loaded asked={overview}>{(value) => <OverviewPage overview={value} />}</Loaded>;
}

function Notices({ live, overview }: { live: LiveState; overview: OverviewView | undefined }): VNode {
  const faults = overview?.faults ?? [];
  return (
    <div class="notices">
      {live.lost && (
        <Notice
          tone="warning"
          text="This page is out of date, and shows the tasks as they were last seen. Start `lineage ui` again, and open its new link."
        />
      )}
      <Leftovers />
      {archive && <Notice tone="plain" text={describeMasked(archive.masked)} />}
      {faults.slice(0, 3).map((text) => (
        <Notice tone="bad" text={text} />
      ))}
      {faults.length > 3 && <Notice tone="bad" text="There is more. `lineage pickup` lists it all." />}
    </div>
  );
}

function Page({ live }: { live: LiveState }): VNode {
  const route = useRoute();
  const overview = useAnswer("overview", {}, { growing: route.view === "overview" });
  const main = useRef<HTMLElement>(null);
  const [toast, setToast] = useState("");
  const place = `${route.view} ${route.fields.id}`;
  const lastPlace = useRef(place);

  useEffect(() => {
    if (lastPlace.current === place) return;
    lastPlace.current = place;
    focusOnArrival(main.current, "find" in route.fields);
  }, [place]);
  useEffect(() => {
    const timer = setTimeout(() => setToast(""), TOAST_MS);
    return () => clearTimeout(timer);
  }, [toast]);
  useEffect(() => {
    const needingPerson = overview.value?.tasks.filter((task) => task.needsPerson).length;
    if (overview.value)
      document.title = `${needingPerson ? `(${needingPerson}) ` : ""}${overview.value.project} · Lineage`;
  }, [overview.value]);

  const announce = (text: string): void => {
    setToast(text);
    // The button that had the focus is about to go.
    main.current?.focus({ preventScroll: true });
  };
  return (
    <Announce.Provider value={announce}>
      <button type="button" class="skip" onClick={() => main.current?.focus()}>
        Skip to the content
      </button>
      <TopBar view={route.view} project={overview.value?.project} live={live} />
      <main ref={main} tabIndex={-1}>
        <Notices live={live} overview={overview.value} />
        <View route={route} overview={overview} />
      </main>
      <footer>
        <kbd>j</kbd> <kbd>k</kbd> move through rows <kbd>Enter</kbd> opens one <kbd>/</kbd> searches
      </footer>
      <div class="toast" role="status">
        {toast && <Prose text={toast} />}
      </div>
    </Announce.Provider>
  );
}

function App(): VNode {
  const live = useLiveState();
  return (
    <LiveContext.Provider value={live}>
      <Page live={live} />
    </LiveContext.Provider>
  );
}

restoreTheme();
addEventListener("keydown", onShortcut);
addEventListener("click", onOpenRow);
render(<App />, document.body.appendChild(document.createElement("div")));
