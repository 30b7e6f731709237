/** The top of every view: where you are, and whether a run is going. */
import type { VNode } from "preact";
import { formatTime } from "./parts/figures.ts";
import { Shape } from "./parts/glyphs.tsx";
import { linkTo } from "./route.ts";
import { archive, type LiveState } from "./source.ts";
import { switchTheme } from "./theme.ts";

const VIEWS = { overview: "Tasks", log: "Work log", audit: "Audit", experiments: "Experiments" };

function stateOf({ lost, running, leftovers }: LiveState): [tone: string, text: string] {
  if (archive) return ["idle", `Exported ${formatTime(archive.at)}`];
  if (lost) return ["bad", "Not connected"];
  if (leftovers > 0) return ["warning", "The run was killed"];
  return running ? ["busy", "A run is going"] : ["idle", "No run is going"];
}

export function TopBar({ view, project, live }: { view: string; project?: string; live: LiveState }): VNode {
  const current = Object.hasOwn(VIEWS, view) ? view : "overview";
  const [tone, text] = stateOf(live);
  return (
    <header class="bar">
      <a class="brand" href={linkTo("overview")}>
        <svg width="26" height="22" aria-hidden="true">
          <path class="stem" d="M4 5h16M5 5c7 0 3 12 14 12" />
          <Shape mode="fresh" at="translate(4 5) scale(.68)" />
          <Shape mode="resume" at="translate(21 5) scale(.68)" />
          <Shape mode="fork" at="translate(21 17) scale(.68)" />
        </svg>
        Lineage <bdi>{project}</bdi>
      </a>
      <nav aria-label="Views">
        {Object.entries(VIEWS).map(([name, label]) => (
          <a href={linkTo(name)} aria-current={name === current && "page"}>
            {label}
          </a>
        ))}
      </nav>
      <span class={`pulse ${tone}`}>{text}</span>
      <button type="button" class="quiet" aria-label="Switch between light and dark" onClick={switchTheme}>
        <svg class="sign" viewBox="-8 -8 16 16" aria-hidden="true">
          <circle r="6" fill="none" stroke="currentColor" stroke-width="1.4" />
          <path d="M0-6a6 6 0 0 1 0 12Z" fill="currentColor" />
        </svg>
      </button>
    </header>
  );
}
