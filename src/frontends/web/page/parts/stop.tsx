/** Stopping a run, or what a killed one left going. */
import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import { count } from "../../../../core/text.ts";
import { LiveContext } from "../source.ts";
import { ActionButton, usePoster } from "./action.tsx";

export function StopButtons(): VNode {
  const { send, refusal } = usePoster();
  const { stopping } = useContext(LiveContext);
  const stop = (now: boolean, result: string) => () => send("stop", { now }, () => result);
  return (
    <>
      <div class="words">
        {stopping ? (
          <span class="faint">Stopping after these</span>
        ) : (
          <ActionButton act={stop(false, "The run will start no more tasks.")}>Stop after these</ActionButton>
        )}
        <ActionButton act={stop(true, "The run is stopping, and keeps the work so far.")}>
          Stop now
        </ActionButton>
      </div>
      {refusal}
    </>
  );
}

export function Leftovers(): VNode | null {
  const { leftovers } = useContext(LiveContext);
  const { send, refusal } = usePoster();
  if (leftovers === 0) return null;
  const them = leftovers > 1 ? "them" : "it";
  return (
    <div class="standing warning">
      <p>
        The run was killed, and {count(leftovers, "program")} that it started {leftovers > 1 ? "are" : "is"}{" "}
        still going. What an agent spends now is not in the figures below.
      </p>
      <div class="words">
        <ActionButton act={() => send("stop", { now: false }, () => "Stopped. The work so far is kept.")}>
          Stop {them}
        </ActionButton>
      </div>
      {refusal}
    </div>
  );
}
