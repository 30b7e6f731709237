/** Posting to the server from a button or a form, and saying how it went. */
import { type ComponentChildren, createContext, type VNode } from "preact";
import { useContext, useRef, useState } from "preact/hooks";
import type { Requests, ServerState } from "../../views/api.ts";
import { archive, LiveContext, post } from "../source.ts";
import { Notice } from "./layout.tsx";

/** Shows a message about the result of an action, which a screen reader also announces. */
export const Announce = createContext<(text: string) => void>(() => {});

export interface Poster {
  /** Resolves to whether the server accepted it. `result` is what is then announced. */
  send: <Name extends keyof Requests>(
    name: Name,
    body: Requests[Name],
    result: (state: ServerState) => string,
  ) => Promise<boolean>;
  /** Why the last post was refused, ready to draw. */
  refusal: VNode | null;
}

export function usePoster(): Poster {
  const { update } = useContext(LiveContext);
  const announce = useContext(Announce);
  const [error, setError] = useState("");
  const sending = useRef(false);
  const send: Poster["send"] = async (name, body, result) => {
    if (sending.current) return false;
    sending.current = true;
    try {
      const state = await post(name, body);
      announce(result(state));
      setError("");
      update(state);
      return true;
    } catch (refusal) {
      setError((refusal as Error).message);
      return false;
    } finally {
      sending.current = false;
    }
  };
  const refusal = error ? (
    <div class="refusal" role="alert">
      <Notice tone="bad" text={error} />
    </div>
  ) : null;
  return { send, refusal };
}

interface ActionButtonProps {
  act: () => Promise<unknown>;
  look?: "primary" | "quiet";
  children: ComponentChildren;
}

/** An export has none. Its row may go once it has acted, so a double click's second would act on the next row. */
export function ActionButton({ act, look, children }: ActionButtonProps): VNode | null {
  return archive ? null : (
    <button type="button" class={look} onClick={(event) => void (event.detail < 2 && act())}>
      {children}
    </button>
  );
}
