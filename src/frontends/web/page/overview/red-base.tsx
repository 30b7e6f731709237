import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import type { RedBase } from "../../../../core/check.ts";
import { sentence } from "../../../../core/text.ts";
import { Prose } from "../parts/layout.tsx";
import { LiveContext } from "../source.ts";

export function RedBaseNotice({ commit, cause, output, advice, repairable }: RedBase): VNode {
  const { again } = useContext(LiveContext);
  const repair = repairable ? `, or have an agent mend it: \`${again} --repair\`` : ".";
  return (
    <section class="notice bad report" aria-label="Red base">
      <Prose text={`No task was started: on \`${commit.slice(0, 7)}\`, ${sentence(cause)}`} />
      {output && (
        <pre class="text" tabIndex={0}>
          {output}
        </pre>
      )}
      <Prose text={advice} />
      <Prose text={`Mend it and start \`${again}\` again${repair}`} />
    </section>
  );
}
