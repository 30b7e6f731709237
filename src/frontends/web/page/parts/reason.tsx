/** Why a task stands where it does, and what moves it on. */
import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import { oneLine, quoted } from "../../../../core/text.ts";
import type { Decided } from "../../views/decided.ts";
import type { TaskRow } from "../../views/task-row.ts";
import { archive, LiveContext } from "../source.ts";
import { howToGoOn } from "./decisions.tsx";
import { formatDuration, formatSpend, formatTime } from "./figures.ts";
import { Prose } from "./layout.tsx";

/** The end of a usage limit is shown in the reader's time zone. */
export function Reason({ task }: { task: TaskRow }): VNode {
  const { shortId, reason, asleep, question } = task;
  const live = useContext(LiveContext);
  const text = (asleep ? reason?.replace(asleep.until, formatTime(asleep.until)) : reason) ?? "";
  if (task.stopped) return <Prose text={`The run ended part-way. ${text} To go on: \`${live.again}\``} />;
  if (task.taken) return <Prose text={`${text}\nTo hand it back: \`lineage submit ${quoted(shortId)}\``} />;
  // The reason cuts a long question.
  return (
    <Prose
      text={question && !text.includes(oneLine(question)) ? question : text || "No reason was recorded."}
    />
  );
}

export function DecidedText({ decided: { text } }: { decided: Decided }): VNode {
  const live = useContext(LiveContext);
  return (
    <>
      {text && <q class="prose">{text}</q>}{" "}
      <Prose text={`No run has acted on this yet. ${howToGoOn(live)}`} />
    </>
  );
}

/** What a running task is doing, for how long its visit has gone on, and what it has cost so far. */
export function Doing({ task }: { task: TaskRow }): VNode {
  const { doing, asleep, usage } = task;
  const live = useContext(LiveContext);
  const now = archive ? Date.parse(archive.at) : live.at;
  const facts = [doing && formatDuration(now - doing.since), formatSpend(usage)].filter(Boolean);
  const activity = asleep ? `Waiting until ${formatTime(asleep.until)}: ${asleep.why}` : doing?.activity;
  return (
    <>
      {facts.join(" · ")}
      {facts.length > 0 && activity && " · "}
      <bdi>{activity}</bdi>
    </>
  );
}
