import type { VNode } from "preact";
import type { RedBase } from "../../../core/check.ts";
import { sentence } from "../../../core/text.ts";
import { Prose } from "../parts/layout.tsx";

export function RedBaseNotice({ commit, cause, output, advice, repairable }: RedBase): VNode {
  const repair = repairable ? ", or have an agent mend it: `lineage run --repair`" : ".";
  return (
    <section class="notice bad report" aria-label="Red base">
      <Prose text={`No task was started: on \`${commit.slice(0, 7)}\`, ${sentence(cause)}`} />
      {output && (
        <pre class="text" tabIndex={0}>
          {output}
        </pre>
      )}
      <Prose text={advice} />
      <Prose text={`Mend it and start \`lineage run\` again${repair}`} />
    </section>
  );
}
