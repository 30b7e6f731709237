/** A form for a few words to an agent. What is typed stays until it is sent or cancelled, through Back and Reload. */
import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { readSaved, save } from "../saved.ts";

export interface Draft {
  /** Opens and closes the form. */
  button: VNode;
  form: VNode | null;
}

interface DraftProps {
  /** Tells this draft from every other. */
  name: string;
  opener: string;
  primary?: boolean;
  label: string;
  submitter: string;
  /** Resolves to whether the text was accepted. */
  send: (text: string) => Promise<boolean>;
}

export function useDraft({ name, opener, primary, label, submitter, send }: DraftProps): Draft {
  const key = `draft ${name}`;
  const [text, setText] = useState(() => readSaved(key) ?? "");
  // A form that comes back with its draft must not take the focus.
  const [opened, setOpened] = useState<"restored" | "asked" | null>(text ? "restored" : null);
  const button = useRef<HTMLButtonElement>(null);
  const field = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    if (opened === "asked") field.current?.focus();
  }, [opened]);

  const write = (typed: string): void => {
    setText(typed);
    save(key, typed || null);
  };
  const close = (): void => {
    write("");
    setOpened(null);
  };
  const cancel = (): void => {
    close();
    button.current?.focus();
  };
  const submit = (event: Event): void => {
    event.preventDefault();
    if (text.trim()) void send(text).then((accepted) => accepted && close());
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === "Escape") cancel();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submit(event);
  };
  return {
    button: (
      <button
        type="button"
        class={primary && !opened ? "primary" : undefined}
        ref={button}
        aria-expanded={opened !== null}
        onClick={() => setOpened(opened ? null : "asked")}
      >
        {opener}
      </button>
    ),
    form: opened && (
      <form class="reason" onSubmit={submit} onKeyDown={onKeyDown}>
        <label>
          {label}
          <textarea ref={field} rows={3} value={text} onInput={(event) => write(event.currentTarget.value)} />
        </label>
        <div class="words">
          <button type="button" class="quiet" onClick={cancel}>
            Cancel
          </button>
          <button type="submit" class="primary" disabled={!text.trim()}>
            {submitter}
          </button>
        </div>
      </form>
    ),
  };
}
