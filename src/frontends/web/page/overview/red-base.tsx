/** Why a run started no task, and the ways on. */
import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import type { RedBase } from "../../../../core/check.ts";
import { knownFailuresOffer } from "../../../../core/schedule/repair.ts";
import { sentence } from "../../../../core/text.ts";
import { Prose } from "../parts/layout.tsx";
import { LiveContext } from "../source.ts";

export function RedBaseView({ red }: { red: RedBase }): VNode {
  const { commit, cause, output, advice, repairable, failingTests } = red;
  const { again } = useContext(LiveContext);
  const repair = repairable ? `, or have an agent fix it: \`${again} --repair\`` : ".";
  return (
    <section class="report" aria-label="Red base">
      <Prose text={`No task was started: on \`${commit.slice(0, 7)}\`, ${sentence(cause)}`} />
      {output && (
        <pre class="text" tabIndex={0}>
          {output}
        </pre>
      )}
      <Prose text={advice} />
      <Prose text={`Fix it and start \`${again}\` again${repair}`} />
      {Boolean(failingTests) && <Prose text={knownFailuresOffer(red)} />}
    </section>
  );
}
