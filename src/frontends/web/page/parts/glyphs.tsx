/** The page's icons. Each memory mode and each result has its own shape, so that none depends on colour alone. */
import type { VNode } from "preact";
import type { Outcome } from "../../../../core/report.ts";
import type { TaskState } from "../../../../core/status.ts";
import type { UsedMemory, VisitMarker } from "../../views/task-row.ts";

/** Drawn around the origin, within 7 units. */
const SHAPES: Record<UsedMemory | "none", string> = {
  fresh: "M-5.6 0a5.6 5.6 0 1 0 11.2 0a5.6 5.6 0 1 0-11.2 0Z",
  resume: "M-4.8-6.2 6.6 0-4.8 6.2Z",
  fork: "M0-7 7 0 0 7-7 0Z",
  brief: "M-5-6.2H2L5-3.2V6.2H-5ZM-2.6-1.8v1.5h5.2v-1.5ZM-2.6 1.5v1.5h5.2v-1.5Z",
  cold: "M0-7 6.1-3.5V3.5L0 7-6.1 3.5V-3.5ZM0-4.2-3.7-2.1V2.1L0 4.2 3.7 2.1V-2.1Z",
  none: "M-3.2-3.2h6.4v6.4h-6.4Z",
};

export const MODE_MEANINGS: Record<UsedMemory, string> = {
  fresh: "a new session",
  resume: "the same session goes on",
  fork: "a copy of another session",
  brief: "a new session, told what still stands",
  cold: "sealed from the author",
};

export function Shape({ mode, at = "" }: { mode: UsedMemory | null; at?: string }): VNode {
  return <path class={`shape ${mode ?? "none"}`} d={SHAPES[mode ?? "none"]} transform={at} />;
}

export function ModeName({ mode }: { mode: UsedMemory }): VNode {
  return (
    <span class={`tag ${mode}`} title={MODE_MEANINGS[mode]}>
      <svg class="sign" viewBox="-8 -8 16 16" aria-hidden="true">
        <Shape mode={mode} />
      </svg>
      {mode}
    </span>
  );
}

export type Tone = "good" | "bad" | "warning" | "paused" | "busy" | "idle";

const STROKES: Record<Tone, string> = {
  good: "M-3 .2-.9 2.3 3-2.2",
  bad: "M-2.3-2.3 2.3 2.3M2.3-2.3-2.3 2.3",
  warning: "M0-3.2V.5M0 3.2v.1",
  paused: "M-1.6-2.5v5M1.6-2.5v5",
  busy: "M0-3.2V0l2.2 1.5",
  idle: "",
};

const TONES: Record<Outcome | TaskState, Tone> = {
  done: "good",
  failed: "bad",
  blocked: "bad",
  parked: "bad",
  partial: "warning",
  waiting: "paused",
  running: "busy",
  open: "idle",
};

export const toneOf = (state: Outcome | TaskState): Tone => TONES[state];

export function ResultIcon({ tone, at = "" }: { tone: Tone; at?: string }): VNode {
  return (
    <g class={`seal ${tone}`} transform={at}>
      <circle r="6.5" />
      <path d={STROKES[tone]} />
    </g>
  );
}

export function Tag({ tone, text }: { tone: Tone; text?: string }): VNode {
  return (
    <span class={`tag ${tone}`}>
      <svg class="sign" viewBox="-8 -8 16 16" aria-hidden="true">
        <ResultIcon tone={tone} />
      </svg>
      {text}
    </span>
  );
}

export function State({ state }: { state: Outcome | TaskState }): VNode {
  return <Tag tone={toneOf(state)} text={state} />;
}

const MAX_MARKS = 10;
const PITCH = 19;

/** A task's latest visits as a row of icons. One that did not pass is underlined. */
export function VisitStrip({ marks }: { marks: readonly VisitMarker[] }): VNode {
  const shown = marks.slice(-MAX_MARKS);
  const descriptions = marks.map(({ step, mode, outcome }) =>
    [step, mode, outcome].filter(Boolean).join(" "),
  );
  return (
    <svg
      class="thread"
      width={shown.length * PITCH}
      height="22"
      role="img"
      aria-label={descriptions.join(", ")}
    >
      <title>{descriptions.join("\n")}</title>
      {shown.map(({ mode, outcome }, index) => (
        <g transform={`translate(${index * PITCH + 7} 11)`}>
          {(index > 0 || marks.length > MAX_MARKS) && <path class="string" d="M-12 0h5" />}
          <Shape mode={mode} at="scale(.82)" />
          {outcome && outcome !== "done" && <path class={`under ${toneOf(outcome)}`} d="M-4 9.5h8" />}
        </g>
      ))}
    </svg>
  );
}

export function Legend(): VNode {
  return (
    <span class="legend">
      {(Object.keys(MODE_MEANINGS) as UsedMemory[]).map((mode) => (
        <ModeName mode={mode} />
      ))}
    </span>
  );
}
