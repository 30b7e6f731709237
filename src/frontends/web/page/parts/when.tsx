/** A time with its year, for records that are kept for long. */
import type { VNode } from "preact";

const dates = new Intl.DateTimeFormat(undefined, {
  dateStyle: "medium",
  timeStyle: "short",
  hourCycle: "h23",
});

export function When({ at }: { at: string }): VNode {
  const date = new Date(at);
  return <time dateTime={at}>{Number.isNaN(date.getTime()) ? at : dates.format(date)}</time>;
}
