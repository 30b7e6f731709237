/** The buttons to approve, reject and retry a task. They only record the decision, and a run acts on it. */
import { createContext, type VNode } from "preact";
import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { HumanDecision } from "../../../../core/events.ts";
import type { TaskRow } from "../../views/overview.ts";
import { archive, LiveContext, sendDecision } from "../source.ts";
import { Notice } from "./layout.tsx";

/** Shows a message about the result of an action, which a screen reader also announces. */
export const Announce = createContext<(text: string) => void>(() => {});

const RESULTS = { approved: "Approved.", rejected: "Sent back.", retried: "Open again." };

export function DecisionButtons({ task }: { task: TaskRow }): VNode | null {
  const { update } = useContext(LiveContext);
  const announce = useContext(Announce);
  const [rejecting, setRejecting] = useState(false);
  const [error, setError] = useState("");
  const sending = useRef(false);
  const rejectButton = useRef<HTMLButtonElement>(null);
  if (archive || task.words.length === 0) return null;

  const send = async (decision: HumanDecision & { type: keyof typeof RESULTS }): Promise<void> => {
    if (sending.current) return;
    sending.current = true;
    try {
      const state = await sendDecision(task.id, decision);
      const next = state.running ? "The run that is going will take it up." : `To go on: \`${state.again}\``;
      announce(`${RESULTS[decision.type]} ${next}`);
      setRejecting(false);
      setError("");
      update(state);
    } catch (refusal) {
      setError((refusal as Error).message);
    }
    sending.current = false;
  };
  const cancel = (): void => {
    setRejecting(false);
    rejectButton.current?.focus();
  };
  // A row disappears once it is decided, so the second click of a double click would decide the next row.
  const onClick = (decision: HumanDecision & { type: keyof typeof RESULTS }) => (event: MouseEvent) =>
    void (event.detail < 2 && send(decision));
  const parked = task.words.includes("retry");
  return (
    <>
      <div class="words">
        {task.words.includes("reject") && (
          <button
            type="button"
            ref={rejectButton}
            aria-expanded={rejecting}
            onClick={() => setRejecting(!rejecting)}
          >
            Reject…
          </button>
        )}
        {task.words.includes("approve") && (
          <button type="button" class={parked ? "" : "primary"} onClick={onClick({ type: "approved" })}>
            {parked ? "Approve as already done" : "Approve"}
          </button>
        )}
        {parked && (
          <button type="button" onClick={onClick({ type: "retried" })}>
            Retry
          </button>
        )}
      </div>
      {rejecting && <RejectionForm send={(why) => void send({ type: "rejected", why })} cancel={cancel} />}
      {error && (
        <div class="refusal" role="alert">
          <Notice tone="bad" text={error} />
        </div>
      )}
    </>
  );
}

function RejectionForm({ send, cancel }: { send: (why: string) => void; cancel: () => void }): VNode {
  const [why, setWhy] = useState("");
  const field = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => field.current?.focus(), []);
  const submit = (event: Event): void => {
    event.preventDefault();
    if (why.trim()) send(why);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === "Escape") cancel();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submit(event);
  };
  return (
    <form class="reason" onSubmit={submit} onKeyDown={onKeyDown}>
      <label>
        What is wrong? It is all that the agent will have to go on.
        <textarea ref={field} rows={3} value={why} onInput={(event) => setWhy(event.currentTarget.value)} />
      </label>
      <div class="words">
        <button type="button" class="quiet" onClick={cancel}>
          Cancel
        </button>
        <button type="submit" class="primary" disabled={!why.trim()}>
          Send back
        </button>
      </div>
    </form>
  );
}
