/** What a person has told a task, exactly as they typed it. */
import type { VNode } from "preact";
import type { JourneyView } from "../../views/task.ts";
import { Tag } from "../parts/glyphs.tsx";
import { Prose, Section } from "../parts/layout.tsx";

export function Answers({ answers }: Pick<JourneyView, "answers">): VNode | null {
  return answers.length === 0 ? null : (
    <Section title="Answers">
      <div class="panel">
        <ol class="rows">
          {answers.map(({ id, question, text, heard }) => (
            <li class="needy" key={id}>
              <Tag tone={heard ? "good" : "idle"} text={heard ? "heard" : "unheard"} />
              <div>
                {question && (
                  <p>
                    <Prose text={`Asked: ${question}`} />
                  </p>
                )}
                <span class="prose">{text}</span>
              </div>
            </li>
          ))}
        </ol>
      </div>
    </Section>
  );
}
