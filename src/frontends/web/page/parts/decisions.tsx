/** The buttons to answer, approve, reject and retry a task, and to undo that. They only record, and a run acts. */
import type { VNode } from "preact";
import type { ServerState, Word } from "../../views/api.ts";
import type { TaskRow } from "../../views/task-row.ts";
import { linkTo } from "../route.ts";
import { readSaved, save } from "../saved.ts";
import { archive } from "../source.ts";
import { ActionButton, usePoster } from "./action.tsx";
import { useDraft } from "./draft.tsx";

const RESULTS: Record<Word["type"], string> = {
  approved: "Approved.",
  rejected: "Rejected.",
  retried: "Open again.",
  answered: "Answered.",
};

/** A run that is going may end before it reaches a task, at a limit or when it is stopped. */
export function howToGoOn({ running, again }: ServerState): string {
  return running
    ? `If the run that is going ends before it gets there: \`${again}\``
    : `To go on: \`${again}\``;
}

/** Notes which of a task's approvals the person has read. No button then decides on another. */
export function markAsRead(task: string, approval: string): void {
  save(`read ${task}`, approval);
}

export function Decisions({ task, dismisses }: { task: TaskRow; dismisses?: string }): VNode | null {
  const { id, words, approval, question, decided } = task;
  const { send, refusal } = usePoster();
  const commit = approval ? approval.commit : task.work;
  const say = (word: Word): Promise<boolean> =>
    send("word", { task: id, word, approval: approval?.id }, (state) =>
      task.state === "running" ? "Sent to the task." : `${RESULTS[word.type]} ${howToGoOn(state)}`,
    );
  const rejection = useDraft({
    name: `rejection ${id}`,
    opener: "Reject…",
    label: approval?.sendsBackTo
      ? `What is wrong? It goes back to "${approval.sendsBackTo}", and this is all that the agent will have to go on.`
      : "What is wrong? The line does not send it back from here, so the task will park with this reason.",
    submitter: approval?.sendsBackTo ? "Send back" : "Reject and park",
    send: (why) => say({ type: "rejected", why, commit }),
  });
  const answer = useDraft({
    name: `answer ${id}`,
    opener: "Answer…",
    primary: question !== null,
    label: "Your answer. Every later session of this task will get it.",
    submitter: "Send answer",
    send: (text) => say({ type: "answered", text }),
  });
  if (archive) return null;

  const isUnread = approval !== null && (readSaved(`read ${id}`) ?? approval.id) !== approval.id;
  const [judges, answers] = [approval !== null && !isUnread, task.answerable && !approval];
  const approve = (): Promise<boolean> => say({ type: "approved", commit });
  return (
    <>
      <div class="words">
        {isUnread && (
          <a class="button" href={linkTo("task", { id })}>
            Read the new work
          </a>
        )}
        {judges && rejection.button}
        {judges && (
          <ActionButton look="primary" act={approve}>
            Approve
          </ActionButton>
        )}
        {answers && answer.button}
        {!approval && words.includes("approve") && (
          <ActionButton act={approve}>Approve as already done</ActionButton>
        )}
        {words.includes("retry") && <ActionButton act={() => say({ type: "retried" })}>Retry</ActionButton>}
        {decided?.undoable && (
          <ActionButton act={() => send("undo", { task: id }, () => "Undone.")}>Undo</ActionButton>
        )}
        {dismisses && (
          <ActionButton look="quiet" act={() => send("dismiss", { ids: [dismisses] }, () => "Dismissed.")}>
            Dismiss
          </ActionButton>
        )}
      </div>
      {judges && rejection.form}
      {answers && answer.form}
      {refusal}
    </>
  );
}
